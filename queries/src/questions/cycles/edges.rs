//! The edges among which cycles are looked for.

use std::collections::BTreeMap;

use kg_model::{Evidence, Position, RepoPath, Rule, Rung};
use kg_reply::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::components::cyclic;
use super::{Among, Selection};
use crate::edges::confidence::Provenance;
use crate::scope::Paths;
use crate::{Context, shipped};

/// All the imports or calls from one member to another, shown as the first of them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Link {
    pub from: String,
    pub to: String,
    pub file: RepoPath,
    pub line: u32,
    pub sites: usize,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Every file that has one of those sites.
    #[serde(skip)]
    pub files: Vec<RepoPath>,
}

#[derive(Default)]
pub(super) struct Edges {
    /// Sorted, with no pair twice.
    pub links: Vec<Link>,
    /// How many imports were left out for each reason.
    pub left_out: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct Call {
    caller: String,
    file: RepoPath,
    line: u32,
    callee: String,
    #[serde(flatten)]
    provenance: Provenance,
}

type ImportRow = (RepoPath, RepoPath, u32, Rung, Rule, f64, bool);

pub(super) fn select(
    context: &Context,
    selection: &Selection,
    paths: &Paths,
    floor: f64,
) -> Result<Edges, Error> {
    // Cypher has no globs, so it is given the files that they leave out.
    let files = context.files()?.iter().map(|file| &file.path);
    let excluded = Vec::from_iter(files.filter(|file| !paths.admit(file)));
    let Selection { among, type_only, deferred, submodules, recursion } = *selection;
    let mut edges = match among {
        Among::Functions => calls(context, &excluded, recursion, floor)?,
        Among::Files | Among::Folders => {
            let filters = json!({
                "by_folder": among == Among::Folders, "excluded": excluded, "type_only": type_only,
                "deferred": deferred, "submodules": submodules, "min_confidence": floor,
            });
            imports(context, filters, among)?
        }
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
    excluded: &[&RepoPath],
    recursion: bool,
    floor: f64,
) -> Result<Edges, Error> {
    let mut filters = json!({"recursion": recursion, "min_confidence": floor});
    let pairs: Vec<(i64, i64)> = context.tuples(shipped::CALL_GRAPH, filters.clone())?;
    context.note_work("found the functions that are in any cycle, with petgraph");
    (filters["keys"], filters["excluded"]) = (cyclic(&pairs).concat().into(), json!(excluded));
    let calls = context.rows::<Call>(shipped::CALLS_AMONG, filters)?.into_iter();
    let links = calls
        .map(|call| Link::new(call.caller, call.callee, call.file, call.line, call.provenance));
    Ok(Edges { links: links.collect(), ..Edges::default() })
}

fn imports(context: &Context, filters: Value, among: Among) -> Result<Edges, Error> {
    let (imports, left_out) = context.both(
        || context.tuples::<ImportRow>(shipped::IMPORT_GRAPH, filters.clone()),
        || context.tuples::<(String, usize)>(shipped::IMPORTS_LEFT_OUT, filters.clone()),
    );
    let name = if among == Among::Folders { folder_name } else { RepoPath::to_string };
    let links =
        imports?.into_iter().map(|(from, to, line, resolver, rule, confidence, measured)| {
            let position = Position { line, col: 0 };
            let provenance = Evidence { position, resolver, rule, confidence, measured }.into();
            Link::new(name(&from), name(&to), from, line, provenance)
        });
    Ok(Edges { links: links.collect(), left_out: left_out?.into_iter().collect() })
}

fn folder_name(file: &RepoPath) -> String {
    if file.folder().is_root() { "./".into() } else { format!("{}/", file.folder()) }
}

impl Link {
    fn new(from: String, to: String, file: RepoPath, line: u32, provenance: Provenance) -> Self {
        Self { from, to, files: vec![file.clone()], file, line, sites: 1, provenance }
    }

    fn order(&self) -> impl Ord {
        (&self.from, &self.to, self.provenance.surest_first(), &self.file, self.line)
    }
}
