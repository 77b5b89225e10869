//! `status`: what the index holds, and what it leaves out.

mod build;
mod rungs;
mod unparsed;

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use kg_model::{CallCounts, Language, RepoPath};
use kg_project::{CoverageSummary, Head, Summary};
use kg_reply::listing::{aligned, counted, percent};
use kg_reply::{Answer, Bounds, Error, Format, Outcome, Typed, on_page, record};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::build::Stopped;
pub(crate) use self::unparsed::Unparsed;
use crate::{Context, Question};

const SHORT_COMMIT_CHARS: usize = 10;

/// Show what the index holds and whether it is current
///
/// Counts files, symbols and edges, says which rung vouches for the edges, gives the resolved share of
/// calls, and lists the files that were skipped, only partly parsed or not valid UTF-8, with reasons.
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub struct StatusRequest {
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
    /// Whether the text has the phases of a build.
    #[arg(skip)]
    #[serde(skip)]
    pub timings: bool,
}

/// Its entries are the skipped files, the partly parsed ones, the problems with manifests, and the
/// files that were not valid text.
#[derive(Debug)]
pub struct Status {
    root: PathBuf,
    index_folder: PathBuf,
    evidence_file: Option<PathBuf>,
    bytes: u64,
    changed: usize,
    summary: Summary,
    detail: Detail,
}

/// How much the text says. JSON always has everything.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Detail {
    OneLine,
    Usual,
    WithPhases,
}

/// A server's status before it has a graph.
pub struct FirstIndex {
    pub root: PathBuf,
    pub progress: String,
}

impl Question for StatusRequest {
    type Answer = Status;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Status, Error> {
        Status::of(context, if self.timings { Detail::WithPhases } else { Detail::Usual })
    }
}

impl Context {
    /// The status, with a text of one line.
    pub fn show_freshness(&self, format: Format) -> Result<String, Error> {
        self.show(&Status::of(self, Detail::OneLine)?, format)
    }
}

impl Status {
    fn of(context: &Context, detail: Detail) -> Result<Self, Error> {
        Ok(Self {
            root: context.root().to_owned(),
            index_folder: context.index_folder().to_owned(),
            evidence_file: Some(context.project().evidence_file()).filter(|file| file.exists()),
            bytes: context.snapshot()?.bytes(),
            changed: context.changed().len(),
            summary: context.summary().clone(),
            detail,
        })
    }

    fn overview(&self) -> String {
        let summary = &self.summary;
        let head = summary.head.as_ref().map(describe_head).unwrap_or_default();
        let edges = summary.edges.iter().filter(|(_, count)| **count > 0);
        let edges: Vec<_> = edges.map(|(label, count)| format!("{label} {count}")).collect();
        let languages = summary.languages.iter().map(|(name, it)| {
            let resolved = share(it.calls).map(|share| format!("{share} of calls resolved"));
            let (files, symbols) = (counted(it.files, "file"), counted(it.symbols, "symbol"));
            vec![
                name.clone(),
                files,
                counted(it.lines, "line"),
                symbols,
                resolved.unwrap_or_default(),
            ]
        });
        let (files, symbols) =
            (counted(summary.files(), "file"), counted(summary.symbols(), "symbol"));
        let mut text = format!("{}{head}\n{}\n", self.root.display(), self.freshness());
        text += &format!("{files}, {symbols}, {}\n", counted(self.edges(), "edge"));
        text.extend(aligned(&languages.collect::<Vec<_>>()).iter().map(|row| format!("  {row}\n")));
        text += &Unparsed::among(&summary.unparsed).text();
        if !edges.is_empty() {
            text += &format!("edges: {}\n", edges.join(", "));
        }
        let calls @ CallCounts { internal, external, unresolved } = summary.calls();
        if let Some(share) = share(calls) {
            text += &format!(
                "calls: {share} of {} resolved: {internal} in the project, {external} external, \
                 {unresolved} unresolved\n",
                calls.total()
            );
        }
        text += &rungs::text(summary);
        if let Some(CoverageSummary { tests, functions, ran, edited }) = summary.coverage {
            let (tests, functions) = (counted(tests, "test"), counted(functions, "function"));
            text += &format!(
                "coverage: {ran} of {functions} outside tests ran, {edited} edited since; {tests} named\n"
            );
        }
        text.extend(
            self.evidence_file.iter().map(|file| format!("evidence: {}\n", file.display())),
        );
        if self.detail == Detail::WithPhases && summary.rebuilt {
            text += &build::table(summary);
        }
        let megabytes = self.bytes as f64 / 1e6;
        text + &format!("index: {} ({megabytes:.1} MB)\n", self.index_folder.display())
    }

    fn freshness(&self) -> String {
        let summary = &self.summary;
        if summary.rebuilt {
            return build::line(summary);
        }
        let state = if self.changed == 0 { "up to date" } else { "indexing" };
        format!(
            "{state}; last indexed {} ago",
            age(summary.indexed_at.elapsed().unwrap_or_default())
        )
    }

    fn invalid_on(&self, page: &Range<usize>) -> &[RepoPath] {
        let invalid = &self.summary.invalid_text;
        on_page(invalid, self.entries() - invalid.len(), page)
    }

    fn edges(&self) -> u64 {
        self.summary.edges.values().sum()
    }

    fn result(&self) -> impl Typed {
        let summary = &self.summary;
        let languages = summary.languages.iter().map(|(name, it)| {
            record! {
               language: name, files: it.files, lines: it.lines, symbols: it.symbols,
               calls: it.calls, resolved_share: it.calls.resolved_share(),
               edges_by_rung: rungs::edges([it].into_iter()), carried: it.carried,
            }
        });
        record! {
           root: self.root.display().to_string(),
           state: if self.changed == 0 { "current" } else { "indexing" },
           head: summary.head.as_ref().map(|it| record! { branch: &it.branch, commit: &it.commit }),
           indexed_at: summary.indexed_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
           build: summary.rebuilt.then(|| build::json(summary)),
           files: summary.files(),
           symbols: summary.symbols(),
           edges: self.edges(),
           edges_by_label: &summary.edges,
           edges_by_rung: rungs::edges(summary.languages.values()),
           agreement: rungs::agreement(summary),
           coverage: summary.coverage.map(|it| record! {
               tests: it.tests, functions: it.functions, ran: it.ran, edited: it.edited,
           }),
           calls: summary.calls(),
           resolved_share: summary.calls().resolved_share(),
           languages: languages.collect::<Vec<_>>(),
           unparsed: Unparsed::among(&summary.unparsed),
           index_folder: self.index_folder.display().to_string(),
           index_bytes: self.bytes,
           evidence_file: self.evidence_file.as_ref().map(|file| file.display().to_string()),
        }
    }
}

impl Answer for Status {
    fn entries(&self) -> usize {
        let Summary { skipped, partly_parsed, warnings, invalid_text, .. } = &self.summary;
        skipped.len() + partly_parsed.len() + warnings.len() + invalid_text.len()
    }

    fn total(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        let mut names: Vec<_> = kg_languages::all().map(Language::name).collect();
        names.sort_unstable();
        names.dedup();
        Outcome::done().noting((self.summary.files() == 0).then(|| {
            format!("no source was found; kg reads {}, and honours ignore files", names.join(", "))
        }))
    }

    fn text(&self, page: Range<usize>) -> String {
        if self.detail == Detail::OneLine {
            return self.freshness() + "\n";
        }
        let Summary { skipped, partly_parsed, warnings, .. } = &self.summary;
        let list = |title: &str, total: usize, rows: Vec<Vec<String>>| {
            let rows: String = aligned(&rows).iter().map(|row| format!("  {row}\n")).collect();
            if total == 0 { rows } else { format!("{title}: {total}\n{rows}") }
        };
        let skips = on_page(skipped, 0, &page).iter();
        let skips = skips.map(|it| vec![it.path.clone(), it.reason.to_string(), it.detail.clone()]);
        let partly = on_page(partly_parsed, skipped.len(), &page).iter();
        let partly = partly.map(|it| {
            vec![format!("{}:{}", it.path, it.problem.line), it.problem.kind.to_string()]
        });
        let manifests = on_page(warnings, skipped.len() + partly_parsed.len(), &page).iter();
        self.overview()
            + &list("skipped", skipped.len(), skips.collect())
            + &list("partly parsed", partly_parsed.len(), partly.collect())
            + &list(
                "manifest problems",
                warnings.len(),
                manifests.map(|it| vec![it.clone()]).collect(),
            )
            + &list(
                "not valid UTF-8, and read with the invalid bytes replaced",
                self.summary.invalid_text.len(),
                self.invalid_on(&page).iter().map(|it| vec![it.to_string()]).collect(),
            )
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let Summary { skipped, partly_parsed, warnings, .. } = &self.summary;
        let skips = on_page(skipped, 0, &page).iter();
        let skips =
            skips.map(|it| record! { file: &it.path, reason: it.reason, detail: &it.detail });
        let partly = on_page(partly_parsed, skipped.len(), &page).iter();
        let partly = partly
            .map(|it| record! { file: &it.path, line: it.problem.line, reason: it.problem.kind });
        record! {
            results: vec![self.result()],
            skipped: skips.collect::<Vec<_>>(),
            skipped_total: skipped.len(),
            partly_parsed: partly.collect::<Vec<_>>(),
            partly_parsed_total: partly_parsed.len(),
            manifest_problems: on_page(warnings, skipped.len() + partly_parsed.len(), &page),
            manifest_problems_total: warnings.len(),
            invalid_text: self.invalid_on(&page),
            invalid_text_total: self.summary.invalid_text.len(),
        }
    }
}

impl Answer for FirstIndex {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        Outcome::done_except(["there is no graph yet".to_owned()])
    }

    fn text(&self, _: Range<usize>) -> String {
        format!("{}\nindexing for the first time: {}\n", self.root.display(), self.progress)
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        let root = self.root.display().to_string();
        record! {
            results: vec![record! { root: root, state: "indexing", progress: &self.progress }],
        }
    }
}

fn describe_head(head: &Head) -> String {
    let commit = head.commit.as_ref().map(|id| id.chars().take(SHORT_COMMIT_CHARS).collect());
    let parts: Vec<String> = head.branch.iter().cloned().chain(commit).collect();
    if parts.is_empty() { String::new() } else { format!("  ({})", parts.join(" ")) }
}

fn share(calls: CallCounts) -> Option<String> {
    calls.resolved_share().map(percent)
}

fn age(age: Duration) -> String {
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| age.as_secs() >= *length).unwrap_or((1, "second"));
    counted(age.as_secs() / length, unit)
}
