//! The examples in Rust's and Python's documentation, which run as tests. The graph does not hold them.

use std::collections::HashSet;
use std::sync::Arc;

use kg_model::occurrence::is_in_word;
use kg_model::{Family, Role};

use super::TestFile;
use super::reach::{Distance, Ground};
use super::runners::Runners;
use crate::Context;
use crate::dependencies::{Dependencies, File};

/// The files that surely reach the change, and whose examples have the name of a symbol that does.
pub(super) fn select(
    context: &Context,
    map: &Dependencies,
    distances: &[Option<Distance>],
) -> Vec<TestFile> {
    let sure = |at: usize| distances[at].filter(|it| it.ground <= Ground::Edges);
    let names: HashSet<_> = (0..map.nodes.len())
        .filter(|&at| sure(at).is_some())
        .map(|at| &*map.nodes[at].name)
        .collect();
    let mut runners = Runners::new(context, map);
    let may_have_some = |file: &&File| {
        file.role == Role::Src && matches!(file.family, Family::Rust | Family::Python)
    };
    let tests = map.files.iter().filter(may_have_some).filter_map(|file| {
        let Distance { depth, .. } = file.nodes.clone().filter_map(sure).min()?;
        let module = &map.nodes[file.nodes.start];
        let mut test = TestFile {
            id: Arc::clone(&module.id),
            name: "doctest".into(),
            file: file.path.clone(),
            line: 0,
            ground: Ground::Name,
            depth: depth + 1,
            reached: 1,
            family: file.family,
            is_doctest: true,
        };
        runners.invocation(&test)?;
        let source = context.source(&file.path).ok()?;
        let has_name =
            |(_, code): &(u32, &str)| code.split(|it| !is_in_word(it)).any(|it| names.contains(it));
        test.line = examples(file.family, &source).find(has_name)?.0;
        Some(test)
    });
    tests.collect()
}

/// The lines of code, with their numbers.
fn examples(family: Family, source: &str) -> impl Iterator<Item = (u32, &str)> {
    // Of the block that is open, whether rustdoc runs it.
    let mut open = None;
    (1..).zip(source.lines().map(str::trim)).filter_map(move |(number, line)| {
        if family == Family::Python {
            return Some((number, line.strip_prefix(">>> ")?));
        }
        let text = line.strip_prefix("///").or(line.strip_prefix("//!"))?.trim();
        let Some(kind) = text.strip_prefix("```") else {
            return (open == Some(true)).then_some((number, text));
        };
        let is_run =
            kind.split(',').all(|it| ["", "rust", "should_panic", "no_run"].contains(&it.trim()));
        open = open.is_none().then_some(is_run);
        None
    })
}
