//! Sets kg's edges beside the calls that a suite made.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, FileIx, Flag, Links, Name, ReferenceKind, Role, Rule,
    SourceFile, SymbolIx, SymbolRef,
};

use super::answers::{self, Answers, Call};
use crate::corpus::Project;
use crate::sources::Cache;
use crate::tally::Share;

/// A suite's recording, with what kg makes of its sources.
pub struct Witnessed {
    pub(super) root: PathBuf,
    pub(super) answers: Answers,
    pub(super) files: Vec<SourceFile>,
    pub(super) links: Links,
    numbers: HashMap<String, FileIx>,
    /// The edges that may run their target, by the line where they start.
    uses: HashMap<(FileIx, u32), Vec<Edge>>,
    dispatches: Successors,
    bases: Successors,
}

pub(super) struct Judged<'a> {
    pub call: &'a Call,
    pub is_in_test: bool,
    pub is_found: bool,
}

type Successors = HashMap<SymbolRef, Vec<SymbolRef>>;

impl Witnessed {
    pub fn of(suite: &Project, cache: &Cache) -> Result<Self> {
        let unusable = || {
            let file = suite.answers_file();
            format!("cannot use {file}; run `gold-corpus runtime --record {}`", suite.name)
        };
        let text = fs::read_to_string(suite.folder.join("answers.tsv")).with_context(unusable)?;
        let mut answers = answers::parse(&text).with_context(unusable)?;
        let root = cache.sources(suite)?;
        let checkout = kg_ingest::ingest(&root)?;
        let links = kg_resolvers::link(&checkout.files, &checkout.layout, kg_frameworks::ALL);
        let files = checkout.files;

        let paths = files.iter().map(|file| file.path.to_string());
        let numbers: HashMap<_, _> = paths.zip((0..).map(FileIx::new)).collect();
        for test in &mut answers.tests {
            let file = numbers.get(answers.test_files[test.file].as_str());
            if let (Some(file), Some(line)) = (file, test.line) {
                test.name = name_of_test_at(&files[file.index()], line);
            }
        }
        let mut uses = HashMap::<_, Vec<_>>::new();
        let (mut dispatches, mut bases) = (Successors::new(), Successors::new());
        for edge in &links.edges {
            let successors = match edge.kind {
                EdgeKind::Dispatches => &mut dispatches,
                EdgeKind::Extends => &mut bases,
                _ => {
                    if may_run(edge, &files) {
                        let line = (edge.from.file, edge.evidence.position.line);
                        uses.entry(line).or_default().push(*edge);
                    }
                    continue;
                }
            };
            if is_sure(edge) {
                successors.entry(edge.from).or_default().push(edge.to);
            }
        }
        Ok(Self { root, answers, files, links, numbers, uses, dispatches, bases })
    }

    /// For each language and rule, the share of its edges that lead to what ran, whatever their
    /// confidence. Only the sites that were seen to enter a function of the project count.
    pub fn by_rule(&self) -> BTreeMap<(&'static str, Rule), Share> {
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        for call in &self.answers.calls {
            sites.entry((&call.path, call.position)).or_default().push(call);
        }
        let mut shares = BTreeMap::<_, Share>::new();
        for calls in sites.values() {
            for edge in self.edges_at(calls[0]) {
                let language = self.files[edge.from.file.index()].facts.language.name();
                let is_right = calls.iter().any(|call| self.leads_to(edge, call));
                // A write also refers to the getter, which stands for the property and does not run.
                if !is_right && self.is_getter_beside(edge, calls[0]) {
                    continue;
                }
                *shares.entry((language, edge.evidence.rule)).or_default() +=
                    Share { part: is_right.into(), whole: 1 };
            }
        }
        shares
    }

    pub(super) fn recall(&self, keep: impl Fn(&Judged) -> bool) -> Share {
        let mut share = Share::default();
        for judged in self.judged().filter(keep) {
            share += Share { part: judged.is_found.into(), whole: 1 };
        }
        share
    }

    pub(super) fn judged(&self) -> impl Iterator<Item = Judged<'_>> {
        self.answers.calls.iter().map(|call| Judged {
            call,
            is_in_test: self.is_test(&call.path),
            is_found: self.edges_on_line(call).any(|it| is_sure(it) && self.leads_to(it, call)),
        })
    }

    pub(super) fn file(&self, path: &str) -> Option<FileIx> {
        self.numbers.get(path).copied()
    }

    pub(super) fn is_test(&self, path: &str) -> bool {
        self.file(path).is_some_and(|file| self.files[file.index()].role == Role::Test)
            || self.answers.test_files.iter().any(|file| file == path)
    }

    pub(super) fn edges_at(&self, call: &Call) -> impl Iterator<Item = &Edge> {
        self.edges_on_line(call).filter(|edge| edge.evidence.position == call.position)
    }

    /// The symbols that stand for the function that ran.
    pub(super) fn targets(&self, call: &Call) -> Vec<SymbolRef> {
        let Some(file) = self.file(&call.target_path) else { return Vec::new() };
        let symbols = self.files[file.index()].facts.symbols.iter().enumerate().skip(1);
        // One symbol may cover several definitions, such as overloads and their body.
        let found = symbols.filter(|(_, it)| {
            it.position.line == call.target_line
                || it.kind.is_function()
                    && it.name == call.name
                    && (it.start_line..=it.end_line).contains(&call.target_line)
        });
        found.map(|(at, _)| SymbolRef { file, symbol: SymbolIx::new(at) }).collect()
    }

    pub(super) fn leads_to(&self, edge: &Edge, call: &Call) -> bool {
        let reached = closure(&self.dispatches, edge.to);
        self.targets(call).into_iter().any(|target| {
            let symbol = target.get(&self.files);
            // `Cart()` names the class, and runs the constructor that it has or inherits.
            let owner = symbol.parent.map(|symbol| SymbolRef { symbol, ..target });
            reached.contains(&target)
                || symbol.name != call.name
                    && owner.is_some_and(|owner| closure(&self.bases, edge.to).contains(&owner))
        })
    }

    fn is_getter_beside(&self, edge: &Edge, call: &Call) -> bool {
        let getter = edge.to.get(&self.files);
        let is_its = |it: &SymbolRef| {
            it.file == edge.to.file && it.get(&self.files).qualified_name == getter.qualified_name
        };
        edge.kind == EdgeKind::References(ReferenceKind::Write)
            && getter.is_property
            && self.targets(call).iter().any(is_its)
    }

    fn edges_on_line(&self, call: &Call) -> impl Iterator<Item = &Edge> {
        let file = self.file(&call.path);
        file.and_then(|file| self.uses.get(&(file, call.position.line))).into_iter().flatten()
    }
}

pub(super) fn is_sure(edge: &Edge) -> bool {
    edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
}

/// What kg calls the innermost test or suite around the line, such as `<describe Cart>.<it adds>`.
fn name_of_test_at(file: &SourceFile, line: u32) -> Name {
    let symbols = file.facts.symbols.iter();
    let mut around = symbols.filter(|it| (it.start_line..=it.end_line).contains(&line));
    let case = around.clone().rfind(|it| it.flags.has(Flag::TestCase));
    case.or_else(|| around.next_back()).map(|it| it.qualified_name.clone()).unwrap_or_default()
}

fn may_run(edge: &Edge, files: &[SourceFile]) -> bool {
    use ReferenceKind::{Decorate, Instantiate, Raise, Read, Value, Write};
    match edge.kind {
        EdgeKind::Calls | EdgeKind::References(Instantiate | Decorate | Raise | Read | Write) => {
            true
        }
        // A function that a descriptor wraps runs when it is read, whatever kg takes it for.
        EdgeKind::References(Value) => edge.to.get(files).kind.is_function(),
        _ => false,
    }
}

fn closure(successors: &Successors, start: SymbolRef) -> BTreeSet<SymbolRef> {
    let (mut reached, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(next) = pending.pop() {
        pending
            .extend(successors.get(&next).into_iter().flatten().filter(|it| reached.insert(**it)));
    }
    reached
}
