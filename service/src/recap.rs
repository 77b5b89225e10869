//! What a client has read, searched and changed, for an agent that has lost its context.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use kg_queries::{Context, Question};
use kg_reply::listing::clipped;
use kg_reply::{Answer, Bounds, Coverage, Error, Found, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::BackgroundIndex;

const DEFAULT_BUDGET: usize = 600;
const MAX_NOTES: usize = 500;
const MAX_NOTE_CHARS: usize = 100;
/// The arguments that say what a call was about.
const SUBJECTS: [&str; 8] = ["task", "query", "paths", "targets", "target", "to", "why", "diff"];

/// The calls of one client. It lives in memory only.
#[derive(Debug)]
pub struct Journal {
    started: SystemTime,
    /// Newest first, each with the root that it was about.
    notes: Mutex<VecDeque<(Option<PathBuf>, Note)>>,
}

/// List what you have read and searched, and which files changed, newest first
///
/// It is short enough to restore your bearings after your context was compacted.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecapRequest {
    #[serde(flatten)]
    bounds: Bounds,
    #[serde(skip)]
    notes: Vec<Note>,
    #[serde(skip)]
    since: Option<SystemTime>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
struct Note {
    action: Action,
    subject: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Changed,
    Read,
    Searched,
    Asked,
}

const ACTIONS: [(Action, &str); 4] = [
    (Action::Changed, "changed"),
    (Action::Read, "read"),
    (Action::Searched, "searched"),
    (Action::Asked, "asked"),
];

#[derive(Debug)]
pub struct Recap(Vec<Note>);

impl Default for Journal {
    fn default() -> Self {
        Self { started: SystemTime::now(), notes: Mutex::default() }
    }
}

impl Journal {
    pub fn note(&self, index: &BackgroundIndex, tool: &str, arguments: &Map<String, Value>) {
        let given = SUBJECTS.iter().filter_map(|name| arguments.get(*name));
        let given =
            given.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        let mut subjects: Vec<_> = given.filter_map(Value::as_str).map(str::to_owned).collect();
        let action = match tool {
            "read" | "outline" => Action::Read,
            "search" | "explore" => Action::Searched,
            _ => {
                let what = arguments.get("relation").and_then(Value::as_str).unwrap_or(tool);
                subjects = vec![format!("{what} {}", subjects.join(" "))];
                Action::Asked
            }
        };
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        for subject in subjects {
            let subject =
                clipped(&Vec::from_iter(subject.split_whitespace()).join(" "), MAX_NOTE_CHARS);
            let note = (index.named_root(), Note { action, subject });
            notes.retain(|earlier| *earlier != note);
            notes.push_front(note);
        }
        notes.truncate(MAX_NOTES);
    }

    /// Gives `request` what it needs to know of this client.
    pub fn fill(&self, index: &BackgroundIndex, request: RecapRequest) -> RecapRequest {
        let (notes, root) =
            (self.notes.lock().unwrap_or_else(PoisonError::into_inner), index.named_root());
        let notes = notes.iter().filter(|it| it.0 == root).map(|it| it.1.clone()).collect();
        RecapRequest { notes, since: Some(self.started), ..request }
    }
}

impl Question for RecapRequest {
    type Answer = Recap;

    fn bounds(&self) -> Bounds {
        Bounds { budget: self.bounds.budget.or(Some(DEFAULT_BUDGET)), ..self.bounds }
    }

    fn answer(&self, context: &Context) -> Result<Recap, Error> {
        let files = context.project().list_files()?.into_iter();
        let dated = files.filter_map(|it| {
            Some((it.on_disk(context.root()).symlink_metadata().ok()?.modified().ok()?, it))
        });
        let mut changed: Vec<_> = dated.filter(|(time, _)| Some(*time) >= self.since).collect();
        changed.sort_by(|a, b| b.cmp(a));
        let changed = changed
            .iter()
            .map(|(_, file)| Note { action: Action::Changed, subject: file.to_string() });
        // Interleave the kinds of action, so that a truncated reply has the newest of each.
        let mut seen = [0; ACTIONS.len()];
        let ranked = changed.chain(self.notes.iter().cloned()).map(|note| {
            seen[note.action as usize] += 1;
            (seen[note.action as usize], note)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(Recap(ranked.into_iter().map(|(_, note)| note).collect()))
    }
}

impl Answer for Recap {
    fn entries(&self) -> usize {
        self.0.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.0.is_empty()).within(Coverage::default())
    }

    fn text(&self, page: Range<usize>) -> String {
        let line = |(action, title)| {
            let notes = self.0[page.clone()].iter().filter(|note| note.action == action);
            let subjects: Vec<_> = notes.map(|note| note.subject.as_str()).collect();
            (!subjects.is_empty()).then(|| format!("{title}: {}\n", subjects.join("; ")))
        };
        let heading =
            if self.0.is_empty() { "nothing was read, searched or changed yet\n" } else { "" };
        heading.to_owned() + &ACTIONS.into_iter().filter_map(line).collect::<String>()
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.0[page] }
    }
}
