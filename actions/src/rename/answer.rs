//! A rename's diff, or the places that keep it from being made.

use std::ops::Range;

use kg_model::RepoPath;
use kg_reply::listing::{Row, by_file, counted, some_of};
use kg_reply::{Answer, Coverage, Found, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::{Changed, Diff};

const MAX_PATHS_NAMED: usize = 5;

/// Its entries are the undecided places if there are any, and else the hunks of the diff.
#[derive(Default)]
pub struct Renamed {
    /// As in `Cart.total to sum`.
    pub(super) title: String,
    /// The ids of the declarations.
    pub(super) symbols: Vec<String>,
    pub(super) files: Vec<RepoPath>,
    pub(super) moves: Vec<(RepoPath, RepoPath)>,
    pub(super) replacements: usize,
    pub(super) undecided: Vec<Undecided>,
    pub(super) diff: Diff,
    pub(super) is_written: bool,
    pub(super) next_step: String,
    pub(super) coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Undecided {
    pub file: RepoPath,
    pub line: u32,
    pub col: u32,
    pub reason: String,
    pub source: String,
}

#[derive(Serialize, JsonSchema)]
struct Move<'a> {
    from: &'a RepoPath,
    to: &'a RepoPath,
}

impl Renamed {
    pub fn is_undecided(&self) -> bool {
        !self.undecided.is_empty()
    }
}

impl Answer for Renamed {
    fn entries(&self) -> usize {
        self.undecided.len() + self.diff.hunks()
    }

    fn total(&self) -> usize {
        self.files.len()
    }

    fn outcome(&self) -> Outcome {
        let found = if self.is_undecided() { Found::Leads } else { Found::Sure };
        found.within(self.coverage.clone())
    }

    fn is_verbatim(&self) -> bool {
        !self.is_written && !self.is_undecided()
    }

    fn text(&self, page: Range<usize>) -> String {
        let Self { title, next_step, .. } = self;
        if self.is_undecided() {
            let rows = self.undecided[page].iter().map(|it| Row {
                file: &it.file,
                line: it.line,
                cells: vec![format!("column {}", it.col), it.source.clone(), it.reason.clone()],
                notes: Vec::new(),
            });
            let places = counted(self.undecided.len(), "place");
            return format!(
                "cannot rename {title} yet: {places} may use it\n{}{next_step}\n",
                by_file(rows)
            );
        }
        let mut sizes = format!(
            "{} in {}",
            counted(self.replacements, "replacement"),
            counted(self.files.len(), "file")
        );
        sizes.extend(self.moves.iter().map(|(from, to)| format!(", and {from} becomes {to}")));
        if self.is_written {
            let names = Vec::from_iter(self.files.iter().map(RepoPath::as_str));
            return format!(
                "renamed {title}: {sizes}\nwrote {}\n",
                some_of(&names, MAX_PATHS_NAMED)
            );
        }
        let cut = (page.len() < self.entries()).then(|| {
            format!(
                "PARTIAL DIFF, with only {} of {}. ",
                page.len(),
                counted(self.entries(), "hunk")
            )
        });
        let diff: String = self.diff.page(page).map(|(_, diff)| diff).collect();
        format!("{}rename {title}: {sizes}; {next_step}\n{diff}", cut.unwrap_or_default())
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let (undecided, hunks) = if self.is_undecided() { (page, 0..0) } else { (0..0, page) };
        let results = match self.is_written {
            true => Vec::from_iter(self.files.iter().map(|it| Changed::new(it, None))),
            false => self.diff.page(hunks).map(|(it, diff)| Changed::new(it, Some(diff))).collect(),
        };
        record! {
            results: results,
            symbols: &self.symbols,
            replacements: self.replacements,
            moves: Vec::from_iter(self.moves.iter().map(|(from, to)| Move { from, to })),
            undecided: &self.undecided[undecided],
            undecided_total: self.undecided.len(),
            written: self.is_written,
        }
    }
}
