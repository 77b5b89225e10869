//! The user's own Cypher.

mod description;
mod history_need;
mod render;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

pub use description::{EXAMPLES, Example, description};
pub use kg_graph::cypher::{FUNCTIONS, KEYWORDS, PROCEDURES, Token, TokenKind, tokens};
use kg_graph::{Limits, QueryError, QueryErrorKind, Rows};
pub use kg_graph::{Params, schema, worker};
use kg_reply::listing::counted;
use kg_reply::{
    Answer, Audience, Bounds, Envelope, Error, ErrorKind, Outcome, Picture, Typed, Verdict,
    estimate_tokens, longest_fit, record,
};
pub use render::Style;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::history_need::HistoryNeed;
use crate::context::history::State;
use crate::{Context, Index, Question};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(description = description())]
pub struct CypherRequest {
    /// One statement
    pub query: String,
    /// Values for $name
    #[serde(default)]
    pub params: Params,
    /// Seconds (30); 0 for never
    pub timeout: Option<f64>,
    #[serde(flatten)]
    pub bounds: Bounds,
    #[serde(skip)]
    pub style: Style,
    /// Where the statement starts in a script of several, for errors to name.
    #[serde(skip)]
    pub line: Option<usize>,
}

/// The rows that a reply can show, out of all that the statement gave.
#[derive(Debug)]
pub struct CypherAnswer {
    found: Rows,
    /// How many rows precede those in `found`.
    offset: usize,
    budget: Option<usize>,
    style: Style,
    warnings: Vec<String>,
    lacks_history: bool,
}

/// The file that keeps what was typed in the console for this checkout.
pub fn history_file(index: &Index) -> PathBuf {
    index.project().index_folder().join("console-history")
}

/// Refuses a file of statements that is named as a secret, since an error would quote it.
pub fn check_script_name(file: &std::path::Path) -> Result<(), Error> {
    let name = file.file_name().and_then(|name| kg_model::RepoPath::new(name.to_str()?));
    match name.filter(|name| name.extension() != Some("cypher") && kg_project::is_secret(name)) {
        Some(name) => Err(Error::new(ErrorKind::BadRequest, format!("{name} may hold secrets"))
            .with_advice("if it holds Cypher, give it the extension .cypher")),
        None => Ok(()),
    }
}

/// The JSON envelope around what a console command prints.
pub fn text_as_json(text: &str) -> String {
    let fields = kg_reply::fields_of(record! { results: [record! { text: text }] });
    Envelope::new(Verdict::Ok, fields, Vec::new()).render()
}

const SERVER_TIMEOUT: Duration = Duration::from_secs(30);
/// A row takes at least two bytes, and a token stands for fewer than four.
const MAX_ROWS_PER_TOKEN: usize = 2;
/// The rows themselves, the page that is made of them, and its text.
const COPIES_IN_REPLY: u64 = 3;

impl Question for CypherRequest {
    type Answer = CypherAnswer;

    const UNBOUNDED_ON_COMMAND_LINE: bool = true;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<CypherAnswer, Error> {
        let audience = context.audience();
        let budget = context.budget(self.bounds, Self::UNBOUNDED_ON_COMMAND_LINE);
        let window = self.bounds.window(usize::MAX);
        let affordable = budget.map_or(usize::MAX, |b| b.saturating_mul(MAX_ROWS_PER_TOKEN));
        let limits = Limits {
            timeout: self.time_limit(audience)?,
            offset: window.start,
            max_rows: Some(window.len().min(affordable)),
            cancel: Some(context.cancel().clone()),
        };
        let history = HistoryNeed::of(&self.query).map(|need| need.load(context));
        let history = history.transpose()?.flatten();
        let snapshot = history.as_ref().map_or(context.snapshot()?, |it| &it.snapshot);
        let found = worker::query(snapshot, &self.query, &self.params, &limits)
            .map_err(|error| self.to_error(error, audience))?;
        if audience == Audience::Server {
            let bytes = found.bytes().saturating_mul(COPIES_IN_REPLY);
            context.cancel().allowance().take(bytes).map_err(|it| self.to_error(it, audience))?;
        }
        let lacks_history = history.as_ref().is_some_and(|it| it.state != State::Complete);
        let mut warnings = history.map(|it| it.caveats).unwrap_or_default();
        let reads_graph = tokens(&self.query).any(|it| it.text.eq_ignore_ascii_case("MATCH"));
        context.note_invalid_where(|_| reads_graph);
        warnings.extend(context.invalid_text_warning());
        Ok(CypherAnswer {
            found,
            offset: window.start,
            budget,
            style: self.style,
            warnings,
            lacks_history,
        })
    }
}

impl CypherRequest {
    fn time_limit(&self, audience: Audience) -> Result<Option<Duration>, Error> {
        let Some(seconds) = self.timeout else {
            return Ok((audience == Audience::Server).then_some(SERVER_TIMEOUT));
        };
        let limit = Duration::try_from_secs_f64(seconds).map_err(|_| {
            Error::new(ErrorKind::BadRequest, format!("a time-out cannot be {seconds} seconds"))
                .with_advice("give a positive number, or 0 for none")
        })?;
        Ok(Some(limit).filter(|limit| !limit.is_zero()))
    }

    /// The engine's lines after the first point into the statement, so they stay together as advice.
    fn to_error(&self, error: QueryError, audience: Audience) -> Error {
        let mut lines = error.message.lines().map(str::to_owned);
        let place = self.line.map(|line| format!("in the statement at line {line}: "));
        let message = place.into_iter().chain(lines.next()).collect();
        let more_time = (error.kind == QueryErrorKind::TimedOut)
            .then(|| format!("or allow more time with {}", audience.option("timeout", "SECONDS")));
        let advice: Vec<_> = lines.chain(error.hint).chain(more_time).collect();
        QueryError { kind: error.kind, message, hint: Some(advice.join("\n")) }.into()
    }
}

impl CypherAnswer {
    /// The rows that the limit and the offset select.
    pub fn page(&self) -> Range<usize> {
        self.offset..self.offset + self.found.rows.len()
    }

    /// The rows within the bounds as CSV, and the warnings, for which CSV has no place.
    pub fn csv(&self) -> (String, Vec<String>) {
        let Rows { columns, rows, total } = &self.found;
        let first = |count| render::csv(columns, &rows[..count]);
        let count = self.budget.map_or(rows.len(), |budget| {
            longest_fit(rows.len(), |count| estimate_tokens(&first(count)) <= budget)
        });
        let mut warnings = self.warnings.clone();
        let next = self.offset.saturating_add(count);
        if next < *total {
            let option = Audience::CommandLine.option("offset", next);
            warnings.push(format!("shown: {count} of {total} rows; continue with {option}"));
        }
        (first(count), warnings)
    }

    fn rows(&self, page: Range<usize>) -> &[Vec<Value>] {
        let within = |row: usize| row.saturating_sub(self.offset).min(self.found.rows.len());
        &self.found.rows[within(page.start)..within(page.end)]
    }
}

impl Answer for CypherAnswer {
    fn entries(&self) -> usize {
        self.found.total
    }

    /// No rows is not `absent`: kg cannot tell what the statement was looking for.
    fn outcome(&self) -> Outcome {
        match self.lacks_history {
            true => Outcome::done_except(self.warnings.clone()),
            false => Outcome::done().noting(self.warnings.clone()),
        }
    }

    fn text(&self, page: Range<usize>) -> String {
        let table = render::text(&self.found.columns, self.rows(page), self.style);
        format!("{table}{}\n", counted(self.found.total, "row"))
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        let mut picture = Picture::default();
        let rows = self.rows(page);
        let drawn = rows.iter().flatten().filter(|value| render::draw(value, &mut picture)).count();
        (drawn > 0 || rows.is_empty()).then_some(picture)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let columns = &self.found.columns;
        let object =
            |row: &Vec<Value>| columns.iter().cloned().zip(row.clone()).collect::<Params>();
        record! { results: Vec::from_iter(self.rows(page).iter().map(object)), columns: columns }
    }
}
