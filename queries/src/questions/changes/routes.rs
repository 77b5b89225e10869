//! The routes that a diff adds, moves and removes, as text, Markdown and JSON.

use kg_reply::listing::{Row, by_file};
use kg_reply::markdown::code;
use schemars::JsonSchema;
use serde::Serialize;

use super::Caller;
use crate::diff::{DeclaredRoute, RouteChange, UntouchedUse};

#[derive(Serialize, JsonSchema)]
pub(super) struct RouteItem<'a> {
    #[serde(flatten)]
    latest: &'a DeclaredRoute,
    /// `added`, `removed` or `modified`.
    change: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<&'a DeclaredRoute>,
    /// The places that still ask for the old route.
    remaining_clients: Vec<Caller<'a>>,
    remaining_clients_total: usize,
}

/// How the routes of one page are shown.
pub(super) struct RouteList<'a> {
    pub changes: &'a [RouteChange],
    pub most_clients: usize,
    pub floor: f64,
}

impl<'a> RouteList<'a> {
    pub fn text(&self) -> String {
        let rows = self.changes.iter().map(|change| {
            let (cells, notes) = self.describe(change, str::to_owned);
            Row { file: &change.latest().file, line: change.latest().line, cells, notes }
        });
        by_file(rows)
    }

    pub fn markdown(&self) -> String {
        let mut text = String::from(if self.changes.is_empty() { "" } else { "\n#### Routes\n\n" });
        for change in self.changes {
            let (cells, notes) = self.describe(change, code);
            let place = code(&format!("{}:{}", change.latest().file, change.latest().line));
            text += &format!("- **{}** {} in {place}\n", cells[0], cells[1..].join(" "));
            text.extend(notes.iter().map(|note| format!("  - {note}\n")));
        }
        text
    }

    pub fn json(&self) -> Vec<RouteItem<'a>> {
        let item = |change: &'a RouteChange| RouteItem {
            latest: change.latest(),
            change: kind(change),
            old: change.old.as_ref().filter(|_| change.new.is_some()),
            remaining_clients: self
                .listed(change)
                .iter()
                .map(|it| Caller::of(it, self.floor))
                .collect(),
            remaining_clients_total: change.clients.len(),
        };
        self.changes.iter().map(item).collect()
    }

    fn listed(&self, change: &'a RouteChange) -> &'a [UntouchedUse] {
        &change.clients[..change.clients.len().min(self.most_clients)]
    }

    fn describe(
        &self,
        change: &'a RouteChange,
        quote: fn(&str) -> String,
    ) -> (Vec<String>, Vec<String>) {
        let mut cells = vec![format!("{} route", kind(change)), quote(&change.latest().title())];
        let old = change.old.as_ref().filter(|_| change.new.is_some());
        cells.extend(old.map(|old| format!("was {}", quote(&old.title()))));
        let note = |UntouchedUse { site, evidence, .. }: &UntouchedUse| {
            let lead = if evidence.confidence < self.floor {
                "possible client"
            } else {
                "remaining client"
            };
            let place = quote(&format!("{}:{}", site.file, site.line));
            format!("{lead}: {place} {}  {}", quote(&site.name), quote(&site.source))
        };
        let more = change.clients.len() - self.listed(change).len();
        let more = (more > 0).then(|| format!("and {more} more"));
        (cells, self.listed(change).iter().map(note).chain(more).collect())
    }
}

fn kind(change: &RouteChange) -> &'static str {
    match (&change.old, &change.new) {
        (None, _) => "added",
        (_, None) => "removed",
        _ => "modified",
    }
}
