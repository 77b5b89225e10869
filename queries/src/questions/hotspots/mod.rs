//! `hotspots`: the code that is both complex and often changed.

mod coverage;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::SystemTime;

use kg_reply::listing::{counted, some_of};
use kg_reply::{Bounds, Coverage, Error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::coverage::LinesRun;
use crate::context::history::{History, Span, State};
use crate::edges::confidence::ConfidenceFloor;
use crate::explain::Explain;
use crate::ranking::{Item, Ranked, Ranking, Selected, Selection, head_unless_bounded};
use crate::{Context, Question, shipped};

const SECONDS_PER_DAY: i64 = 24 * 60 * 60;
const MAX_AUTHORS_LISTED: usize = 3;
const MAX_FILES_IN_HEADING: usize = 3;

/// Rank code by complexity times git commits
///
/// The score is cyclomatic complexity times the number of git commits. A function's commits are
/// those that changed its lines, followed through renames and later edits. Each result has its
/// authors and reasons. Says when the history is missing or cut.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct HotspotsRequest {
    /// Days of history; 0 for all
    ///
    /// The default is the year up to HEAD.
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// What to rank
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    #[schemars(extend("default" = "symbol"))]
    by: Unit,
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    #[command(flatten)]
    #[serde(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Unit {
    #[default]
    Symbol,
    File,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hotspot {
    #[serde(flatten)]
    item: Item,
    score: u64,
    complexity: u64,
    commits: u64,
    /// The commits whose subject says that they fix something.
    fixes: u64,
    added: u64,
    deleted: u64,
    last_changed: String,
    /// One for each commit.
    #[serde(skip_serializing)]
    commit_authors: Vec<String>,
    /// The few with the most commits.
    #[serde(skip_deserializing)]
    authors: Vec<Author>,
    #[serde(skip_deserializing)]
    authors_total: usize,
    /// The callers of a function, or the files that use a file, outside tests.
    #[serde(skip_deserializing)]
    dependents: u64,
    /// What imported coverage says of it, if that measured it.
    #[serde(skip_deserializing)]
    coverage: Option<LinesRun>,
    #[serde(skip_deserializing)]
    reasons: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Author {
    name: String,
    commits: usize,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
struct Window {
    commits: u64,
    first: Option<String>,
    last: Option<String>,
}

/// What the JSON answer says besides the ranking.
#[derive(Serialize, JsonSchema)]
pub struct Background {
    history: HistoryRead,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_files: Option<Vec<TopFile>>,
}

#[derive(Serialize, JsonSchema)]
struct HistoryRead {
    state: State,
    #[serde(flatten)]
    window: Window,
    newly_read: usize,
}

#[derive(Serialize, JsonSchema)]
struct TopFile {
    file: kg_model::RepoPath,
    score: u64,
}

#[derive(Debug, Deserialize)]
struct Dependents {
    id: String,
    dependents: u64,
}

impl Question for HotspotsRequest {
    type Answer = Ranking<Hotspot, Background>;

    fn bounds(&self) -> Bounds {
        head_unless_bounded(self.bounds)
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        let (floor, selected) = (self.floor.checked()?, self.selection.compile(context)?);
        let history = context.history(self.span())?;
        let window: Option<Window> =
            history.rows(shipped::COMMITS_SINCE, json!({"since": history.since}))?.pop();
        let window = window.unwrap_or_default();
        let (mut rows, left_out) = rank(&history, self.by, &selected)?;
        let query = match self.by {
            Unit::Symbol => shipped::CALLER_COUNTS,
            Unit::File => shipped::FILE_USER_COUNTS,
        };
        let counts: Vec<Dependents> = history.rows(query, json!({"min_confidence": floor}))?;
        let counts: HashMap<_, _> = counts.into_iter().map(|it| (it.id, it.dependents)).collect();
        let lines_run = coverage::by_unit(context, self.by)?;
        for row in &mut rows {
            row.coverage = lines_run.get(&row.item.id).copied();
            row.describe(counts.get(&row.item.id).copied().unwrap_or(0), self.by);
        }

        if self.by == Unit::File {
            name_partners(&history, &mut rows)?;
        }

        let mut heading = format!("hotspots by complexity × commits, {}", window.describe());
        let mut top_files = Vec::new();
        if self.by == Unit::Symbol {
            let files = rank(&history, Unit::File, &selected)?.0;
            let named = files.iter().map(|it| format!("{} ({})", it.item.file, it.score));
            let named: Vec<_> = named.collect();
            if !named.is_empty() {
                let all = context.audience().option("by", "file");
                heading +=
                    &format!("\nfiles: {}; see {all}", some_of(&named, MAX_FILES_IN_HEADING));
            }
            let top = files.iter().take(MAX_FILES_IN_HEADING);
            top_files.extend(top.map(|it| TopFile { file: it.item.file.clone(), score: it.score }));
        }

        let add =
            if history.state == State::Complete { Coverage::notes } else { Coverage::failures };
        let mut coverage = add(Coverage::default(), history.caveats.clone());
        if window.commits == 0 && history.state == State::Complete && self.days != Some(0) {
            let all = context.audience().option("days", 0);
            coverage =
                coverage.notes([format!("no commit is that recent; count them all with {all}")]);
        }
        let coverage = (coverage.and(context.looked_through(|path| selected.paths.admit(path))))
            .and(context.looked_in(rows.iter().map(|it| &it.item.file).collect()))
            .notes(left_out);
        let (state, newly_read) = (history.state, history.commits_read);
        let history = HistoryRead { state, window, newly_read };
        let more =
            Background { history, top_files: (self.by == Unit::Symbol).then_some(top_files) };
        Ok(Ranking { coverage, ..Ranking::new(heading, rows, []) }.with(more))
    }
}

impl HotspotsRequest {
    fn span(&self) -> Span {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        match self.days {
            None => Span::Recent,
            Some(0) => Span::All,
            Some(days) => Span::Since(now - i64::from(days) * SECONDS_PER_DAY),
        }
    }
}

/// With a warning about what was left out for its role.
fn rank(
    history: &History,
    unit: Unit,
    selected: &Selected,
) -> Result<(Vec<Hotspot>, Option<String>), Error> {
    let since = history.since;
    let mut rows: Vec<Hotspot> = match unit {
        Unit::Symbol => history.rows(shipped::HOTSPOT_SYMBOLS, json!({"since": since}))?,
        Unit::File => history
            .rows(shipped::HOTSPOT_FILES, json!({"since": since, "tests": selected.all_roles}))?,
    };
    let left_out = selected.keep(&mut rows, |row| &mut row.item)?;
    Ok((rows, left_out))
}

/// Adds to each file's reasons the one that it changes with most.
fn name_partners(history: &History, files: &mut [Hotspot]) -> Result<(), Error> {
    let mut partners = HashMap::new();
    for pair in history.co_changes(files.iter().map(|it| &it.item.file))? {
        partners.entry(pair.with).or_insert((pair.file, pair.commits));
    }
    for Hotspot { item, reasons, .. } in files {
        let partner = partners.get(&item.file);
        reasons.extend(partner.map(|(file, commits)| format!("{commits} commits with {file}")));
    }
    Ok(())
}

impl Window {
    fn describe(&self) -> String {
        match (&self.first, &self.last) {
            (Some(first), Some(last)) if self.commits > 0 => {
                format!("over {} from {first} to {last}", counted(self.commits, "commit"))
            }
            _ => "over no commits".to_owned(),
        }
    }
}

impl Hotspot {
    fn describe(&mut self, dependents: u64, unit: Unit) {
        self.commit_authors.sort();
        let runs = self.commit_authors.chunk_by(|a, b| a == b);
        self.authors =
            runs.map(|run| Author { name: run[0].clone(), commits: run.len() }).collect();
        self.authors.sort_by_key(|author| Reverse(author.commits));
        (self.authors_total, self.dependents) = (self.authors.len(), dependents);
        self.authors.truncate(MAX_AUTHORS_LISTED);

        let Self { fixes, added, deleted, last_changed, authors_total, .. } = self;
        let authors = self.authors.first().map(|Author { name, commits }| match authors_total {
            1 => format!("only by {name}"),
            all => format!("{all} authors, {commits} by {name}"),
        });
        let dependent = if unit == Unit::Symbol { "caller" } else { "dependent file" };
        let reasons = [
            self.coverage.map(LinesRun::describe),
            Some(format!("+{added} -{deleted} lines")),
            (*fixes > 0).then(|| counted(fixes, "fix commit")),
            authors,
            (dependents > 0).then(|| counted(dependents, dependent)),
            Some(format!("last {last_changed}")),
        ];
        self.reasons = reasons.into_iter().flatten().collect();
    }
}

impl Ranked for Hotspot {
    const COLUMNS: &[&str] = &["score", "complexity", "commits", "name", "", "why"];

    fn cells(&self) -> Vec<String> {
        let figures = [self.score, self.complexity, self.commits].map(|it| it.to_string());
        figures.into_iter().chain(self.item.cells()).chain([self.reasons.join("; ")]).collect()
    }
}
