//! The steps of linking. Each is done for every file, unless its last result there still holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kg_languages::modules::reads;
use kg_model::{Edge, FileIds, FileIx, LinkPart, LinkParts, SourceFile};
use rayon::prelude::*;

use super::Relinked;
use super::changes::Changes;
use super::memory::{FileMemory, Memory, Recorded, Results};
use crate::syntax::MAX_FILES_PER_JOB;
use crate::syntax::arguments::Rounds;
use crate::syntax::edges::{self, FileLinks};
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extensions;
use crate::syntax::framework::provided::{ProvidedTable, provided_by};
use crate::syntax::world::World;

/// In a checkout of more lines than this, a file's bodies are in memory only while it is linked.
const MAX_LINES_IN_MEMORY: u64 = 1_000_000;

struct Run {
    ids: FileIds,
    changes: Changes,
    spares_memory: bool,
    /// By file, whether any step had to be done.
    has_worked: Vec<AtomicBool>,
}

pub(super) fn run(world: World<'_>, memory: &mut Memory, changes: Changes) -> Relinked {
    let Memory { globals, files, ids, .. } = memory;
    let lines: u64 = world.files.iter().map(|it| u64::from(it.facts.lines)).sum();
    let has_worked = files.iter().map(|_| AtomicBool::new(false)).collect();
    let mut run =
        Run { ids: ids.clone(), changes, spares_memory: lines > MAX_LINES_IN_MEMORY, has_worked };

    let targets = each(files, |file, results| {
        let is_needed = !world.files[file.index()].facts.extensions.is_empty();
        let work = |world: &World<'_>| Extensions::targets(world, file);
        if is_needed { run.step(&world, file, &mut results.extended, work) } else { Arc::default() }
    });
    let extensions = &Extensions::new(&world, targets.iter());
    run.changes.replace(&mut globals.extensions, ids.apply(|| extensions.table(world.files)));

    let has_frameworks = |file: FileIx| {
        !world.frameworks.of(world.files[file.index()].facts.language.family()).is_empty()
    };
    let provisions = each(files, |file, results| {
        let work = |world: &World<'_>| provided_by(world, extensions, file);
        has_frameworks(file).then(|| run.step(&world, file, &mut results.provided, work))
    });
    let provided = ProvidedTable::new(provisions.iter().flatten());
    run.changes.replace(&mut globals.provided, ids.apply(|| provided.table()));
    let world = &world.with_provided(&provided);

    // An engine for each file: what it remembers, and where it meets a bound, then never depends on
    // which other files were linked before.
    let linked = each(files, |file, results| {
        let work = |world: &World<'_>| edges::of_file(Engine::new(world, extensions, file));
        match has_frameworks(file) || has_uses(&world.files[file.index()]) {
            true => run.step(world, file, &mut results.linked, work),
            false => FileLinks::none(),
        }
    });

    let mut rounds = Rounds::new(world, linked.iter().map(|it| Arc::clone(&it.visit)));
    let mut round = 0;
    while !rounds.is_finished() {
        globals.passed.resize_with(globals.passed.len().max(round + 1), Vec::new);
        run.changes.replace(&mut globals.passed[round], ids.apply(|| rounds.grown()));
        let visits = rounds.run(|file, tasks, table| {
            let last = files[file.index()].results.revisited.get(round).cloned().flatten();
            let mut kept = last.filter(|it| it.value.asked == tasks);
            let work = |world: &World<'_>| {
                edges::revisit(Engine::new(world, extensions, file), tasks, table)
            };
            (run.step(world, file, &mut kept, work), kept)
        });
        for (FileMemory { results, is_saved, .. }, visit) in files.iter_mut().zip(visits) {
            results.revisited.resize(results.revisited.len().max(round + 1), None);
            *is_saved &= visit.is_some() || results.revisited[round].is_none();
            results.revisited[round] = visit.flatten();
        }
        round += 1;
    }
    // A result that this run has not checked against its changes must not be left for the next.
    globals.passed.truncate(round);
    for (FileMemory { results, is_saved, .. }, has_worked) in files.iter_mut().zip(&run.has_worked)
    {
        *is_saved &= results.revisited.len() <= round && !has_worked.load(Ordering::Relaxed);
        results.revisited.truncate(round);
    }

    let by_file = Vec::from_iter(linked.iter().map(|it| &**it));
    let (mut parts, joined) = rayon::join(
        || {
            let all = files.par_iter_mut().zip(Vec::from_iter(rounds.into_edges())).enumerate();
            let parts = all.map(|(at, (file, edges))| {
                file.results.with_arguments.take_if(|_| run.has_worked[at].load(Ordering::Relaxed));
                with_arguments(&world.files[at], by_file[at], edges, &mut file.results)
            });
            parts.collect::<Vec<_>>()
        },
        || edges::join(world, &by_file),
    );
    parts.push(Arc::new(joined.into()));
    globals.shared.extend(world.lookup_indexes.take_reads());
    let linked = run.has_worked.iter().filter(|it| it.load(Ordering::Relaxed)).count();
    Relinked { links: LinkParts(parts), linked }
}

impl Run {
    /// What `work` gave last time if that still holds, and else what it gives now.
    fn step<T>(
        &self,
        world: &World<'_>,
        file: FileIx,
        last: &mut Option<Recorded<T>>,
        work: impl FnOnce(&World<'_>) -> T,
    ) -> Arc<T> {
        last.take_if(|it| !self.changes.leave_alone(&it.reads));
        let recorded = last.get_or_insert_with(|| {
            self.has_worked[file.index()].store(true, Ordering::Relaxed);
            let work =
                || if self.spares_memory { world.with_copy_of(file, work) } else { work(world) };
            let (reads, value) = self.ids.apply(|| reads::recording(work));
            Recorded { reads: reads.into(), value: value.into() }
        });
        Arc::clone(&recorded.value)
    }
}

fn each<T: Send>(
    files: &mut [FileMemory],
    work: impl Fn(FileIx, &mut Results) -> T + Sync,
) -> Vec<T> {
    let files = files.par_iter_mut().with_max_len(MAX_FILES_PER_JOB).enumerate();
    files.map(|(index, file)| work(FileIx::new(index), &mut file.results)).collect()
}

/// A document without links has nothing to link, and neither has most data.
fn has_uses(file: &SourceFile) -> bool {
    let facts = &file.facts;
    facts.language.is_code() || !facts.imports.is_empty() || !facts.references.is_empty()
}

fn with_arguments(
    file: &SourceFile,
    linked: &FileLinks,
    edges: Vec<Edge>,
    results: &mut Results,
) -> Arc<LinkPart> {
    if edges.is_empty() {
        return Arc::clone(&linked.part);
    }
    results.with_arguments.take_if(|(last, _)| *last != edges);
    let (_, part) = results.with_arguments.get_or_insert_with(|| {
        let mut links = linked.part.links.clone();
        edges::add_from_arguments(&mut links, file.facts.language, edges.clone());
        (edges, Arc::new(links.into()))
    });
    Arc::clone(part)
}
