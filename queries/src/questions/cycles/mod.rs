//! `cycles`: files, folders or functions that depend on each other.

pub(crate) mod appeared;
mod components;
mod edges;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use kg_model::RepoPath;
use kg_reply::listing::{aligned, counted, some_of};
use kg_reply::{Answer, Bounds, Coverage, Error, Found, Outcome, Picture, Stroke, Typed, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::edges::{Edges, Link};
use crate::edges::confidence::ConfidenceFloor;
use crate::explain::Explain;
use crate::scope::{PathFilter, Paths};
use crate::{Context, Question};

/// Unless the budget is lifted, one huge component must not use it all up.
const MAX_MEMBERS_SHOWN: usize = 60;
const MAX_LINKS_SHOWN: usize = 12;
/// A group with more edges is drawn as its shortest loop.
const MAX_LINKS_DRAWN: usize = 60;

/// Find cycles among files, folders or functions
///
/// One result per group that depends on itself, with a shortest loop and a few edges whose removal
/// would leave none. Type-only and deferred imports, and those between a Rust module and its parent,
/// are left out unless asked for.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct CyclesRequest {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    #[command(flatten)]
    #[serde(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
    #[command(flatten)]
    #[serde(flatten)]
    explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Selection {
    /// Functions go by calls, the rest by imports
    #[arg(long, value_enum, default_value_t)]
    pub among: Among,
    /// Count type-only imports
    #[arg(long)]
    pub type_only: bool,
    /// Count lazy imports
    #[arg(long)]
    pub deferred: bool,
    /// Count imports between a Rust module and its parents
    #[arg(long)]
    pub submodules: bool,
    /// Count direct recursion
    #[arg(long)]
    pub recursion: bool,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Among {
    #[default]
    Files,
    Folders,
    Functions,
}

#[derive(Debug)]
pub struct Cycles {
    among: Among,
    pub(crate) found: Vec<Cycle>,
    left_out: BTreeMap<String, usize>,
    shows_all: bool,
    /// Whether there may be cycles along edges that were not followed.
    has_leads: bool,
    pub(crate) coverage: Coverage,
}

#[derive(Debug)]
pub(crate) struct Cycle {
    /// Paths, folders or ids. Sorted, like the files that hold their edges.
    pub members: Vec<String>,
    files: Vec<RepoPath>,
    links: Vec<Link>,
    pub shortest_loop: Vec<Link>,
    breaks: Vec<Link>,
}

impl Question for CyclesRequest {
    type Answer = Cycles;

    const HAS_PICTURE: bool = true;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Cycles, Error> {
        let cycles =
            Cycles::find(context, &self.selection, &self.paths.compile()?, self.floor.checked()?)?;
        Ok(Cycles { shows_all: self.bounds.budget == Some(0), ..cycles })
    }
}

impl Cycles {
    pub(crate) fn find(
        context: &Context,
        selection: &Selection,
        paths: &Paths,
        floor: f64,
    ) -> Result<Self, Error> {
        let Edges { links, left_out } = edges::select(context, selection, paths, floor)?;
        let ends: Vec<_> =
            links.iter().map(|link| (link.from.as_str(), link.to.as_str())).collect();
        let costs: Vec<_> = links.iter().map(|link| link.sites).collect();
        let components = components::components(&ends, &costs);
        context.note_work("found the strongly connected components with petgraph, and in each a shortest loop and edges that break it");
        let mut found: Vec<_> =
            components.iter().map(|component| Cycle::of(component, &links)).collect();
        found.sort_by(|a, b| (b.members.len(), &a.members).cmp(&(a.members.len(), &b.members)));

        let unresolved = context.summary().calls().unresolved;
        let unfollowed = (selection.among == Among::Functions && unresolved > 0).then(|| {
            let calls = counted(unresolved, "unresolved call");
            format!("{calls} and calls through an interface were not followed")
        });
        let notes = Vec::from_iter(paths.warning(context)?.into_iter().chain(unfollowed));
        let has_leads = !notes.is_empty();
        let coverage = context.looked_at_edges_from(|path| paths.admit(path))?.notes(notes);
        Ok(Self { among: selection.among, found, left_out, shows_all: false, has_leads, coverage })
    }

    fn shown<'l, T>(&self, list: &'l [T], most: usize) -> &'l [T] {
        if self.shows_all { list } else { &list[..list.len().min(most)] }
    }

    fn describe(&self, cycle: &Cycle) -> String {
        let list = |title: String, links: &[Link]| {
            let shown = self.shown(links, MAX_LINKS_SHOWN);
            let rows: Vec<_> = shown.iter().map(|link| self.cells(link)).collect();
            let more = (shown.len() < links.len())
                .then(|| format!("and {} more", links.len() - shown.len()));
            let lines: String =
                aligned(&rows).into_iter().chain(more).map(|row| format!("    {row}\n")).collect();
            format!("  {title}:\n{lines}")
        };
        let members = some_of(&cycle.members, self.shown(&cycle.members, MAX_MEMBERS_SHOWN).len());
        format!("{}: {members}\n", counted(cycle.members.len(), self.among.noun()))
            + &list("shortest loop".into(), &cycle.shortest_loop)
            + &list(
                format!("to break it, remove {}", counted(cycle.breaks.len(), "edge")),
                &cycle.breaks,
            )
    }

    fn cells(&self, link: &Link) -> Vec<String> {
        let verb = self.among.verb();
        let sites = if link.sites > 1 { format!("first of {}", link.sites) } else { String::new() };
        vec![
            format!("{}:{}", link.file, link.line),
            format!("{verb} {}", link.to),
            link.provenance.to_string(),
            sites,
        ]
    }

    fn result<'a>(&self, cycle: &'a Cycle) -> impl Typed + 'a {
        let weakest =
            cycle.shortest_loop.iter().map(|link| link.provenance.confidence).fold(1.0, f64::min);
        let first = &cycle.shortest_loop[0];
        record! {
           id: &first.from, file: &first.file, line: first.line,
           among: self.among, size: cycle.members.len(), confidence: weakest,
           members: self.shown(&cycle.members, MAX_MEMBERS_SHOWN),
           files: self.shown(&cycle.files, MAX_MEMBERS_SHOWN), files_total: cycle.files.len(),
           r#loop: self.shown(&cycle.shortest_loop, MAX_LINKS_SHOWN), loop_total: cycle.shortest_loop.len(),
           breaks: self.shown(&cycle.breaks, MAX_LINKS_SHOWN), breaks_total: cycle.breaks.len(),
        }
    }
}

impl Cycle {
    fn of(component: &components::Component<&str>, links: &[Link]) -> Self {
        let members = &component.members;
        let from = |member: &&str| {
            let first = links.partition_point(|link| link.from.as_str() < *member);
            &links[first..links.partition_point(|link| link.from.as_str() <= *member)]
        };
        let inner = members
            .iter()
            .flat_map(from)
            .filter(|link| members.binary_search(&link.to.as_str()).is_ok());
        let inner: Vec<_> = inner.cloned().collect();
        let files: BTreeSet<_> = inner.iter().flat_map(|link| link.files.iter().cloned()).collect();
        let picked = |edges: &[usize]| edges.iter().map(|&edge| links[edge].clone()).collect();
        Self {
            members: members.iter().map(|&member| member.to_owned()).collect(),
            files: files.into_iter().collect(),
            links: inner,
            shortest_loop: picked(&component.shortest_loop),
            breaks: picked(&component.breaks),
        }
    }
}

impl Among {
    fn verb(self) -> &'static str {
        if self == Self::Functions { "calls" } else { "imports" }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Files => "file",
            Self::Folders => "folder",
            Self::Functions => "function",
        }
    }
}

impl Answer for Cycles {
    fn entries(&self) -> usize {
        self.found.len()
    }

    fn outcome(&self) -> Outcome {
        let is_sure =
            |cycle: &Cycle| cycle.shortest_loop.iter().all(|link| link.provenance.is_sure());
        let is_cut = |it: &Cycle| {
            it.members.len().max(it.files.len()) > MAX_MEMBERS_SHOWN
                || it.breaks.len().max(it.shortest_loop.len()) > MAX_LINKS_SHOWN
                || it.links.len() > MAX_LINKS_DRAWN
        };
        let cut = !self.shows_all && self.found.iter().any(is_cut);
        let cut = cut.then(|| "long lists are cut; a budget of 0 gives them whole".into());
        let found = Found::sure_if(self.found.iter().any(is_sure));
        found
            .or_leads(self.has_leads || !self.found.is_empty())
            .within(self.coverage.clone().notes(cut))
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text =
            format!("{} among {}s\n", counted(self.found.len(), "cycle"), self.among.noun());
        text.extend(self.found[page].iter().map(|cycle| self.describe(cycle)));
        let left_out: Vec<_> = self
            .left_out
            .iter()
            .map(|(why, count)| format!("{count} {}", why.replace('_', "-")))
            .collect();
        if !left_out.is_empty() {
            text += &format!("imports left out: {}\n", left_out.join(", "));
        }
        text
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        let (mut picture, verb) = (Picture::default(), self.among.verb());
        for cycle in &self.found[page] {
            let breaks = BTreeSet::from_iter(cycle.breaks.iter().map(|it| (&it.from, &it.to)));
            let is_break = |link: &Link| breaks.contains(&(&link.from, &link.to));
            let links = if cycle.links.len() > MAX_LINKS_DRAWN && !self.shows_all {
                &cycle.shortest_loop
            } else {
                &cycle.links
            };
            for link in links {
                let (remark, stroke) = if is_break(link) {
                    (", break here", Stroke::Thick)
                } else {
                    ("", Stroke::Solid)
                };
                picture.arrow(&link.from, &link.to, format!("{verb}{remark}"), stroke);
            }
        }
        Some(picture)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            results: Vec::from_iter(self.found[page].iter().map(|cycle| self.result(cycle))),
            left_out: &self.left_out,
        }
    }
}
