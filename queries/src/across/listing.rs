//! The uses that one checkout makes of another, as the results of the question that asked for them.

use std::collections::BTreeSet;
use std::ops::Range;

use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_reply::listing::{by_file, counted};
use kg_reply::{Answer, Coverage, Error, Fields, Found, Outcome, Typed, on_page};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{Crossing, Joined, Part, Provider, Repository};
use crate::edges::confidence::Provenance;
use crate::edges::site::{self, Site};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    Callers,
    Uses,
    Heirs,
    /// The uses of what a diff breaks.
    Broken,
    /// The uses that keep a symbol alive.
    Keepers,
}

struct Listing {
    relation: Relation,
    sure: Vec<Item>,
    possible: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
struct Item {
    #[serde(flatten)]
    site: Site,
    /// The fields that the question's own results have.
    #[serde(flatten)]
    fields: Fields,
    #[serde(flatten)]
    provenance: Provenance,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip)]
    label: String,
}

/// Adds to `joined` each other checkout's uses of `wanted` that `admit` accepts.
pub(crate) fn uses_of(
    provider: &Provider,
    wanted: &BTreeSet<SymbolRef>,
    (relation, floor): (Relation, f64),
    admit: impl Fn(&Crossing) -> bool,
    joined: &mut Joined,
) {
    let names = Vec::from_iter(
        wanted.iter().map(|&it| provider.node(it)).map(|it| (Some(it.family), it.name.as_str())),
    );
    for &other in provider.others {
        let part = provider.crossings(wanted, other).and_then(|mut crossings| {
            crossings.retain(|it| relation.admits(it) && admit(it));
            Listing::part(provider, other, &crossings, relation, floor)
        });
        joined.add(other, part, other.context.looked_for(names.iter().copied()));
    }
}

pub(super) fn usage(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::References(kind) => kind.as_str(),
        EdgeKind::Extends => "extends",
        EdgeKind::Implements => "implements",
        EdgeKind::Overrides => "overrides",
        EdgeKind::Calls | EdgeKind::Dispatches | EdgeKind::Loads => "call",
    }
}

impl Relation {
    fn admits(self, crossing: &Crossing) -> bool {
        match self {
            Self::Callers => matches!(
                crossing.kind,
                EdgeKind::Calls | EdgeKind::References(ReferenceKind::Instantiate)
            ),
            Self::Uses => crossing.is_use() && crossing.via.is_none(),
            Self::Heirs => !crossing.is_use() && !crossing.user.kind.is_interface(),
            Self::Broken => crossing.via.is_none(),
            Self::Keepers => true,
        }
    }
}

impl Listing {
    fn part(
        provider: &Provider,
        other: &Repository,
        crossings: &[Crossing],
        relation: Relation,
        floor: f64,
    ) -> Result<Option<Part>, Error> {
        let mut items = Vec::from_iter(crossings.iter().map(|it| Item::of(provider, it, relation)));
        site::quote(&other.context, items.iter_mut().map(|it| (&mut it.site, "")))?;
        let (sure, possible) = items.into_iter().partition(|it| it.provenance.confidence >= floor);
        let answer = Box::new(Self { relation, sure, possible });
        Ok((!crossings.is_empty()).then(|| Part {
            repository: other.name.clone(),
            pin: provider.pin(other, crossings),
            answer,
        }))
    }

    fn on_page(&self, page: &Range<usize>) -> [&[Item]; 2] {
        [on_page(&self.sure, 0, page), on_page(&self.possible, self.sure.len(), page)]
    }
}

impl Item {
    fn of(provider: &Provider, crossing: &Crossing, relation: Relation) -> Self {
        let (target, via, user) = (
            provider.node(crossing.target),
            crossing.via.map(|it| provider.node(it)),
            &crossing.user,
        );
        let is_data = target.kind.is_data() || target.kind == SymbolKind::Variant;
        let is_read = is_data && crossing.kind == EdgeKind::References(ReferenceKind::Value);
        let usage = if is_read { ReferenceKind::Read.as_str() } else { usage(crossing.kind) };
        let mut fields = kg_reply::fields_of(match relation {
            Relation::Callers => json!({"depth": 1, "callee": target.id}),
            Relation::Uses | Relation::Broken | Relation::Keepers => {
                json!({"usage": usage, "target": target.id})
            }
            Relation::Heirs => json!({
                "kind": user.kind, "is_test": user.is_peripheral, "direction": "subtype", "depth": 1,
                "edge": crossing.kind.label(), "parent": target.id,
            }),
        });
        fields.extend(via.map(|it| ("via".into(), it.id.clone().into())));
        let label = via.map_or_else(
            || format!("{usage} {}", target.qualified_name),
            |it| format!("via {}", it.qualified_name),
        );
        Self {
            site: crossing.site(),
            fields,
            provenance: crossing.evidence.into(),
            key: crossing.key.clone(),
            label,
        }
    }
}

impl Answer for Listing {
    fn entries(&self) -> usize {
        self.sure.len() + self.possible.len()
    }

    fn total(&self) -> usize {
        if matches!(self.relation, Relation::Broken | Relation::Keepers) {
            0
        } else {
            self.sure.len()
        }
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.sure.is_empty()).or_leads(true).within(Coverage::default())
    }

    fn text(&self, page: Range<usize>) -> String {
        let [sure, possible] = self.on_page(&page).map(|items| {
            by_file(items.iter().map(|it| {
                it.site.row(vec![
                    it.site.name.clone(),
                    it.label.clone(),
                    it.site.source.clone(),
                    it.provenance.to_string(),
                ])
            }))
        });
        let count = match self.relation {
            Relation::Callers => counted(self.sure.len(), "call"),
            Relation::Uses | Relation::Keepers => counted(self.sure.len(), "use"),
            Relation::Heirs => counted(self.sure.len(), "implementation"),
            Relation::Broken => {
                format!("{} of what the diff removes or changes", counted(self.sure.len(), "use"))
            }
        };
        let heading =
            (!self.possible.is_empty()).then(|| format!("possible: {}\n", self.possible.len()));
        format!("{count}\n{sure}{}{possible}", heading.unwrap_or_default())
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let [sure, possible] = self.on_page(&page);
        match self.relation {
            Relation::Broken | Relation::Keepers => {
                json!({"external_uses": sure, "external_uses_total": self.sure.len(), "possible_external_uses": possible})
            }
            _ => {
                json!({"results": sure, "possible": possible, "possible_total": self.possible.len()})
            }
        }
    }
}
