//! `--explain`: how an answer came about, query by query and step by step.

use std::ops::Range;

use kg_reply::listing::counted;
use kg_reply::{Answer, Outcome, Picture, Shape, Typed, markdown, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::shipped::ShippedQuery;

/// Under a budget, a list of parameter values is cut, so that it leaves room for the answer.
const TOKENS_PER_VALUE_SHOWN: usize = 160;
const LEAST_VALUES_SHOWN: usize = 8;

#[derive(Clone, Copy, Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Explain {
    /// Also list the queries and steps behind the answer
    #[arg(long)]
    #[serde(default)]
    pub explain: bool,
}

/// What one question did.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Trace {
    /// Each query that the answer rests on, in the order of first use.
    cypher: Vec<Ran>,
    /// Those queries, and between them the work that kg did outside the database.
    steps: Vec<Activity>,
    /// The reply's budget. Without one, nothing is cut.
    #[serde(skip)]
    budget: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Ran {
    name: &'static str,
    text: &'static str,
    /// Of its first run.
    parameters: Map<String, Value>,
    parameters_cut: bool,
    /// 0 where all its rows came from the cache.
    runs: usize,
    /// Of all its runs together.
    rows: usize,
    /// How many more rows a server had kept from earlier questions.
    cached_rows: usize,
    /// The parameters of its other runs. They are given only with a budget of 0.
    later_parameters: Vec<Map<String, Value>>,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Activity {
    Cypher { name: &'static str },
    Rust { work: String },
}

pub(crate) struct Explained {
    answer: Box<dyn Answer>,
    trace: Trace,
}

/// The fields that `--explain` adds to any answer.
pub fn shape() -> Shape {
    Shape::of_record::<Trace>()
}

impl Trace {
    pub fn new(budget: Option<usize>) -> Self {
        Self { cypher: Vec::new(), steps: Vec::new(), budget }
    }

    pub fn note_run(&mut self, query: ShippedQuery, parameters: &Map<String, Value>, rows: usize) {
        let most = self.budget.map(|it| (it / TOKENS_PER_VALUE_SHOWN).max(LEAST_VALUES_SHOWN));
        let ran = self.entry(query);
        if ran.runs == 0 {
            ran.parameters = parameters.clone();
            for list in ran.parameters.values_mut().filter_map(Value::as_array_mut) {
                ran.parameters_cut |= most.is_some_and(|most| list.len() > most);
                list.truncate(most.unwrap_or(usize::MAX));
            }
        } else if most.is_none() {
            ran.later_parameters.push(parameters.clone());
        }
        (ran.runs, ran.rows) = (ran.runs + 1, ran.rows + rows);
    }

    pub fn note_cached(&mut self, query: ShippedQuery, rows: usize) {
        self.entry(query).cached_rows += rows;
    }

    pub fn note_work(&mut self, work: String) {
        let step = Activity::Rust { work };
        if !self.steps.contains(&step) {
            self.steps.push(step);
        }
    }

    fn entry(&mut self, ShippedQuery { name, text }: ShippedQuery) -> &mut Ran {
        let at = self.cypher.iter().position(|ran| ran.name == name).unwrap_or(self.cypher.len());
        if at == self.cypher.len() {
            self.steps.push(Activity::Cypher { name });
            self.cypher.push(Ran {
                name,
                text,
                parameters: Map::new(),
                parameters_cut: false,
                runs: 0,
                rows: 0,
                cached_rows: 0,
                later_parameters: Vec::new(),
            });
        }
        &mut self.cypher[at]
    }

    fn text(&self) -> String {
        let mut queries = self.cypher.iter();
        let steps = self.steps.iter().map(|step| match step {
            Activity::Cypher { .. } => queries.next().map(Ran::text).unwrap_or_default(),
            Activity::Rust { work } => format!("in Rust: {work}\n"),
        });
        "how this was answered:\n".to_owned() + &String::from_iter(steps)
    }
}

impl Ran {
    /// The indented lines can be pasted into the console.
    fn text(&self) -> String {
        let Self { name, runs, rows, cached_rows, .. } = *self;
        let cached = format!("{} from the cache", counted(cached_rows, "row"));
        let ran = format!("ran {} and gave {}", counted(runs, "time"), counted(rows, "row"));
        let mut text = match (runs, cached_rows) {
            (0, _) => format!("{name}.cypher did not run: {cached}"),
            (_, 0) => format!("{name}.cypher {ran}"),
            _ => format!("{name}.cypher {ran}, besides {cached}"),
        };
        if self.parameters_cut || runs > 1 + self.later_parameters.len() {
            text += "; a budget of 0 shows all its parameters";
        }
        text += "\n";
        text.extend(self.parameters.iter().map(|(name, it)| format!("  :param {name}={it}\n")));
        text.extend(format!("{};", self.text.trim_end()).lines().map(|it| format!("  {it}\n")));
        for parameters in &self.later_parameters {
            let values = parameters.iter().map(|(name, value)| format!(" {name}={value}"));
            text += &format!("  // again with{}\n", String::from_iter(values));
        }
        text
    }
}

impl Explained {
    pub fn if_traced(answer: impl Answer + 'static, trace: Option<Trace>) -> Box<dyn Answer> {
        match trace {
            Some(trace) => Box::new(Self { answer: Box::new(answer), trace }),
            None => Box::new(answer),
        }
    }
}

impl Answer for Explained {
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

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] answer: self.answer.json(page),
            #[serde(flatten)] trace: &self.trace,
        }
    }
}
