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
        let (snapshot, _) = project.refresh(&|_| {}).unwrap();
        let build = snapshot.path().ancestors().nth(2).unwrap();
        let folders = [checkout.beside("home/cache/facts"), build.join("store")];
        let files = folders.map(|folder| folder.join("store.sqlite"));
        let seeds = files.iter().map(|file| fs::read(file).unwrap()).collect();
        Cached { sound: project.analyse(&|_| {}).unwrap(), project, files, seeds, _checkout: checkout }
    };
}

pub fn seeds() -> Vec<Vec<u8>> {
    CACHED.with(|cached| cached.seeds.clone())
}

pub fn check(input: &[u8]) -> bool {
    CACHED.with(|Cached { project, sound, files, .. }| {
        files.iter().for_each(|file| fs::write(file, input).unwrap());
        let analysis = project.analyse(&|_| {}).unwrap();
        assert!(
            analysis.files.iter().map(|it| &it.facts).eq(sound.files.iter().map(|it| &it.facts))
        );
        assert_eq!(analysis.syntax, sound.syntax);
        // A store that is damaged is started anew.
        fs::read(&files[0]).is_ok_and(|kept| kept.len() == input.len())
    })
}
