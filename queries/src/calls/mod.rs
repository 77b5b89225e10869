//! `callers` and `callees`: the call sites into, or out of, a target.

mod callees;
mod callers;
mod explain;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use kg_model::{RepoPath, Rule, node_key};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::callees::CalleesRequest;
pub use self::callers::CallersRequest;
use self::explain::{End, Refuted, Said};
use crate::confidence::Witness;
use crate::findings::Findings;
use crate::listing::Row;
use crate::relations::depths;
use crate::reply::{Picture, Typed, on_page};
use crate::scope::Paths;
use crate::site::{self, Site, Unresolved};
use crate::symbol::Symbol;
use crate::target::Subject;
use crate::{Context, Error, Fields};

/// An edge at a call site. Its JSON form is a result of `callers`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Call {
    #[serde(flatten)]
    site: Site,
    #[serde(skip_deserializing)]
    depth: usize,
    callee: String,
    #[serde(skip_serializing)]
    callee_name: String,
    #[serde(skip_serializing)]
    callee_file: RepoPath,
    #[serde(skip_serializing)]
    callee_line: u32,
    /// The method that the site names, where the callee only implements or overrides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    #[serde(skip_serializing)]
    via_name: Option<String>,
    #[serde(flatten)]
    witness: Witness,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    witnesses: Option<Vec<Said>>,
}

/// The calls of either answer.
#[derive(Debug)]
struct Sites {
    found: Findings<Call>,
    /// How many unresolved calls are left out, since a guess stands for them.
    guessed: usize,
    /// Only when explained. These follow the other lists.
    refuted: Option<Vec<Refuted>>,
}

impl AsRef<Witness> for Call {
    fn as_ref(&self) -> &Witness {
        &self.witness
    }
}

/// Repeats `step` from the far end of each sure call, each symbol once. Returns the calls, and the keys
/// that `step` was given.
fn follow(
    subjects: &[Symbol],
    end: End,
    max_depth: usize,
    floor: f64,
    step: impl Fn(&[i64]) -> Result<Vec<Call>, Error>,
) -> Result<(Vec<Call>, Vec<i64>), Error> {
    let mut frontier: HashMap<_, _> =
        subjects.iter().map(|symbol| (symbol.key(), (1.0, true))).collect();
    let (mut calls, mut followed) = (Vec::new(), HashSet::new());
    for depth in depths(max_depth) {
        followed.extend(frontier.keys().copied());
        let mut next = step(&frontier.keys().copied().collect::<Vec<_>>())?;
        for call in &mut next {
            call.depth = depth;
            frontier.get(&call.keys(end).0).into_iter().for_each(|&way| call.witness.weaken(way));
        }
        // The surest way to a symbol comes last, and so stays.
        next.sort_by_key(|call| {
            (std::cmp::Reverse(call.witness.surest_first()), call.witness.measured)
        });
        let sure = next.iter().filter(|call| call.witness.confidence >= floor);
        frontier = sure.map(|call| (call.keys(end).1, call.witness.strength())).collect();
        frontier.retain(|key, _| !followed.contains(key));
        calls.extend(next);
        if frontier.is_empty() {
            break;
        }
    }
    Ok((calls, followed.into_iter().collect()))
}

impl Call {
    /// Of the symbol at `end`, and of the one at the other.
    fn keys(&self, end: End) -> (i64, i64) {
        let (caller, callee) = (node_key(&self.site.id), node_key(&self.callee));
        match end {
            End::Caller => (caller, callee),
            End::Callee => (callee, caller),
        }
    }

    fn row(&self, cells: Vec<String>) -> Row<'_> {
        explain::with_chain(self.site.row(cells), self.witnesses.as_deref())
    }

    fn order(&self) -> impl Ord {
        (self.depth, self.site.is_peripheral, self.via.is_some(), self.site.order(), self.rank())
    }

    /// Best first among the edges of one site. `new T()` has one edge to the type and one to its
    /// constructor, which says more.
    fn rank(&self) -> impl Ord {
        let (surest, rule) = (self.witness.surest_first(), self.witness.rule);
        (self.via.is_some(), surest, rule != Rule::Constructor, &self.callee, &self.via)
    }
}

impl Sites {
    /// Within the project's own source and within the rest, direct calls precede dispatched ones.
    fn new(
        context: &Context,
        mut calls: Vec<Call>,
        mut unresolved: Vec<Unresolved>,
        paths: &Paths,
        floor: f64,
    ) -> Result<Self, Error> {
        unresolved.retain(|call| paths.admit(&call.site.file));
        let guessed = Unresolved::drop_shown(&mut unresolved, calls.iter().map(|call| &call.site));
        let edges = calls.iter_mut().map(|call| (&mut call.site, call.callee_name.as_str()));
        let others = unresolved.iter_mut().map(|call| (&mut call.site, call.called.as_str()));
        site::quote(context, edges.chain(others))?;
        calls.sort_by(|a, b| a.order().cmp(&b.order()));
        unresolved.sort_by(|a, b| a.site.order().cmp(&b.site.order()));
        Ok(Self { found: Findings::split(calls, unresolved, floor), guessed, refuted: None })
    }

    fn explain(&mut self, context: &Context, subjects: &[Symbol], end: End) -> Result<(), Error> {
        let calls = self.found.sure.iter_mut().chain(&mut self.found.possible);
        self.refuted = Some(explain::explain(context, calls, subjects, end)?);
        Ok(())
    }

    fn entries(&self) -> usize {
        self.found.entries() + self.refuted.as_ref().map_or(0, Vec::len)
    }

    fn refuted_text(&self, page: &Range<usize>) -> String {
        let Some(refuted) = &self.refuted else { return String::new() };
        let shown = explain::list_refuted(on_page(refuted, self.found.entries(), page));
        format!("refuted: {}\n{shown}", refuted.len())
    }

    fn picture(&self, page: &Range<usize>, subject: &Subject) -> Picture {
        self.found.picture(page, subject.picture(), |call| {
            let via = call.via_name.as_ref().map(|base| format!(" via {base}"));
            (&call.site.id, &call.callee, format!("calls{}", via.unwrap_or_default()))
        })
    }

    fn json<'a, R: Typed>(&'a self, page: &Range<usize>, result: impl Fn(&'a Call) -> R) -> Fields {
        let fields = self.found.json(page, result);
        let Some(refuted) = &self.refuted else { return fields };
        fields
            .with("refuted", on_page(refuted, self.found.entries(), page))
            .with("refuted_total", refuted.len())
    }

    /// As in `3`, or `3, besides 2 guessed above`.
    fn unresolved_count(&self) -> String {
        match self.guessed {
            0 => self.found.unresolved.len().to_string(),
            guessed => format!("{}, besides {guessed} guessed above", self.found.unresolved.len()),
        }
    }
}
