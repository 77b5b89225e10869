//! Links a project that is written as one string, with `=== path` before each file.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use expect_test::Expect;
use kg_model::{Checkout, Edge, EdgeKind, Links, ReferenceKind};
use kg_resolvers::IncrementalLinker;

use crate::application::Application;

#[track_caller]
pub fn check_routes(project: &str, expected: Expect) {
    check(link(project).routes(), expected);
}

/// The edges that a framework gave.
#[track_caller]
pub fn check_edges(project: &str, expected: Expect) {
    check(link(project).edges(|it| it.evidence.rule.is_framework()), expected);
}

/// The calls of methods, and the reads and writes of fields, whoever found them. They show which
/// types were followed.
#[track_caller]
pub fn check_uses(project: &str, expected: Expect) {
    use ReferenceKind::{Read, Write};
    let is_use =
        |it: &Edge| matches!(it.kind, EdgeKind::Calls | EdgeKind::References(Read | Write));
    check(link(project).edges(is_use), expected);
}

#[track_caller]
pub fn check_dead(project: &str, expected: Expect) {
    check(link(project).dead(), expected);
}

#[track_caller]
pub fn check_dependents(name: &str, project: &str, expected: Expect) {
    check(link(project).dependents(name), expected);
}

#[track_caller]
fn check(lines: Vec<String>, expected: Expect) {
    expected.assert_eq(&lines.into_iter().map(|line| line + "\n").collect::<String>());
}

/// Also checks that the project gives the same when it is saved as on Windows, and that linking again after
/// an edit of any one file gives what a cold run does.
#[track_caller]
fn link(project: &str) -> Application {
    let files = project.split("\n=== ").skip(1).map(|it| it.split_once('\n').unwrap_or((it, "")));
    let files = Vec::from_iter(files.map(|(path, text)| (path, format!("{text}\n"))));
    let whole = written(files.iter().map(|(path, text)| (*path, text.clone())));
    assert_eq!(whole.checkout.skipped, []);
    let windows = written(
        files.iter().map(|(path, text)| (*path, format!("\u{feff}{}", text.replace('\n', "\r\n")))),
    );
    assert_eq!(
        (windows.routes(), windows.edges(|_| true)),
        (whole.routes(), whole.edges(|_| true))
    );
    let edits: [fn(&str) -> Option<String>; 3] = [
        |text| Some(text.split_inclusive('\n').take(text.lines().count() / 2).collect()),
        // This moves all that follows, and mostly leaves the interface as it is.
        |text| Some(text.replacen('\n', "\n\n", 1)),
        |_| None,
    ];
    for ((edited, _), edit) in files.iter().flat_map(|file| edits.map(|edit| (file, edit))) {
        let text_of =
            |path, text: &String| if path == edited { edit(text) } else { Some(text.clone()) };
        let other =
            written(files.iter().filter_map(|(path, text)| Some((*path, text_of(path, text)?))));
        for (before, after) in [(&other, &whole), (&whole, &other)] {
            let (links, _) = relinked(&before.checkout, &after.checkout);
            assert!(links == after.links, "stale after an edit of {edited}");
        }
    }
    whole
}

fn written<'a>(files: impl Iterator<Item = (&'a str, String)>) -> Application {
    let root = tempfile::tempdir().expect("a temporary folder");
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a folder");
        fs::write(path, text).expect("a file");
    }
    Application::at(root.path())
}

/// The links of `after` when `before` was linked last, and how many files had to be linked for them.
fn relinked(before: &Checkout, after: &Checkout) -> (Links, usize) {
    let mut linker = IncrementalLinker::default();
    let [_, relinked] = [before, after].map(|Checkout { files, layout, .. }| {
        let hash =
            |lines| u128::from(BuildHasherDefault::<DefaultHasher>::default().hash_one(lines));
        let contents = files.iter().map(|it| hash(&it.facts.line_hashes[..]).to_le_bytes());
        linker.link(files, layout, kg_frameworks::ALL, &Vec::from_iter(contents))
    });
    (relinked.links.into_links(), relinked.linked)
}
