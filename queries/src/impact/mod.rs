//! `impact`: what a change to some symbols can reach.

mod walk;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use kg_model::SymbolKind;
use schemars::JsonSchema;
use serde::Deserialize;

use self::walk::{Dependent, Reach, walk};
use crate::confidence::ConfidenceFloor;
use crate::findings::Findings;
use crate::listing::{by_file, counted, some_of};
use crate::site::{self, Unresolved};
use crate::symbol::Symbol;
use crate::target::{Subject, Target};
use crate::{Answer, Bounds, Context, Error, Fields, Focus, Question, Verdict};

const DEFAULT_DEPTH: usize = 3;
const MAX_NAMES_IN_WARNING: usize = 5;

/// Show the blast radius of a change: what depends on these symbols or files, by depth
///
/// Follows calls, other references, subtypes and dispatch (from an implementation to its
/// interface's method, and on to that method's callers), and never spreads to sibling
/// implementations. A type or a file includes its members. Says what it could not see.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ImpactRequest {
    /// What changes, each an id, Type.method, a bare name, path::name, path:line, path:first-last or a path
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    /// How many edges to follow; 0 for no bound
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH)]
    #[serde(default = "default_depth")]
    depth: usize,
    #[command(flatten)]
    #[serde(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Debug)]
pub struct Impact {
    subjects: Vec<Subject>,
    /// Its unresolved calls lie elsewhere, and have the name of a changed symbol.
    found: Findings<Dependent>,
    has_unread: bool,
    warnings: Vec<String>,
}

fn default_depth() -> usize {
    DEFAULT_DEPTH
}

impl Question for ImpactRequest {
    type Answer = Impact;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Impact, Error> {
        let floor = self.floor.checked()?;
        let ((subjects, changed), max_depth) = (self.changed(context)?, self.max_depth());
        let mut reach = walk(context, &changed, floor, max_depth)?;

        // The name of a field says too little, unless the field itself was asked about.
        let asked = subjects.iter().filter_map(Subject::symbol);
        let named = changed.iter().filter(|it| it.kind != SymbolKind::Field).chain(asked);
        let names: BTreeSet<_> = named.filter_map(Symbol::called_as).collect();
        let mut unresolved = Unresolved::named(context, &names)?;
        let listed = reach.sure.iter().chain(&reach.possible).map(|it| &it.site.id);
        let known: HashSet<_> = changed.iter().map(|it| &it.id).chain(listed).collect();
        unresolved.retain(|call| !known.contains(&call.site.id));

        let mut warnings =
            context.unread_files(names.iter().map(|&(family, name)| (Some(family), name)));
        let has_unread = !warnings.is_empty();
        warnings.extend(lost_trails(context, &reach, &names, &known, max_depth)?);
        if reach.beyond > 0 {
            warnings.push(format!(
                "stopped at depth {max_depth}, and the next has {}; go on with {}",
                counted(reach.beyond, "more dependent"),
                context.audience().option("depth", max_depth + 1)
            ));
        }

        let dependents = reach.sure.iter_mut().chain(&mut reach.possible);
        let edges = dependents.map(|it| (&mut it.site, it.depends_on_name.as_str()));
        let others = unresolved.iter_mut().map(|call| (&mut call.site, call.called.as_str()));
        site::quote(context, edges.chain(others))?;
        for list in [&mut reach.sure, &mut reach.possible] {
            list.sort_by(|a, b| (a.depth, a.site.order()).cmp(&(b.depth, b.site.order())));
        }
        unresolved.sort_by(|a, b| a.site.order().cmp(&b.site.order()));
        let found = Findings { sure: reach.sure, possible: reach.possible, unresolved, floor };
        Ok(Impact { subjects, found, has_unread, warnings })
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        let (_, changed) = self.changed(context)?;
        let mut focus = Focus::on_uses_of(&changed);
        let reach = walk(context, &changed, self.floor.checked()?, self.max_depth() - 1)?;
        reach.sure.iter().for_each(|passed| focus.add_uses_of(&passed.site.file, &passed.site.id));
        Ok(Some(focus))
    }
}

impl ImpactRequest {
    /// The targets, and every symbol in them.
    fn changed(&self, context: &Context) -> Result<(Vec<Subject>, Vec<Symbol>), Error> {
        let (mut subjects, mut changed) = (Vec::new(), Vec::new());
        for target in Target::resolve_all(context, &self.targets)? {
            let subject = Subject::of(context, target)?;
            changed.extend(subject.with_members(context, |_| true)?);
            subjects.push(subject);
        }
        Ok((subjects, changed))
    }

    fn max_depth(&self) -> usize {
        if self.depth == 0 { usize::MAX } else { self.depth }
    }
}

/// Says how many unresolved calls could lead on from the dependents that the walk went through.
fn lost_trails(
    context: &Context,
    reach: &Reach,
    listed_names: &BTreeSet<(kg_model::Family, &str)>,
    known: &HashSet<&String>,
    max_depth: usize,
) -> Result<Option<String>, Error> {
    let passed = reach.sure.iter().filter(|it| it.depth < max_depth && it.kind.is_function());
    let names = passed.filter_map(|it| {
        Some((kg_project::language_of(&it.site.file)?.family(), it.site.name.rsplit('.').next()?))
    });
    let mut calls =
        Unresolved::named(context, &names.filter(|it| !listed_names.contains(it)).collect())?;
    calls.retain(|call| !known.contains(&call.site.id));
    let called: BTreeSet<_> = calls.iter().map(|call| &call.called).collect();
    Ok((!calls.is_empty()).then(|| {
        format!(
            "not followed: {} with the name of a dependent ({})",
            counted(calls.len(), "unresolved call"),
            some_of(&Vec::from_iter(called), MAX_NAMES_IN_WARNING)
        )
    }))
}

impl Impact {
    fn summary(&self) -> String {
        let sure = &self.found.sure;
        if sure.is_empty() {
            return "no known dependents\n".to_owned();
        }
        let files: HashSet<_> = sure.iter().map(|it| &it.site.file).collect();
        let tests = sure.iter().filter(|it| it.is_test).count();
        let (dependents, files) = (counted(sure.len(), "dependent"), counted(files.len(), "file"));
        format!("{dependents} in {files}, {tests} of them in tests\n")
    }

    fn at_depth(&self, depth: usize) -> usize {
        self.found.sure.iter().filter(|it| it.depth == depth).count()
    }
}

impl Answer for Impact {
    fn entries(&self) -> usize {
        self.found.entries()
    }

    fn total(&self) -> usize {
        self.found.sure.len()
    }

    fn verdict(&self) -> Verdict {
        self.found.verdict(false, self.has_unread)
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.found.on_page(&page);
        let titles: Vec<_> = self.subjects.iter().map(Subject::title).collect();
        let mut text = format!("impact of {}\n", some_of(&titles, MAX_NAMES_IN_WARNING));
        text += &self.summary();
        for level in sure.chunk_by(|a, b| a.depth == b.depth) {
            text += &format!("depth {}: {}\n", level[0].depth, self.at_depth(level[0].depth));
            text += &list(level);
        }
        text += &self.found.possible_heading();
        text += &list(possible);
        let count = self.found.unresolved.len();
        text += &format!("other unresolved calls with a changed name: {count}\n");
        text + &by_file(unresolved.iter().map(|call| call.row(&call.site.name)))
    }

    fn json(&self, page: Range<usize>) -> Fields {
        self.found.json(&page, |dependent| dependent).with("targets", &self.subjects)
    }
}

fn list(dependents: &[Dependent]) -> String {
    by_file(
        dependents
            .iter()
            .map(|it| it.site.row(vec![it.site.name.clone(), it.reason(), it.witness.to_string()])),
    )
}
