//! Files that git's history ties to a change, though no edge does.

use std::collections::HashSet;

use kg_model::RepoPath;

use super::origin::Origin;
use super::walk::Dependent;
use crate::dependencies::{Dependencies, File};
use crate::history::{CoChange, Span, State};
use crate::listing::counted;
use crate::reply::markdown::code;
use crate::{Context, Error, Fields};

/// Of the commits to a changed file, the part that must have changed the other too.
const LEAST_SHARE: f64 = 0.3;
/// Under a budget.
const MAX_LISTED: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Companions {
    /// The most faithful first.
    listed: Vec<CoChange>,
    total: usize,
    /// `None` where history was not asked for.
    state: Option<State>,
    pub warnings: Vec<String>,
}

impl Companions {
    pub fn find(
        context: &Context,
        map: &Dependencies,
        origin: &Origin,
        dependents: &[Dependent],
        admit: impl Fn(&RepoPath) -> bool,
        has_budget: bool,
    ) -> Result<Self, Error> {
        let history = context.history(Span::Recent)?;
        let state = Some(history.state);
        if matches!(history.state, State::NoRepository | State::Unborn) {
            return Ok(Self { state, ..Self::default() });
        }
        let reached = dependents.iter().map(|it| &map.nodes[it.node].path);
        let mut seen: HashSet<_> = reached.chain(&origin.files).cloned().collect();
        let mut listed = history.co_changes(&origin.files)?;
        listed.retain(|it| {
            let pair = map.file_at(&it.file).zip(map.file_at(&it.with));
            (it.share >= LEAST_SHARE && admit(&it.file))
                && !pair.is_some_and(|(a, b)| uses(map, a, b) || uses(map, b, a))
                && seen.insert(it.file.clone())
        });
        let total = listed.len();
        listed.truncate(if has_budget { MAX_LISTED } else { total });
        Ok(Self { listed, total, state, warnings: history.caveats })
    }

    pub fn text(&self) -> String {
        let rows = self.listed.iter().map(|it| format!("  {}\n", describe(it, str::to_owned)));
        self.section("often changed together, with no edge: ", "\n", rows)
    }

    pub fn markdown(&self) -> String {
        let rows = self.listed.iter().map(|it| format!("- {}\n", describe(it, code)));
        self.section("\n#### Often changed together, with no edge: ", "\n\n", rows)
    }

    pub fn add_to(&self, fields: Fields) -> Fields {
        let fields = fields.with("co_changes", &self.listed).with("co_changes_total", self.total);
        fields.with("history_state", self.state)
    }

    fn section(&self, heading: &str, gap: &str, rows: impl Iterator<Item = String>) -> String {
        match self.total {
            0 => String::new(),
            total => format!("{heading}{}{gap}{}", counted(total, "file"), String::from_iter(rows)),
        }
    }
}

fn uses(map: &Dependencies, user: &File, used: &File) -> bool {
    let mut edges = map.nodes[used.nodes.clone()].iter().flat_map(|node| &node.uses);
    edges.any(|edge| user.nodes.contains(&edge.user))
}

/// `quote` wraps whatever comes from the checkout.
fn describe(found: &CoChange, quote: fn(&str) -> String) -> String {
    let (file, with) = (quote(found.file.as_str()), quote(found.with.as_str()));
    format!("{file}  {} commits, {:.0}% of those to {with}", found.commits, found.share * 100.0)
}
