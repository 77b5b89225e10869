//! The lists as one answer, with what they rest on and what they could not see.

use std::collections::BTreeMap;
use std::ops::Range;

use kg_model::liveness::EntryReason;
use kg_reply::listing::{Row, by_file, counted};
use kg_reply::{Answer, Audience, Coverage, Error, Found, Outcome, Typed, on_page, record};
use serde::Deserialize;
use serde_json::json;

use super::lists::DeadSymbol;
use crate::{Context, shipped};

/// Without any of these, nothing says what the project is for.
const ROOT_REASONS: [EntryReason; 7] = [
    EntryReason::Main,
    EntryReason::Manifest,
    EntryReason::Configured,
    EntryReason::Convention,
    EntryReason::Framework,
    EntryReason::Decorator,
    EntryReason::PublicApi,
];
const NO_ROOTS: &str = "no entry point was found: no main, manifest entry, route or public API, so \
    live code may be listed; name the entry points under [dead_code.entry] in kg.toml";
const UNSEEN: &str = "kg does not see uses from other repositories, nor every name that is \
    computed at run time; check before deleting";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum List {
    Dead,
    UnusedExports,
    TestOnly,
    Possible,
}

pub(super) struct Report {
    /// The default list comes first.
    lists: Vec<(List, Vec<DeadSymbol>)>,
    floor: f64,
    entry_points: BTreeMap<EntryReason, u64>,
    audience: Audience,
    pub coverage: Coverage,
}

#[derive(Deserialize)]
struct EntryCount {
    reason: EntryReason,
    symbols: u64,
}

impl List {
    /// Its field in JSON, and the option that asks for it.
    fn name(self) -> &'static str {
        match self {
            Self::Dead => "results",
            Self::UnusedExports => "unused_exports",
            Self::TestOnly => "test_only",
            Self::Possible => "possible",
        }
    }
}

impl Report {
    pub fn new(
        context: &Context,
        mut lists: Vec<(List, Vec<DeadSymbol>)>,
        floor: f64,
        filter_warning: Option<String>,
    ) -> Result<Self, Error> {
        lists.iter_mut().for_each(|(_, symbols)| move_to_current_lines(context, symbols));
        let counts: Vec<EntryCount> = context.rows(shipped::ENTRY_COUNTS, json!({}))?;
        let entry_points = counts.into_iter().map(|it| (it.reason, it.symbols)).collect();
        let names = lists.iter().flat_map(|(_, symbols)| symbols).map(|symbol| {
            let family = context.language_of(&symbol.file).map(|language| language.family());
            (family, symbol.name.rsplit('.').next().unwrap_or_default())
        });
        let coverage =
            context.looked_for(names).needing_all().notes(context.summary().warnings.clone());
        let mut report = Self {
            lists,
            floor,
            entry_points,
            audience: context.audience(),
            coverage: Coverage::default(),
        };
        report.coverage = (coverage.notes(filter_warning))
            .notes((!report.has_roots()).then(|| NO_ROOTS.to_owned()))
            .notes((report.entries() > 0).then(|| UNSEEN.to_owned()));
        Ok(report)
    }

    /// The default list, and what a rule that forbids dead code could not see.
    pub fn into_default_list(mut self) -> (Vec<DeadSymbol>, Coverage) {
        let no_roots = (!self.has_roots()).then(|| NO_ROOTS.to_owned());
        (self.lists.swap_remove(0).1, self.coverage.failures(no_roots))
    }

    fn has_roots(&self) -> bool {
        ROOT_REASONS.iter().any(|reason| self.entry_points.contains_key(reason))
    }

    fn on_page(&self, page: Range<usize>) -> impl Iterator<Item = (List, usize, &[DeadSymbol])> {
        self.lists.iter().scan(0, move |before, (list, symbols)| {
            *before += symbols.len();
            Some((*list, symbols.len(), on_page(symbols, *before - symbols.len(), &page)))
        })
    }

    fn heading(&self, list: List, total: usize) -> String {
        match list {
            List::Dead => format!("no known use reaches {}\n", counted(total, "symbol")),
            List::UnusedExports => format!("unused exports, with what only they reach: {total}\n"),
            List::TestOnly => format!("only tests reach: {total}\n"),
            List::Possible => {
                format!(
                    "possible, kept only by edges with confidence under {}: {total}\n",
                    self.floor
                )
            }
        }
    }

    fn footer(&self) -> String {
        let sure = self.entry_points.iter().filter(|(reason, _)| reason.confidence() >= 1.0);
        let kinds: Vec<_> = sure.map(|(reason, count)| format!("{count} {reason}")).collect();
        let kinds = if kinds.is_empty() { "none".to_owned() } else { kinds.join(", ") };
        let mut text = format!("entry points: {kinds}\n");
        let others = [List::UnusedExports, List::TestOnly, List::Possible].into_iter();
        let options: Vec<_> = (others.filter(|&other| self.lists.iter().all(|it| it.0 != other)))
            .map(|list| match self.audience {
                Audience::CommandLine => format!("--{}", list.name().replace('_', "-")),
                Audience::Server => format!("{}=true", list.name()),
            })
            .collect();
        if !options.is_empty() {
            text += &format!("other lists: {}\n", options.join(", "));
        }
        text
    }
}

impl Answer for Report {
    fn entries(&self) -> usize {
        self.lists.iter().map(|(_, symbols)| symbols.len()).sum()
    }

    fn total(&self) -> usize {
        self.lists[0].1.len()
    }

    fn outcome(&self) -> Outcome {
        let found =
            if self.has_roots() { Found::sure_if(self.entries() > 0) } else { Found::Leads };
        found.within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text = String::new();
        for (list, total, symbols) in self.on_page(page) {
            text += &self.heading(list, total);
            text += &by_file(symbols.iter().map(|symbol| {
                let lines = counted(symbol.end_line.saturating_sub(symbol.start_line) + 1, "line");
                let cells = vec![symbol.name.clone(), symbol.kind.to_string(), lines];
                Row { file: &symbol.file, line: symbol.line, cells, notes: Vec::new() }
            }));
        }
        text + &self.footer()
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let list = |wanted| {
            let mut lists = self.on_page(page.clone());
            lists.find(|(list, ..)| *list == wanted).map(|(_, total, symbols)| (symbols, total))
        };
        record! {
            results: list(List::Dead).unwrap_or_default().0,
            #[serde(flatten)] exports: list(List::UnusedExports)
                .map(|it| record! { unused_exports: it.0, unused_exports_total: it.1 }),
            #[serde(flatten)] tested: list(List::TestOnly).map(|it| record! { test_only: it.0, test_only_total: it.1 }),
            #[serde(flatten)] doubtful: list(List::Possible).map(|it| record! { possible: it.0, possible_total: it.1 }),
            entry_points: &self.entry_points,
        }
    }
}

/// A server may answer from a snapshot that is behind its files.
fn move_to_current_lines(context: &Context, symbols: &mut [DeadSymbol]) {
    for in_file in symbols.chunk_by_mut(|a, b| a.file == b.file) {
        let Some(lines) = context.lines_now(&in_file[0].file) else { continue };
        for symbol in in_file {
            let (then, now) = (symbol.line, lines.get(&symbol.id).copied().unwrap_or(symbol.line));
            for line in [&mut symbol.line, &mut symbol.start_line, &mut symbol.end_line] {
                *line = (*line + now).saturating_sub(then);
            }
        }
    }
}
