//! `go.mod` and `go.work`.

use std::collections::BTreeSet;

use kg_model::RepoPath;

use crate::go::layout::GoModule;
use crate::manifests::{ManifestReader, Manifests, follow};

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |path| NAMES.contains(&path.file_name()),
    is_list: |_| false,
    unlisted_names: &[],
    named_extensions: &[],
    read: |manifests, layout| {
        let modules = modules(manifests);
        layout.package_names.extend(modules.iter().map(|it| it.path.as_str().into()));
        layout.add(modules);
    },
};

const NAMES: &[&str] = &["go.mod", "go.work"];

fn modules(manifests: &mut Manifests) -> Vec<GoModule> {
    let mut modules = Vec::new();
    for path in manifests.named(&["go.mod"]) {
        let Some(text) = manifests.text(path) else { continue };
        let (folder, directives) = (path.folder(), directives(&text));
        let Some(name) = arguments(&directives, "module").find_map(|words| words.first()) else {
            manifests.warn(path, "has no `module` line");
            continue;
        };
        let replacements = replacements(&folder, &directives);
        let required = arguments(&directives, "require").filter_map(|words| words.first());
        let requirements = required.map(|&module| module.to_owned()).collect();
        modules.push(GoModule { folder, path: (*name).to_owned(), requirements, replacements });
    }
    for path in manifests.named(&["go.work"]) {
        let Some(text) = manifests.text(path) else { continue };
        let (folder, directives) = (path.folder(), directives(&text));
        let used: BTreeSet<_> = arguments(&directives, "use")
            .filter_map(|words| follow(&folder, words.first()?))
            .collect();
        let shared = replacements(&folder, &directives);
        for module in modules.iter_mut().filter(|module| used.contains(&module.folder)) {
            // A workspace's replacements override those of its modules.
            module.replacements.retain(|own| !shared.iter().any(|other| other.0 == own.0));
            module.replacements.extend(shared.iter().cloned());
        }
    }
    modules
}

fn replacements(folder: &RepoPath, directives: &[Vec<&str>]) -> Vec<(String, RepoPath)> {
    let local = arguments(directives, "replace").filter_map(|words| match words {
        [module, .., "=>", target] if target.starts_with('.') => {
            Some(((*module).to_owned(), follow(folder, target)?))
        }
        _ => None,
    });
    local.collect()
}

pub(super) fn arguments<'a>(
    directives: &'a [Vec<&'a str>],
    verb: &'a str,
) -> impl Iterator<Item = &'a [&'a str]> {
    directives.iter().filter_map(move |words| words.strip_prefix(&[verb]))
}

/// The words of each directive. A line in a block gets the block's verb.
pub(super) fn directives(text: &str) -> Vec<Vec<&str>> {
    let (mut directives, mut block) = (Vec::new(), None);
    for words in text.lines().map(words) {
        match words[..] {
            [] => {}
            [verb, "("] => block = Some(verb),
            [")"] => block = None,
            _ => directives.push(block.into_iter().chain(words).collect()),
        }
    }
    directives
}

fn words(line: &str) -> Vec<&str> {
    let mut rest = line.split("//").next().unwrap_or_default().trim();
    let mut words = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (word, tail) = match first {
            '"' | '`' => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
            '(' | ')' => rest.split_at(1),
            _ => {
                let end = rest.find(|c: char| c.is_whitespace() || matches!(c, '(' | ')'));
                rest.split_at(end.unwrap_or(rest.len()))
            }
        };
        words.push(word);
        rest = tail.trim_start();
    }
    words
}
