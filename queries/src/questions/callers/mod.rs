mod dispatch;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use kg_model::{ReferenceKind, SymbolKind, node_key};
use kg_reply::listing::{by_file, counted};
use kg_reply::{Answer, Audience, Coverage, Error, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use self::dispatch::DispatchedCalls;
use crate::across::{Joined, Provider, Relation, Repository, uses_of};
use crate::edges::calls::{Call, End, Sites, follow};
use crate::edges::endpoints::Endpoint;
use crate::edges::outside_callers;
use crate::edges::parameters::{Parameters, from_parameters};
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::edges::site::{Site, Unresolved};
use crate::edges::traverse::Walk;
use crate::edges::unexplained::{Sought, Unexplained};
use crate::target::Subject;
use crate::target::symbol::{Symbol, keys};
use crate::{Context, Question, shipped};

/// List the calls of a function, the instantiations of a type, or the calls into a file
///
/// Each comes with its source line, and with who vouches for it and how surely. Calls that arrive
/// through an interface or an overridden method are labelled `via`. Weaker edges, and the
/// unresolved calls of that name, are listed apart.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct CallersRequest {
    /// Follow this many calls in a row; 0 for no bound
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub depth: usize,
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
}

#[derive(Debug)]
pub struct Callers {
    subject: Subject,
    sites: Sites,
    /// How often it is used in other ways, such as being passed as a value.
    other_uses: Vec<OtherUses>,
    unexplained: Unexplained,
    has_unlisted_lead: bool,
    coverage: Coverage,
}

#[derive(Debug, Deserialize)]
struct OtherUses {
    kind: String,
    sites: u64,
}

impl Question for CallersRequest {
    type Answer = Callers;

    const CROSSES: bool = true;

    from_parameters!();

    fn reads_overlay(&self) -> bool {
        !self.explains()
    }

    fn answer(&self, context: &Context) -> Result<Callers, Error> {
        let (floor, paths) = (self.parameters.floor.checked()?, self.parameters.paths.compile()?);
        let subject = self.parameters.subject(context)?;
        let callees = match subject.symbol() {
            Some(symbol) if symbol.kind.is_function() => vec![symbol.clone()],
            _ => subject.with_members(context, |member| is_part_of_call(&subject, member))?,
        };
        let names: BTreeSet<_> = callees.iter().filter_map(Symbol::called_as).collect();
        let other_uses = || OtherUses::of(context, &callees);
        let is_function = subject.symbol().is_some_and(|it| it.kind.is_function());
        let sought = Vec::from_iter(callees.iter().filter_map(Sought::of));
        let (calls, (unresolved, uses, unexplained)) = context.both(
            || self.calls_of(context, &callees, floor),
            || {
                let unexplained = Unexplained::beside_calls(context, &sought);
                (Unresolved::reaching(context, &callees), is_function.then(other_uses), unexplained)
            },
        );
        let (mut calls, mut unresolved, mut unexplained) = (calls?, unresolved?, unexplained?);
        let sites = calls.iter().map(|it| &it.site).chain(unresolved.iter().map(|it| &it.site));
        let hidden = paths
            .hiding(sites.map(|it| &it.file).chain(unexplained.files_and_lines().map(|it| it.0)));
        unexplained.retain(|it| paths.admit(&it.file) && !subject.encloses(&it.file));
        unexplained.drop_shown(calls.iter().map(|it| it.site.file_and_line()));
        calls.retain(|call| paths.admit(&call.site.file));
        if subject.symbol().is_none() {
            let inside: HashSet<_> = callees.iter().map(|callee| &callee.id).collect();
            calls.retain(|call| !inside.contains(&call.site.id));
            unresolved.retain(|call| !inside.contains(&call.site.id));
        }
        let mut sites = Sites::new(context, calls, unresolved, &paths, floor)?;
        if self.parameters.explain {
            sites.explain(context, &callees, End::Callee)?;
        }

        let uses = uses.or_else(|| sites.found.sure.is_empty().then(other_uses));
        let mut other_uses: Vec<OtherUses> = uses.transpose()?.unwrap_or_default();
        other_uses.sort_by(|a, b| a.kind.cmp(&b.kind));
        let outside = outside_callers::unless_sure(context, sites.found.best(), &keys(&callees))?;
        let hidden = hidden.filter(|_| sites.found.sure.is_empty());
        let has_unlisted_lead = outside.is_some() || hidden.is_some();
        let deeper =
            (self.depth != 1).then(|| "unresolved calls are listed for depth 1 only".into());
        let coverage = context.looked_for(names.iter().map(|&(family, name)| (Some(family), name)));
        let coverage =
            coverage.notes(outside).notes(hidden).notes(paths.warning(context)?).notes(deeper);
        let coverage = coverage.notes(OtherUses::warning(&other_uses, context.audience()));
        Ok(Callers { subject, sites, other_uses, unexplained, has_unlisted_lead, coverage })
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        let (context, Parameters { floor, paths, .. }) = (&home.context, &self.parameters);
        let (answer, paths) = (self.answer(context)?, paths.compile()?);
        let callees =
            answer.subject.with_members(context, |it| is_part_of_call(&answer.subject, it))?;
        let nearer = answer
            .sites
            .found
            .sure
            .iter()
            .filter(|it| it.depth != self.depth)
            .map(|it| it.site.id.as_str());
        let provider = Provider { repository: home, surface: &*home.surface()?, others };
        let wanted = provider.symbols(callees.iter().map(|it| it.id.as_str()).chain(nearer));
        let endpoints = Endpoint::meant_by(context, &self.parameters.target)?;
        let is_meant = |key: &Option<String>| {
            endpoints.iter().all(|all| all.iter().any(|it| Some(&it.endpoint) == key.as_ref()))
        };
        if self.depth != 1 {
            context.note_reading(
                "in other checkouts, only the first call is listed; `impact` goes on from there"
                    .to_owned(),
            );
        }
        let mut joined = Joined::new(home, answer);
        uses_of(
            &provider,
            &wanted,
            (Relation::Callers, floor.checked()?),
            |it| paths.admit(&it.user.file) && is_meant(&it.key),
            &mut joined,
        );
        Ok(joined)
    }
}

impl CallersRequest {
    /// Where the target is requested, if it is a route.
    fn requests(&self, context: &Context) -> Result<Option<Vec<Site>>, Error> {
        let endpoints = Endpoint::meant_by(context, &self.parameters.target)?;
        let keys = endpoints.map(|all| Vec::from_iter(all.iter().map(Endpoint::key)));
        keys.map(|keys| context.rows(shipped::CLIENTS, json!({"keys": keys}))).transpose()
    }

    fn calls_of(
        &self,
        context: &Context,
        callees: &[Symbol],
        floor: f64,
    ) -> Result<Vec<Call>, Error> {
        let walk = Walk::to_depth(self.depth, floor);
        let requests = self.requests(context)?;
        let requests = requests.as_ref().map(|sites| {
            let handlers = HashSet::<_>::from_iter(callees.iter().map(|it| &it.id));
            (handlers, HashSet::<_>::from_iter(sites.iter().map(Site::place)))
        });
        let callee = |call: &Call| node_key(&call.callee);
        let mut direct = ReadAhead::new(shipped::ALL_USES, Heading::Backwards, callee);
        let mut dispatched = DispatchedCalls::new(context);
        let (calls, _) = follow(context, callees, End::Callee, walk, |keys| {
            let read = |keys: &[i64]| context.rows(shipped::CALLERS, json!({"keys": keys}));
            let mut calls = direct.rows(context, keys, read)?;
            // One handler may serve several endpoints, of which the target names one.
            if let Some((handlers, places)) = &requests {
                calls.retain(|call| {
                    let is_request =
                        call.provenance.rule.is_framework() && handlers.contains(&call.callee);
                    !is_request || places.contains(&call.site.place())
                });
            }
            calls.extend(match keys {
                &[key] if self.depth == 1 => DispatchedCalls::of_one(context, key)?,
                _ => dispatched.of(keys)?,
            });
            Ok(best_per_site(calls))
        })?;
        Ok(calls)
    }
}

impl OtherUses {
    fn warning(all: &[Self], audience: Audience) -> Option<String> {
        let kinds = Vec::from_iter(all.iter().map(|uses| uses.kind.as_str())).join(", ");
        let sites = counted(all.iter().map(|uses| uses.sites).sum::<u64>(), "site");
        let impact = match audience {
            Audience::CommandLine => "kg impact",
            Audience::Server => "blast_radius",
        };
        (!all.is_empty()).then(|| {
            format!("it is used without a call at {sites} ({kinds}); `{impact}` includes those")
        })
    }

    /// Counting is slow even where there is nothing to count, which is usual, so it looks first.
    fn of(context: &Context, symbols: &[Symbol]) -> Result<Vec<Self>, Error> {
        use ReferenceKind::{Import, Instantiate, Reexport};
        #[derive(Deserialize)]
        struct ReferenceKindRow {
            kind: ReferenceKind,
        }
        let parameters = json!({"keys": keys(symbols)});
        let uses =
            context.rows::<ReferenceKindRow>(shipped::REFERENCE_KINDS, parameters.clone())?;
        match uses.iter().all(|it| matches!(it.kind, Instantiate | Import | Reexport)) {
            true => Ok(Vec::new()),
            false => context.rows(shipped::OTHER_USES, parameters),
        }
    }
}

/// Calling a type runs its own constructors and variants; a namespace is called through anything in it.
fn is_part_of_call(subject: &Subject, member: &Symbol) -> bool {
    subject.symbol().is_some_and(|owner| match owner.kind {
        SymbolKind::Namespace => true,
        _ => {
            matches!(member.kind, SymbolKind::Constructor | SymbolKind::Variant)
                && member.qualified_name == format!("{}.{}", owner.qualified_name, member.name)
        }
    })
}

fn best_per_site(mut calls: Vec<Call>) -> Vec<Call> {
    calls.sort_by(|a, b| (a.site.place(), a.rank()).cmp(&(b.site.place(), b.rank())));
    calls.dedup_by(|later, first| later.site.place() == first.site.place());
    calls
}

impl Callers {
    fn list(&self, calls: &[Call]) -> String {
        by_file(calls.iter().map(|call| {
            let label = match (&call.via_name, self.subject.symbol()) {
                (Some(base), _) if call.depth > 1 => {
                    format!("depth {}, to {} via {base}", call.depth, call.callee_name)
                }
                (None, _) if call.depth > 1 => {
                    format!("depth {}, to {}", call.depth, call.callee_name)
                }
                (Some(base), _) => format!("via {base}"),
                (None, None) => format!("to {}", call.callee_name),
                (None, Some(_)) => String::new(),
            };
            call.row(vec![
                call.site.name.clone(),
                call.site.source.clone(),
                call.provenance.to_string(),
                label,
            ])
        }))
    }
}

impl Answer for Callers {
    fn entries(&self) -> usize {
        self.sites.entries() + self.unexplained.len()
    }

    fn total(&self) -> usize {
        self.sites.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        let escapes = self.other_uses.iter().any(|uses| uses.kind != "type");
        let has_leads = escapes || self.has_unlisted_lead || !self.unexplained.is_empty();
        self.sites.found.best().or_leads(has_leads).within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.sites.found.on_page(&page);
        let mut text = format!("callers of {}\n", self.subject.title());
        if self.total() == 0 {
            text += "no known callers\n";
        }
        text += &self.list(sure);
        text += &self.sites.found.possible_heading();
        text += &self.list(possible);
        let named = match self.subject.symbol().and_then(Symbol::called_as) {
            Some((_, name)) => format!("named {name}"),
            None => "with one of its names".to_owned(),
        };
        text += &format!("unresolved calls {named}: {}\n", self.sites.unresolved_count());
        text += &by_file(unresolved.iter().map(|call| call.row(&call.site.name)));
        text + &self.sites.refuted_text(&page) + &self.unexplained.text(self.sites.entries(), &page)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        Some(self.sites.picture(&page, &self.subject))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] sites: self.sites.json(&page, |call| call),
            target: &self.subject,
            #[serde(flatten)] places: self.unexplained.json(self.sites.entries(), &page),
        }
    }
}
