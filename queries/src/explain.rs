//! `--explain`: the Cypher behind an answer.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::listing::counted;
use crate::reply::{Picture, markdown};
use crate::shipped::{self, ShippedQuery};
use crate::{Answer, Fields, Outcome};

/// A longer list of parameter values is cut, so that it leaves the budget to the answer.
const MAX_VALUES_SHOWN: usize = 8;
/// These only find what a target names, or whether another query is needed.
const LOOKUPS: &[ShippedQuery] = &[
    shipped::MEMBERS,
    shipped::NAMES,
    shipped::OVERRIDERS,
    shipped::REFERENCE_KINDS,
    shipped::SYMBOLS_IN,
    shipped::SYMBOL,
    shipped::SYMBOLS_NAMED,
];

#[derive(Clone, Copy, Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Explain {
    /// Also print the Cypher that ran
    #[arg(long)]
    #[serde(default)]
    pub explain: bool,
}

/// The shipped queries that one question ran, in order.
#[derive(Debug, Default)]
pub(crate) struct Trace(Vec<Ran>);

#[derive(Debug, Serialize, JsonSchema)]
struct Ran {
    name: &'static str,
    text: &'static str,
    /// Of its first run.
    parameters: Map<String, Value>,
    parameters_cut: bool,
    runs: usize,
}

pub(crate) struct Explained<'a> {
    pub answer: &'a dyn Answer,
    pub trace: Trace,
}

impl Trace {
    pub fn note(&mut self, query: ShippedQuery, parameters: &Map<String, Value>) {
        if let Some(earlier) = self.0.iter_mut().find(|ran| ran.name == query.name) {
            earlier.runs += 1;
        } else if !LOOKUPS.iter().any(|lookup| lookup.name == query.name) {
            let (mut parameters, mut parameters_cut) = (parameters.clone(), false);
            for list in parameters.values_mut().filter_map(Value::as_array_mut) {
                parameters_cut |= list.len() > MAX_VALUES_SHOWN;
                list.truncate(MAX_VALUES_SHOWN);
            }
            self.0.push(Ran {
                name: query.name,
                text: query.text,
                parameters,
                parameters_cut,
                runs: 1,
            });
        }
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for ran in &self.0 {
            let values: String =
                ran.parameters.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            let with = if values.is_empty() { "" } else { ", first with" };
            let cut = if ran.parameters_cut { " (cut)" } else { "" };
            text += &format!(
                "{}.cypher ran {}{with}{values}{cut}\n",
                ran.name,
                counted(ran.runs, "time")
            );
            text.extend(ran.text.lines().map(|line| format!("  {line}\n")));
        }
        text
    }
}

impl Answer for Explained<'_> {
    fn entries(&self) -> usize {
        self.answer.entries()
    }

    fn total(&self) -> usize {
        self.answer.total()
    }

    fn outcome(&self) -> Outcome {
        self.answer.outcome()
    }

    fn text(&self, page: Range<usize>) -> String {
        self.answer.text(page) + &self.trace.text()
    }

    fn markdown(&self, page: Range<usize>) -> String {
        format!("{}\n{}", self.answer.markdown(page), markdown::block("text", &self.trace.text()))
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        self.answer.picture(page)
    }

    fn json(&self, page: Range<usize>) -> Fields {
        self.answer.json(page).with("cypher", &self.trace.0)
    }
}
