//! The call sites into, or out of, a target, as `callers` and `callees` list them.

mod explain;

use std::ops::Range;

use kg_model::{RepoPath, Rule, node_key};
use kg_reply::listing::Row;
use kg_reply::{Error, Picture, Typed, on_page, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::explain::Refuted;
pub(crate) use self::explain::{End, RungAnswer};
use super::traverse::{Edge, Walk};
use crate::Context;
use crate::edges::confidence::Provenance;
use crate::edges::findings::Findings;
use crate::edges::site;
use crate::edges::site::{Site, Unresolved};
use crate::scope::Paths;
use crate::target::Subject;
use crate::target::symbol::Symbol;

/// An edge at a call site. Its JSON form is a result of `callers`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Call {
    #[serde(flatten)]
    pub site: Site,
    #[serde(skip_deserializing)]
    pub depth: usize,
    pub callee: String,
    #[serde(skip_serializing)]
    pub callee_name: String,
    #[serde(skip_serializing)]
    pub callee_file: RepoPath,
    #[serde(skip_serializing)]
    pub callee_line: u32,
    /// The method that the site names, where the callee only implements or overrides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    #[serde(skip_serializing)]
    pub via_name: Option<String>,
    #[serde(flatten)]
    pub provenance: Provenance,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub witnesses: Option<Vec<RungAnswer>>,
}

/// The calls of either answer.
#[derive(Debug)]
pub(crate) struct Sites {
    pub found: Findings<Call>,
    /// How many unresolved calls are left out, since a guess stands for them.
    guessed: usize,
    /// Only when explained. These follow the other lists.
    refuted: Option<Vec<Refuted>>,
}

impl AsRef<Provenance> for Call {
    fn as_ref(&self) -> &Provenance {
        &self.provenance
    }
}

/// A call, followed from the symbol at one of its ends to that at the other.
struct Followed(Call, End);

/// Repeats `calls_at` from the far end of each sure call, each symbol once. Returns the calls, and the keys
/// that `calls_at` was given.
pub(crate) fn follow(
    context: &Context,
    subjects: &[Symbol],
    end: End,
    walk: Walk,
    mut calls_at: impl FnMut(&[i64]) -> Result<Vec<Call>, Error>,
) -> Result<(Vec<Call>, Vec<i64>), Error> {
    let mut followed = Vec::new();
    let reached = walk.with_repeats().run(subjects.iter().map(Symbol::key), |keys, _| {
        followed.extend(keys);
        Ok(calls_at(keys)?.into_iter().map(|call| Followed(call, end)).collect())
    })?;
    context
        .note_work("went on from each sure call up to the depth, and kept one edge for each site");
    let calls = reached.hops.into_iter().map(|hop| Call { depth: hop.depth, ..hop.edge.0 });
    Ok((calls.collect(), followed))
}

impl Edge for Followed {
    type Node = i64;

    fn ends(&self) -> (i64, i64) {
        let (caller, callee) = (node_key(&self.0.site.id), node_key(&self.0.callee));
        match self.1 {
            End::Caller => (caller, callee),
            End::Callee => (callee, caller),
        }
    }

    fn rank(&self) -> impl Ord {
        (self.0.provenance.surest_first(), !self.0.provenance.measured)
    }

    fn provenance(&mut self) -> Option<&mut Provenance> {
        Some(&mut self.0.provenance)
    }
}

impl Call {
    /// About how much memory it takes, with the copies that a walk makes.
    pub fn bytes(&self) -> usize {
        let ids = self.site.id.len() + self.callee.len();
        2 * size_of::<Self>() + 3 * ids
    }

    pub fn row(&self, cells: Vec<String>) -> Row<'_> {
        explain::with_chain(self.site.row(cells), self.witnesses.as_deref())
    }

    pub fn order(&self) -> impl Ord {
        (self.depth, self.site.is_peripheral, self.via.is_some(), self.site.order(), self.rank())
    }

    /// Best first among the edges of one site. `new T()` has one edge to the type and one to its
    /// constructor, which says more.
    pub fn rank(&self) -> impl Ord {
        let (surest, rule) = (self.provenance.surest_first(), self.provenance.rule);
        (self.via.is_some(), surest, rule != Rule::Constructor, &self.callee, &self.via)
    }
}

impl Sites {
    /// Within the project's own source and within the rest, direct calls precede dispatched ones.
    pub fn new(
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

    pub fn explain(
        &mut self,
        context: &Context,
        subjects: &[Symbol],
        end: End,
    ) -> Result<(), Error> {
        let calls = self.found.sure.iter_mut().chain(&mut self.found.possible);
        self.refuted = Some(explain::explain(context, calls, subjects, end)?);
        Ok(())
    }

    pub fn entries(&self) -> usize {
        self.found.entries() + self.refuted.as_ref().map_or(0, Vec::len)
    }

    pub fn refuted_text(&self, page: &Range<usize>) -> String {
        let Some(refuted) = &self.refuted else { return String::new() };
        let shown = explain::list_refuted(on_page(refuted, self.found.entries(), page));
        format!("refuted: {}\n{shown}", refuted.len())
    }

    pub fn picture(&self, page: &Range<usize>, subject: &Subject) -> Picture {
        self.found.picture(page, subject.picture(), |call| {
            let via = call.via_name.as_ref().map(|base| format!(" via {base}"));
            (&call.site.id, &call.callee, format!("calls{}", via.unwrap_or_default()))
        })
    }

    pub fn json<'a, R: Typed, F: Fn(&'a Call) -> R>(
        &'a self,
        page: &Range<usize>,
        result: F,
    ) -> impl Typed + use<'a, R, F> {
        let refuted = self.refuted.as_ref().map(|all| {
            record! { refuted: on_page(all, self.found.entries(), page), refuted_total: all.len() }
        });
        record! {
            #[serde(flatten)] found: self.found.json(page, result),
            #[serde(flatten)] explained: refuted,
        }
    }

    /// As in `3`, or `3, besides 2 guessed above`.
    pub fn unresolved_count(&self) -> String {
        match self.guessed {
            0 => self.found.unresolved.len().to_string(),
            guessed => format!("{}, besides {guessed} guessed above", self.found.unresolved.len()),
        }
    }
}
