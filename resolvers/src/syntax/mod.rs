//! The syntax rung: edges from facts alone, with no compiler.
//!
//! `world` indexes the checkout, `engine` evaluates expressions in it, and `edges` asks the engine
//! about each site. `lookup` holds the strategies among which each language of `kg_languages`
//! chooses, and `framework` what a framework adds. `arguments` then follows what calls pass for untyped
//! parameters. `memory` lets a later run keep the files that an edit cannot affect.

mod arguments;
mod confidence;
mod edges;
mod engine;
mod extensions;
pub mod framework;
mod lookup;
mod memory;
mod namespaces;
mod value;
mod world;

use kg_model::{FileIx, Layout, Links, SourceFile};
use rayon::prelude::*;

use self::arguments::{Rounds, Visit};
use self::edges::FileLinks;
use self::engine::Engine;
use self::extensions::Extensions;
use self::framework::Frameworks;
use self::framework::active::ActiveFrameworks;
use self::framework::provided::{ProvidedTable, provided_by};
use self::memory::{Changes, FileMemory};
pub use self::memory::{ContentHash, LinkMemory};
use self::world::World;

pub struct Relinked<'a> {
    pub links: Links,
    pub memory: LinkMemory<'a>,
    /// How many files were linked, rather than remembered.
    pub linked: usize,
}

pub(crate) fn link(files: &[SourceFile], layout: &Layout, frameworks: Frameworks) -> Links {
    let frameworks = ActiveFrameworks::among(frameworks, files, layout);
    let world = World::new(files, layout, &frameworks);
    let targets = each(files).map(|file| Extensions::targets(&world, file)).collect();
    let extensions = Extensions::new(&world, targets);
    let provided = each(files).map(|file| provided_by(&world, &extensions, file)).collect();
    world.provided.get_or_init(|| ProvidedTable::new(provided));
    let mut by_file: Vec<_> =
        each(files).map(|file| link_file(&world, &extensions, file)).collect();
    let mut rounds = Rounds::new(&world, by_file.iter_mut().map(FileLinks::take_visit));
    while !rounds.is_finished() {
        rounds.run(|file, tasks, table| {
            (edges::revisit(Engine::new(&world, &extensions, file), tasks, table), ())
        });
    }
    join(&world, by_file, rounds)
}

pub(crate) fn relink<'a>(
    files: &[SourceFile],
    layout: &Layout,
    frameworks: Frameworks,
    contents: &[ContentHash],
    last: &LinkMemory<'a>,
) -> Relinked<'a> {
    let frameworks = ActiveFrameworks::among(frameworks, files, layout);
    let world = World::new(files, layout, &frameworks);
    let global_fingerprint = world.global_fingerprint();
    let (mut changes, declared) = Changes::since(last, global_fingerprint, &world, contents);

    let targets = each(files)
        .map(|file| changes.recall(file, |it| &it.extended, || Extensions::targets(&world, file)));
    let (targets, extended): (_, Vec<_>) = targets.map(|it| (it.value, it.encoded)).unzip();
    let extensions = Extensions::new(&world, targets);
    let extension_table = extensions.table();
    changes.add_differences(&last.extensions, &extension_table);

    let provided = each(files).map(|file| {
        changes.recall(file, |it| &it.provided, || provided_by(&world, &extensions, file))
    });
    let (by_file, provided): (_, Vec<_>) = provided.map(|it| (it.value, it.encoded)).unzip();
    let provided_table = world.provided.get_or_init(|| ProvidedTable::new(by_file)).table();
    changes.add_differences(&last.provided, &provided_table);

    let recalled: Vec<_> = each(files)
        .map(|file| changes.recall(file, |it| &it.linked, || link_file(&world, &extensions, file)))
        .collect();
    let mut is_linked = Vec::from_iter(recalled.iter().map(|file| file.is_new));
    let (mut by_file, encoded): (Vec<_>, Vec<_>) =
        recalled.into_iter().map(|it| (it.value, it.encoded)).unzip();
    let parts = contents.iter().zip(declared).zip(extended).zip(provided).zip(encoded);
    let remembered = parts.map(|((((&content, declared), extended), provided), linked)| {
        FileMemory { content, declared, extended, provided, linked, revisited: Vec::new() }
    });
    let mut memory = LinkMemory {
        global_fingerprint,
        extensions: extension_table,
        provided: provided_table,
        passed: Vec::new(),
        files: remembered.collect(),
    };

    let mut rounds = Rounds::new(&world, by_file.iter_mut().map(FileLinks::take_visit));
    while !rounds.is_finished() {
        let (round, grown) = (memory.passed.len(), rounds.grown());
        changes.add_differences(last.passed.get(round).unwrap_or(&Vec::new()), &grown);
        memory.passed.push(grown);
        let visited = rounds.run(|file, tasks, table| {
            let fits = |it: &Visit| it.asked == tasks;
            let work = || edges::revisit(Engine::new(&world, &extensions, file), tasks, table);
            let recalled = changes.recall_if(file, |it| it.revisited.get(round), fits, work);
            (recalled.value, (recalled.encoded, recalled.is_new))
        });
        for ((file, is_linked), visit) in memory.files.iter_mut().zip(&mut is_linked).zip(visited) {
            let Some((encoded, is_new)) = visit else { continue };
            file.revisited.resize_with(round, Default::default);
            file.revisited.push(encoded);
            *is_linked |= is_new;
        }
    }
    let linked = is_linked.into_iter().filter(|&it| it).count();
    Relinked { links: join(&world, by_file, rounds), memory, linked }
}

fn join(world: &World<'_>, mut by_file: Vec<FileLinks>, rounds: Rounds<'_>) -> Links {
    for ((file, source), edges) in by_file.iter_mut().zip(world.files).zip(rounds.into_edges()) {
        file.add_from_arguments(source.facts.language, edges);
    }
    edges::join(world, by_file)
}

/// One file a job: the few that need work may lie side by side.
fn each(files: &[SourceFile]) -> impl IndexedParallelIterator<Item = FileIx> + use<> {
    (0..files.len()).into_par_iter().with_max_len(1).map(FileIx::new)
}

/// An engine per file: what it remembers, and where it meets a bound, then never depends on which
/// other files were linked before.
fn link_file(world: &World<'_>, extensions: &Extensions<'_>, file: FileIx) -> FileLinks {
    edges::of_file(Engine::new(world, extensions, file))
}
