//! An answer that is one list, best first, shown as a table.

use std::collections::HashMap;
use std::ops::Range;

use kg_model::{RepoPath, Role};
use kg_reply::listing::aligned;
use kg_reply::{Answer, Bounds, Coverage, Error, Found, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::scope::{PathFilter, Paths};

/// The tail of a ranking says little, so without any bound only its head is shown.
const DEFAULT_LIMIT: usize = 20;

/// One line of a ranking.
pub(crate) trait Ranked: Typed {
    const COLUMNS: &[&str];

    /// One for each column.
    fn cells(&self) -> Vec<String>;

    /// `None` where the rows are no graph.
    fn picture(_rows: &[Self]) -> Option<Picture>
    where
        Self: Sized,
    {
        None
    }
}

pub struct Ranking<T, More = ()> {
    /// The lines above the table.
    pub heading: String,
    pub rows: Vec<T>,
    pub coverage: Coverage,
    /// A record with further fields for the JSON envelope.
    pub more: More,
}

/// The symbol or the file that a line is about.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Item {
    pub id: String,
    pub name: String,
    pub kind: String,
    pub file: RepoPath,
    pub line: u32,
    #[serde(default, skip_serializing)]
    pub is_test: bool,
}

#[derive(Clone, Debug, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Selection {
    /// Include tests, generated and vendored code
    #[arg(long)]
    #[serde(default)]
    all_roles: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
}

/// What a ranking may hold.
pub(crate) struct Selected<'a> {
    context: &'a Context,
    pub all_roles: bool,
    pub paths: Paths,
}

impl Selection {
    pub fn compile<'a>(&self, context: &'a Context) -> Result<Selected<'a>, Error> {
        Ok(Selected { context, all_roles: self.all_roles, paths: self.paths.compile()? })
    }
}

impl Selected<'_> {
    pub fn admits_role_of(&self, file: &RepoPath) -> Result<bool, Error> {
        Ok(self.all_roles || self.context.file(file)?.is_some_and(|it| it.role == Role::Src))
    }

    /// Keeps the selected rows, at the lines where they are now, and warns of those left out for their role.
    pub fn keep<T>(
        &self,
        rows: &mut Vec<T>,
        item: impl Fn(&mut T) -> &mut Item,
    ) -> Result<Option<String>, Error> {
        self.context.note_work("ranked the rows, and applied the path and role filters");
        let (mut lines, mut left_out) = (HashMap::new(), 0);
        for mut row in std::mem::take(rows) {
            let item = item(&mut row);
            if !self.paths.admit(&item.file) {
                continue;
            }
            if !self.admits_role_of(&item.file)? || (item.is_test && !self.all_roles) {
                left_out += 1;
                continue;
            }
            let now =
                lines.entry(item.file.clone()).or_insert_with_key(|it| self.context.lines_now(it));
            item.line =
                now.as_ref().and_then(|it| it.get(&item.id)).map_or(item.line, |&line| line);
            rows.push(row);
        }
        let left_out = (left_out > 0).then(|| {
            let all = self.context.audience().switch("all_roles");
            format!("left out: {left_out} in test, example, generated or vendored code; see {all}")
        });
        Ok(self.paths.warning(self.context)?.or(left_out))
    }
}

impl Item {
    /// As in `Context.Next` and `context.go:198`.
    pub fn cells(&self) -> [String; 2] {
        match self.kind.as_str() {
            "file" => [self.file.to_string(), String::new()],
            _ => [self.name.clone(), format!("{}:{}", self.file, self.line)],
        }
    }
}

/// `bounds`, or the head of the ranking if it has none.
pub(crate) fn head_unless_bounded(bounds: Bounds) -> Bounds {
    let default = bounds.budget.is_none().then_some(DEFAULT_LIMIT);
    Bounds { limit: bounds.limit.or(default), ..bounds }
}

/// To three decimals, so that equal scores tie whatever order their parts were added in.
pub(crate) fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}

impl<T> Ranking<T> {
    pub fn new(heading: String, rows: Vec<T>, warnings: impl IntoIterator<Item = String>) -> Self {
        Self { heading, rows, coverage: Coverage::default().notes(warnings), more: () }
    }

    pub fn with<More>(self, more: More) -> Ranking<T, More> {
        Ranking { heading: self.heading, rows: self.rows, coverage: self.coverage, more }
    }
}

impl<T: Ranked, More: Typed> Answer for Ranking<T, More> {
    fn entries(&self) -> usize {
        self.rows.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.rows.is_empty()).within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut table: Vec<_> = self.rows[page].iter().map(Ranked::cells).collect();
        if !table.is_empty() {
            table.insert(0, T::COLUMNS.iter().map(|&name| name.to_owned()).collect());
        }
        let none = self.rows.is_empty().then(|| "none".to_owned());
        let lines = std::iter::once(self.heading.clone()).chain(aligned(&table)).chain(none);
        lines.map(|line| line + "\n").collect()
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        T::picture(&self.rows[page])
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            results: &self.rows[page],
            #[serde(flatten)] more: &self.more,
        }
    }
}
