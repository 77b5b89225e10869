//! Where to start in a repository.

use std::collections::HashMap;

use kg_model::liveness::EntryReason;
use kg_model::{MODULE_NAME, RepoPath, Role, SymbolKind};
use kg_reply::Error;
use kg_search::ranked::best;
use kg_search::symbols::SymbolIndex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::application::Application;
use crate::{Context, shipped};

const MAX_ENTRY_POINTS: usize = 8;
const MAX_CENTRAL: usize = 10;
const MAX_READ_FIRST: usize = 5;
/// In the order in which a newcomer should read them.
const GUIDES: &[&str] = &[
    "README.md",
    "README.rst",
    "README",
    "Readme.md",
    "readme.md",
    "AGENTS.md",
    "ARCHITECTURE.md",
];

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Overview {
    #[serde(flatten)]
    pub application: Application,
    entry_points: Vec<Landmark>,
    entry_points_total: usize,
    central: Vec<Landmark>,
    read_first: Vec<RepoPath>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Landmark {
    id: String,
    pub name: String,
    pub file: RepoPath,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<EntryReason>,
}

impl Overview {
    pub fn of(context: &Context) -> Result<Self, Error> {
        let index = context.symbol_index()?;
        let mut entry_points: Vec<Landmark> = context.rows(shipped::ENTRY_POINTS, json!({}))?;
        entry_points.retain(|it| {
            index.within(&it.file, None).is_some_and(|own| index.role(own.start) == Role::Src)
        });
        // Go runs each `init`, but no program starts at one.
        entry_points.retain(|it| it.name != "init");
        // A decorator may only wrap a function. It marks where to start only if nothing else does.
        if entry_points.iter().any(|it| it.reason != Some(EntryReason::Decorator)) {
            entry_points.retain(|it| it.reason != Some(EntryReason::Decorator));
        }
        entry_points.sort_by_cached_key(|it| {
            (
                it.file.ancestors().count(),
                it.file.clone(),
                it.name == MODULE_NAME,
                it.name != "main",
                it.line,
            )
        });
        entry_points.dedup_by(|a, b| a.file == b.file);
        let entry_points_total = entry_points.len();
        entry_points.truncate(MAX_ENTRY_POINTS);

        let weights = weights(&index);
        let central = best(&weights, MAX_CENTRAL, |_| true).into_iter().map(|at| {
            let (entry, file) = (index.entry(at), index.file_of(at).path.clone());
            Landmark {
                id: entry.id.clone(),
                name: entry.qualified_name.to_string(),
                file,
                line: entry.line,
                reason: None,
            }
        });
        let central: Vec<_> = central.collect();
        let guides = GUIDES
            .iter()
            .filter_map(|name| RepoPath::new(name))
            .filter(|it| context.project().is_listed(it));
        let started = entry_points.first().filter(|it| it.reason != Some(EntryReason::Decorator));
        let (application, mut read_first) = (Application::of(context)?, Vec::from_iter(guides));
        // A framework starts an application, so its first script is more likely one for releases.
        let started = started.filter(|_| application.key_files.is_empty());
        let landmarks = started.into_iter().chain(&central).map(|it| &it.file);
        for file in application.key_files.iter().chain(landmarks) {
            if !read_first.contains(file) && read_first.len() < MAX_READ_FIRST {
                read_first.push(file.clone());
            }
        }
        let mut overview =
            Self { application, entry_points, entry_points_total, central, read_first };
        for it in overview.entry_points.iter_mut().chain(&mut overview.central) {
            it.line = context
                .lines_now(&it.file)
                .and_then(|lines| lines.get(&it.id).copied())
                .unwrap_or(it.line);
        }
        Ok(overview)
    }

    /// With at most `most` items in each list.
    pub fn text(&self, most: usize) -> String {
        let named = |it: &Landmark| match it.name.as_str() {
            MODULE_NAME => it.file.to_string(),
            name => format!("{name} {}:{}", it.file, it.line),
        };
        let mut entry_points: Vec<_> = self.entry_points.iter().take(most).map(named).collect();
        let left = self.entry_points_total - entry_points.len();
        entry_points.extend((left > 0).then(|| format!("and in {left} more files")));
        let lists = [
            ("entry points", entry_points),
            ("most central", self.central.iter().take(most).map(named).collect()),
            ("read first", self.read_first.iter().take(most).map(RepoPath::to_string).collect()),
        ];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        lists.map(|(title, items)| format!("{title}: {}\n", items.join(", "))).collect()
    }
}

/// The PageRank of each function and type of the source. That of a member goes to its type, or a
/// list of the most central would hold only small helpers.
fn weights(index: &SymbolIndex) -> Vec<f32> {
    let own = || index.positions().filter(|&at| index.role(at) == Role::Src);
    let key = |at: usize, name| (index.file_of(at).path.folder(), name);
    let types: HashMap<_, _> = own()
        .filter(|&at| index.kind(at).is_type())
        .map(|at| (key(at, index.entry(at).qualified_name.as_str()), at))
        .collect();
    let mut weights = vec![0.0; index.positions().len()];
    let unused = own().map(|at| index.importance(at)).fold(f32::MAX, f32::min);
    for at in own() {
        let owner = index
            .entry(at)
            .qualified_name
            .rsplit_once('.')
            .and_then(|(owner, _)| types.get(&key(at, owner)));
        let is_own_landmark = index.kind(at).is_type() || index.kind(at) == SymbolKind::Function;
        if let Some(landmark) = Some(at).filter(|_| is_own_landmark).or(owner.copied()) {
            weights[landmark] += index.importance(at) - unused;
        }
    }
    weights
}
