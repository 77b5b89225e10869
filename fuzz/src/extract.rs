//! Any text, in the language that the first byte picks, gives facts that hold together and link.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use kg_model::{Layout, RepoPath, Role, SourceFile, symbol_ids};
use kg_resolvers::liveness::{self, Settings};

pub fn seeds() -> Vec<Vec<u8>> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gold-corpus/cases");
    let cases = cases.canonicalize().unwrap();
    let seeds = kg_ingest::discover(&cases).unwrap().sources.into_iter().map(|(file, language)| {
        let choice = language.index() as u8;
        [vec![choice], fs::read(file.path.on_disk(&cases)).unwrap()].concat()
    });
    seeds.collect()
}

pub fn check(input: &[u8]) -> bool {
    let Some((&choice, text)) = input.split_first() else { return false };
    let language = kg_languages::all().cycle().nth(choice.into()).unwrap();
    // Reading a file turns every line end into this one.
    let text = String::from_utf8_lossy(text).replace('\r', "\n");
    let Ok(facts) = kg_languages::extract(language, &text) else { return false };
    for (index, symbol) in facts.symbols.iter().enumerate() {
        assert_eq!(symbol.parent.is_some_and(|parent| parent.index() < index), index > 0);
        assert!(1 <= symbol.start_line && symbol.start_line <= symbol.end_line, "{symbol:?}");
        assert!(symbol.start_line <= facts.lines + 1, "{symbol:?}");
    }
    let path = RepoPath::new("src/lib").unwrap();
    assert_eq!(HashSet::<String>::from_iter(symbol_ids(&path, &facts)).len(), facts.symbols.len());
    let has_symbols = facts.symbols.len() > 1;
    let (files, layout) =
        ([SourceFile { path, role: Role::Src, facts: facts.into() }], Layout::default());
    let links = kg_resolvers::link(&files, &layout, kg_frameworks::ALL);
    let unexplained = kg_resolvers::unexplained::Unexplained::of(&files, &[], &links);
    liveness::of(&files, &layout, &links, &unexplained, &Settings { library: None, entries: &[] });
    assert!(links.edges.iter().all(|edge| edge.to.file == edge.from.file));
    has_symbols
}
