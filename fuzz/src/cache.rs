//! Whatever the facts cache and the linker's memory hold, a checkout has the same facts and edges.

use std::fs;
use std::path::PathBuf;

use kg_project::{Analysis, Project};

use crate::checkout::Checkout;

struct Cached {
    project: Project,
    sound: Analysis,
    files: [PathBuf; 2],
    seeds: Vec<Vec<u8>>,
    _checkout: Checkout,
}

thread_local! {
    static CACHED: Cached = {
        let checkout = Checkout::new();
        let project = checkout.project();
        project.refresh(&|_| {}).unwrap();
        let mut packs = fs::read_dir(checkout.beside("home/cache/facts")).unwrap();
        let files = [packs.next().unwrap().unwrap().path(), project.index_folder().join("links")];
        let seeds = files.iter().map(|file| fs::read(file).unwrap()).collect();
        Cached { sound: project.analyse(&|_| {}).unwrap(), project, files, seeds, _checkout: checkout }
    };
}

pub fn seeds() -> Vec<Vec<u8>> {
    CACHED.with(|cached| cached.seeds.clone())
}

pub fn check(input: &[u8]) -> bool {
    CACHED.with(|Cached { project, sound, files, .. }| {
        for pack in fs::read_dir(files[0].parent().unwrap()).unwrap() {
            fs::remove_file(pack.unwrap().path()).unwrap();
        }
        files.iter().for_each(|file| fs::write(file, input).unwrap());
        let analysis = project.analyse(&|_| {}).unwrap();
        assert!(
            analysis.files.iter().map(|it| &it.facts).eq(sound.files.iter().map(|it| &it.facts))
        );
        assert_eq!(analysis.syntax, sound.syntax);
        // A pack that is damaged is removed.
        files[0].exists()
    })
}
