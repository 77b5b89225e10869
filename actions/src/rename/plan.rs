//! What a rename changes, and what it cannot decide.

use std::collections::{BTreeMap, BTreeSet};

use kg_model::{FileIx, Place, Position, RepoPath};
use kg_project::PathPattern;
use kg_reply::Error;

use super::refusals::refusal;
use super::tree::Tree;

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub edits: BTreeMap<Place, Edit>,
    pub doubts: BTreeMap<Place, Doubt>,
    /// The lines on which the user or a compiler overrules the syntax rung.
    pub overruled: BTreeSet<(FileIx, u32)>,
    /// The comments and documents that keep the old name.
    pub mentions: Vec<Place>,
    pub moves: BTreeMap<FileIx, RepoPath>,
}

/// Replaces text that starts at its place.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub old: String,
    pub new: String,
    /// It may spell a key or a route's name that merely leads to the symbol, and that stays.
    pub is_tentative: bool,
}

#[derive(Debug)]
pub(super) struct Doubt {
    pub reason: String,
    /// What including it does. `None` for a place that only needs a look.
    pub edit: Option<Edit>,
}

/// The places that a flag names.
pub(super) struct Choice(Vec<(String, Selector)>);

enum Selector {
    All,
    Line(RepoPath, u32, Option<u32>),
    Files(PathPattern),
}

impl Edit {
    pub fn new(old: &str, new: impl Into<String>) -> Self {
        Self { old: old.to_owned(), new: new.into(), is_tentative: false }
    }
}

impl Plan {
    /// Takes out the doubts that a flag names. The more exact flag wins.
    pub fn decide(&mut self, tree: &Tree, include: &Choice, leave: &Choice) {
        for (place, doubt) in std::mem::take(&mut self.doubts) {
            let path = tree.path(place.file);
            match (include.exactness(path, place.position), leave.exactness(path, place.position)) {
                (None, None) => drop(self.doubts.insert(place, doubt)),
                (included, left) => {
                    self.edits.extend(doubt.edit.filter(|_| included > left).map(|it| (place, it)));
                    self.overruled.insert((place.file, place.position.line));
                }
            }
        }
    }

    /// The text of `file` after the edits. `text` may have other line ends than `\n`, and a byte order
    /// mark. `None` if it is not the text that they were made for.
    pub fn apply(&self, file: FileIx, text: &str) -> Option<String> {
        let start = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let ends = text
            .match_indices(['\n', '\r'])
            .filter(|(at, end)| *end == "\n" || !text[at + 1..].starts_with('\n'));
        let starts = Vec::from_iter([start].into_iter().chain(ends.map(|it| it.0 + 1)));
        let (mut edited, mut done) = (String::new(), 0);
        let own = self
            .edits
            .range(Place { file, position: Position::START }..)
            .take_while(|it| it.0.file == file);
        for (Place { position, .. }, Edit { old, new, .. }) in own {
            let line = *starts.get(position.line as usize - 1)?;
            let at = line + text[line..].char_indices().nth(position.col as usize - 1)?.0;
            text[at..].starts_with(old.as_str()).then_some(())?;
            edited.extend([text.get(done..at)?, new]);
            done = at + old.len();
        }
        Some(edited + &text[done..])
    }

    pub fn files(&self) -> BTreeSet<FileIx> {
        self.edits.keys().map(|it| it.file).collect()
    }
}

impl Choice {
    pub fn parse(typed: &[String]) -> Result<Self, Error> {
        let selector = |typed: &str| {
            let numbered = |text: &str| {
                text.rsplit_once(':')
                    .and_then(|(path, it)| Some((path.to_owned(), it.parse::<u32>().ok()?)))
            };
            Some(match numbered(typed) {
                _ if typed == "all" => Selector::All,
                Some((rest, last)) => match numbered(&rest) {
                    Some((path, line)) => Selector::Line(RepoPath::new(&path)?, line, Some(last)),
                    None => Selector::Line(RepoPath::new(&rest)?, last, None),
                },
                None => Selector::Files(typed.to_owned().try_into().ok()?),
            })
        };
        let advice = "give path:line, path:line:column, a pattern of files, or `all`";
        let each = typed.iter().map(|it| {
            Ok((
                it.clone(),
                selector(it).ok_or_else(|| refusal(format!("`{it}` is no place"), advice))?,
            ))
        });
        each.collect::<Result<_, Error>>().map(Self)
    }

    /// `None` if it does not name the place.
    pub fn exactness(&self, path: &RepoPath, at: Position) -> Option<u8> {
        self.0.iter().filter_map(|it| it.1.exactness(path, at)).max()
    }

    /// The lines that it names and that are none of `places`. They may have moved.
    pub fn astray<'p>(
        &self,
        places: impl Iterator<Item = (&'p RepoPath, Position)> + Clone,
    ) -> Vec<&str> {
        let lines = self.0.iter().filter(|it| matches!(it.1, Selector::Line(..)));
        lines
            .filter(|it| places.clone().all(|(path, at)| it.1.exactness(path, at).is_none()))
            .map(|it| it.0.as_str())
            .collect()
    }
}

impl Selector {
    fn exactness(&self, path: &RepoPath, at: Position) -> Option<u8> {
        match self {
            Self::All => Some(0),
            Self::Files(pattern) => pattern.matches(path).then_some(1),
            Self::Line(own, line, col) => {
                (own == path && *line == at.line && col.is_none_or(|it| it == at.col))
                    .then_some(2 + u8::from(col.is_some()))
            }
        }
    }
}
