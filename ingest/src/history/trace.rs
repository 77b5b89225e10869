//! Follows today's files and symbols back through a log, across renames, edits and merges.

use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use git2::{ObjectType, Oid, Tree};
use kg_model::history::{Commit, History, Touch};
use kg_model::{RepoPath, node_key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::co_change::CoChanges;
use super::lines::{self, Hunk, Lines, RangeEdit};
use super::mailmap::Mailmap;
use super::record::{Change, CommitId, Extent, Record};
use super::{Log, Repository, root_tree, trees};
use crate::Text;
use crate::source::text_of;

/// The end of the year 9999, past which the graph holds no time.
const LAST_SECOND: i64 = 253_402_300_799;

/// A file as it is in the working tree.
pub struct TracedFile {
    pub path: RepoPath,
    /// `None` when it is no longer the text that `symbols` come from.
    pub text: Option<Text>,
    pub symbols: Vec<TracedSymbol>,
}

pub struct TracedSymbol {
    pub key: i64,
    /// Counted from 1.
    pub lines: RangeInclusive<u32>,
}

/// One of today's files as some commit has it, with those of its symbols that were there by then.
struct Trail {
    file: i64,
    symbols: Vec<(i64, Lines)>,
}

/// By the file's path in that commit.
type Trails = FxHashMap<RepoPath, Trail>;

impl Log {
    /// The files that some commit changed. Tracing any other finds nothing.
    pub fn paths(&self) -> FxHashSet<&RepoPath> {
        self.records.iter().flat_map(|record| &record.changes).map(|it| &it.path).collect()
    }
}

impl Repository {
    pub fn trace(&self, log: &Log, files: impl Iterator<Item = TracedFile>) -> History {
        let head = root_tree(&self.git, self.head, &self.folder).ok().flatten();
        let at_head = files.filter_map(|file| self.at_head(head.as_ref(), file)).collect();
        let mut waiting = FxHashMap::from_iter([(CommitId::from(self.head), at_head)]);
        let mailmap = Mailmap::of(&self.state.mailmap);
        let (mut history, mut co_changes) = (History::default(), CoChanges::default());
        let recent_since = self.recent_since();
        for record in &log.records {
            let mut trails: Trails = waiting.remove(&record.id).unwrap_or_default();
            let changed =
                record.changes.iter().filter_map(|it| Some((it, trails.remove(&it.path)?)));
            let changed: Vec<_> = changed.collect();

            // Merges are not counted, since their changes are counted in the commits that they
            // merge.
            if record.parents.len() < 2 {
                let known = history.file_touches.len();
                changed.iter().for_each(|(change, trail)| trail.count(change, &mut history));
                if record.time >= recent_since {
                    let touches = history.file_touches[known..].iter().zip(&changed);
                    let edits = touches.filter(|(_, (change, _))| change.is_edit());
                    co_changes.add(edits.map(|(touch, _)| touch.key), record.changes.len());
                }
            }
            if record.changes_root || self.folder.is_root() || !changed.is_empty() {
                history.commits.push(commit(record, &mailmap));
            }

            if let Some(&first) =
                record.parents.first().filter(|_| record.extent != Extent::Nothing)
            {
                join(waiting.entry(first).or_default(), trails);
            }
            for (change, trail) in changed {
                for origin in &change.origins {
                    let trails = waiting.entry(record.parents[origin.parent]).or_default();
                    add(trails, origin.path.clone(), trail.before(origin.hunks.as_deref()));
                }
            }
        }
        History { co_changes: co_changes.finish(), ..history }
    }

    /// Undoes the edits that are not committed. `None` for a file that `HEAD` does not have.
    fn at_head(&self, head: Option<&Tree>, file: TracedFile) -> Option<(RepoPath, Trail)> {
        let TracedFile { path, text, symbols } = file;
        let committed = trees::version_at(&self.git, head, &path).ok()??.blob;
        let hunks = text.as_ref().map(Text::as_written).and_then(|text| {
            if Oid::hash_object_ext(ObjectType::Blob, text.as_bytes(), committed.object_format())
                .is_ok_and(|it| it == committed)
            {
                return Some(Vec::new());
            }
            lines::hunks(&text_of(self.git.find_blob(committed).ok()?.content())?, text).ok()
        });
        let symbols = symbols.iter().map(|TracedSymbol { key, lines }| {
            (*key, lines.start().saturating_sub(1)..*lines.end())
        });
        let symbols = symbols.filter(|(_, lines)| !lines.is_empty()).collect();
        let trail = Trail { file: node_key(path.as_str()), symbols };
        Some((path, trail.before(hunks.as_deref())))
    }
}

impl Change {
    /// Whether lines changed, as opposed to a bare rename or a change of line ends.
    fn is_edit(&self) -> bool {
        self.origins.first().is_none_or(|it| it.hunks.as_ref().is_none_or(|it| !it.is_empty()))
    }
}

impl Trail {
    /// Adds the touches of the commit that is about to be added to `history`.
    fn count(&self, change: &Change, history: &mut History) {
        let commit = history.commits.len();
        let whole = [Hunk { old: 0..0, new: 0..change.new_lines }];
        let hunks = change.origins.first().map_or(Some(&whole[..]), |it| it.hunks.as_deref());
        let hunks = hunks.unwrap_or_default();
        history.file_touches.push(Touch {
            commit,
            key: self.file,
            added: hunks.iter().map(|hunk| lines::length(&hunk.new)).sum(),
            deleted: hunks.iter().map(|hunk| lines::length(&hunk.old)).sum(),
        });
        history.symbol_touches.extend(self.symbols.iter().filter_map(|(key, lines)| {
            let RangeEdit { added, deleted, .. } = lines::step_back(lines, hunks);
            (added + deleted > 0).then_some(Touch { commit, key: *key, added, deleted })
        }));
    }

    /// The trail before an edit. If the changed lines are unknown, no symbol is followed any
    /// further.
    fn before(&self, hunks: Option<&[Hunk]>) -> Self {
        let symbols = self
            .symbols
            .iter()
            .filter_map(|(key, lines)| Some((*key, lines::step_back(lines, hunks?).before?)));
        Self { file: self.file, symbols: symbols.collect() }
    }
}

/// Merges the trails of two branches at the commit where they forked.
fn join(trails: &mut Trails, mut others: Trails) {
    if trails.len() < others.len() {
        std::mem::swap(trails, &mut others);
    }
    others.into_iter().for_each(|(path, trail)| add(trails, path, trail));
}

fn add(trails: &mut Trails, path: RepoPath, trail: Trail) {
    match trails.entry(path) {
        Entry::Vacant(place) => drop(place.insert(trail)),
        Entry::Occupied(known) if known.get().file == trail.file => {
            let symbols = &mut known.into_mut().symbols;
            symbols.extend(trail.symbols);
            symbols.sort_by_key(|(key, _)| *key);
            symbols.dedup_by(|(key, lines), (kept_key, kept)| {
                if key == kept_key {
                    *kept = kept.start.min(lines.start)..kept.end.max(lines.end);
                }
                key == kept_key
            });
        }
        // Two branches renamed one file to different names. Only the first of them inherits its
        // history.
        Entry::Occupied(_) => {}
    }
}

fn commit(record: &Record, mailmap: &Mailmap) -> Commit {
    let (author, email) = mailmap.resolve(&record.author, &record.email);
    let (sha, subject) = (record.sha.clone(), record.subject.clone());
    Commit { sha, time: record.time.clamp(0, LAST_SECOND), author, email, subject }
}
