//! The kinds of file that kg searches for names and does not parse.

use std::collections::BTreeMap;

use kg_model::RepoPath;
use kg_reply::listing::some_of;
use schemars::JsonSchema;
use serde::Serialize;

const MAX_KINDS_NAMED: usize = 10;

/// The commonest first.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Unparsed(Vec<UnparsedKind>);

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct UnparsedKind {
    /// An extension with its dot, or the name of a file that has none.
    kind: String,
    files: usize,
}

impl Unparsed {
    pub fn among<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        for path in paths {
            let kind = path.extension().map_or(path.file_name().to_owned(), |it| format!(".{it}"));
            *counts.entry(kind).or_default() += 1;
        }
        let mut kinds =
            Vec::from_iter(counts.into_iter().map(|(kind, files)| UnparsedKind { kind, files }));
        kinds.sort_by_key(|it| std::cmp::Reverse(it.files));
        Self(kinds)
    }

    /// One line, or none.
    pub fn text(&self) -> String {
        let kinds = Vec::from_iter(self.0.iter().map(|it| format!("{} {}", it.files, it.kind)));
        match kinds.is_empty() {
            true => String::new(),
            false => format!(
                "not parsed, only searched for names: {}\n",
                some_of(&kinds, MAX_KINDS_NAMED)
            ),
        }
    }
}
