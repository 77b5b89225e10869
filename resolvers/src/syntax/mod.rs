//! The syntax rung: edges from facts alone, with no compiler.
//!
//! `world` indexes the checkout, `engine` evaluates expressions in it, `languages` supplies what
//! differs between languages, and `edges` asks the engine about each site.

mod builds;
mod confidence;
mod edges;
mod engine;
mod extensions;
mod languages;
mod standard;
mod value;
mod world;

use kg_model::{FileIx, Layout, Links, SourceFile};
use rayon::prelude::*;

use self::engine::Engine;
use self::extensions::Extensions;
use self::world::World;

pub(crate) fn link(files: &[SourceFile], layout: &Layout) -> Links {
    let world = World::new(files, layout);
    let extensions = Extensions::new(&world);
    // An engine per file: what it remembers, and where it meets a bound, then never depends on
    // which other files were linked before.
    let link_file = |index| edges::of_file(Engine::new(&world, &extensions, FileIx::new(index)));
    let linked: Vec<_> = (0..files.len()).into_par_iter().map(link_file).collect();
    edges::join(&world, linked)
}
