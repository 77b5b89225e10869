//! The edges among which cycles are looked for.

use std::collections::{BTreeMap, HashMap, HashSet};

use kg_model::{RepoPath, Role, Rule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::components::cyclic;
use super::{Among, Selection};
use crate::confidence::Witness;
use crate::relations::Import;
use crate::scope::Paths;
use crate::{Context, Error, shipped};

/// All the imports or calls from one member to another, shown as the first of them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Link {
    pub from: String,
    pub to: String,
    pub file: RepoPath,
    pub line: u32,
    pub sites: usize,
    #[serde(flatten)]
    pub witness: Witness,
    /// Every file that has one of those sites.
    #[serde(skip)]
    pub files: Vec<RepoPath>,
}

#[derive(Default)]
pub(super) struct Edges {
    /// Sorted, with no pair twice.
    pub links: Vec<Link>,
    /// How many imports were left out for each reason.
    pub left_out: BTreeMap<&'static str, usize>,
}

#[derive(Deserialize)]
struct Call {
    caller: String,
    file: RepoPath,
    line: u32,
    callee: String,
    callee_file: RepoPath,
    #[serde(flatten)]
    witness: Witness,
}

#[derive(Deserialize)]
struct Pair {
    caller: i64,
    callee: i64,
}

pub(super) fn select(
    context: &Context,
    selection: &Selection,
    paths: &Paths,
    floor: f64,
) -> Result<Edges, Error> {
    let mut edges = match selection.among {
        Among::Functions => calls(context, selection, paths, floor)?,
        Among::Files | Among::Folders => imports(context, selection, paths, floor)?,
    };
    edges.links.sort_by(|a, b| a.order().cmp(&b.order()));
    edges.links.dedup_by(|later, first| {
        let is_same = (&later.from, &later.to) == (&first.from, &first.to);
        if is_same {
            first.sites += 1;
            first.files.append(&mut later.files);
        }
        is_same
    });
    Ok(edges)
}

fn calls(
    context: &Context,
    selection: &Selection,
    paths: &Paths,
    floor: f64,
) -> Result<Edges, Error> {
    let pairs: Vec<Pair> = context.rows(shipped::CALL_GRAPH, json!({"min_confidence": floor}))?;
    let pairs = pairs.iter().map(|pair| (pair.caller, pair.callee));
    let pairs: Vec<_> = pairs.filter(|(from, to)| selection.recursion || from != to).collect();
    let calls: Vec<Call> =
        context.rows(shipped::CALLS_AMONG, json!({"keys": cyclic(&pairs).concat()}))?;
    let calls = calls.into_iter().filter(|call| {
        let is_wanted = paths.admit(&call.file) && paths.admit(&call.callee_file);
        is_wanted
            && call.witness.confidence >= floor
            && (selection.recursion || call.caller != call.callee)
    });
    let links =
        calls.map(|call| Link::new(call.caller, call.callee, call.file, call.line, call.witness));
    Ok(Edges { links: links.collect(), ..Edges::default() })
}

fn imports(
    context: &Context,
    selection: &Selection,
    paths: &Paths,
    floor: f64,
) -> Result<Edges, Error> {
    let imports: Vec<Import> = context.rows(shipped::IMPORT_GRAPH, json!({}))?;
    let declarations = imports.iter().filter(|import| import.witness.rule == Rule::Submodule);
    let parents: HashMap<_, _> = declarations.map(|it| (it.name(), it.importer.as_str())).collect();
    let is_above = |upper: &str, lower: &str| {
        let mut ancestors = std::iter::successors(parents.get(lower), |&file| parents.get(file));
        ancestors.by_ref().take(parents.len()).any(|&ancestor| ancestor == upper)
    };
    let by_folder = selection.among == Among::Folders;
    let tests = context.files()?.iter().filter(|file| by_folder && file.role == Role::Test);
    let tests: HashSet<_> = tests.map(|file| &file.path).collect();

    let mut edges = Edges::default();
    for import in &imports {
        let (from, Some(to)) = (&import.importer, &import.imported) else { continue };
        let ends =
            [from, to].map(|file| if by_folder { folder_name(file) } else { file.to_string() });
        if ends[0] == ends[1] || !paths.admit(from) || !paths.admit(to) {
            continue;
        }
        let is_family =
            is_above(from.as_str(), to.as_str()) || is_above(to.as_str(), from.as_str());
        let reasons = [
            (import.type_only && !selection.type_only, "type_only"),
            (import.deferred && !selection.deferred, "deferred"),
            (is_family && !selection.submodules, "submodules"),
            (tests.contains(from), "in_tests"),
            (import.witness.confidence < floor, "weak"),
        ];
        if let Some((_, reason)) = reasons.into_iter().find(|(applies, _)| *applies) {
            *edges.left_out.entry(reason).or_default() += 1;
        } else {
            let [from_name, to_name] = ends;
            edges.links.push(Link::new(
                from_name,
                to_name,
                from.clone(),
                import.line,
                import.witness.clone(),
            ));
        }
    }
    Ok(edges)
}

fn folder_name(file: &RepoPath) -> String {
    if file.folder().is_root() { "./".into() } else { format!("{}/", file.folder()) }
}

impl Link {
    fn new(from: String, to: String, file: RepoPath, line: u32, witness: Witness) -> Self {
        Self { from, to, files: vec![file.clone()], file, line, sites: 1, witness }
    }

    fn order(&self) -> impl Ord {
        (&self.from, &self.to, self.witness.surest_first(), &self.file, self.line)
    }
}
