//! The new violations, for people, for code scanning and for GitHub's annotations.

use std::ops::Range;
use std::path::PathBuf;

use kg_model::{RepoPath, node_key};
use kg_reply::listing::counted;
use kg_reply::{Answer, Bounds, Coverage, Format, Found, Outcome, Typed, printable, record};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::baseline::Baseline;
use super::{RuleResult, Violation};
use crate::Context;
use crate::explain::{Explained, Trace};
use crate::scope::Paths;

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Debug, Default)]
pub struct Checked {
    /// Each rule's name and description.
    pub(super) rules: Vec<(String, String)>,
    pub(super) new: Vec<Violation>,
    pub(super) known: usize,
    pub(super) mended: usize,
    pub(super) written: Option<PathBuf>,
    pub(super) coverage: Coverage,
    /// The root, from the top of its git repository. GitHub takes paths from there.
    pub(super) folder: RepoPath,
    pub(super) trace: Option<Trace>,
    pub(super) bounds: Bounds,
}

impl Checked {
    pub(super) fn of(
        outcomes: Vec<RuleResult>,
        baseline: &Baseline,
        paths: &Paths,
        written: Option<PathBuf>,
    ) -> Self {
        let mut checked = Self { written, ..Self::default() };
        for outcome in outcomes {
            checked.mended += baseline.mended(&outcome);
            let wanted = outcome
                .violations
                .into_iter()
                .filter(|it| it.file.as_ref().is_none_or(|file| paths.admit(file)));
            let (known, mut new): (Vec<_>, Vec<_>) = wanted.partition(|it| baseline.knows(it));
            new.sort_by(|a, b| (&a.file, a.line, &a.subjects).cmp(&(&b.file, b.line, &b.subjects)));
            checked.known += known.len();
            checked.new.extend(new);
            checked.rules.push((outcome.rule, outcome.description));
            checked.coverage = checked.coverage.and(outcome.coverage.needing_all());
        }
        checked
    }

    pub fn has_violations(&self) -> bool {
        !self.new.is_empty()
    }

    /// Writing the baseline needs only what could be seen.
    pub fn could_look(&self) -> bool {
        self.coverage.is_whole() || self.written.is_some()
    }

    pub fn reply(mut self, context: &Context, format: Format) -> Result<String, kg_reply::Error> {
        let (trace, bounds) = (self.trace.take(), self.bounds);
        context.reply("check", &Explained::if_traced(self, trace), bounds, format)
    }

    /// SARIF 2.1.0, with every new violation whatever the bounds.
    pub fn sarif(&self) -> String {
        let rules = self.rules.iter().map(|(id, text)| {
            let text = json!({"text": text});
            json!({"id": id, "shortDescription": text, "fullDescription": text, "help": text})
        });
        let results = self.new.iter().map(|violation| {
            let fingerprint = node_key(&json!([violation.rule, violation.subjects]).to_string());
            json!({
                "ruleId": violation.rule, "level": "error", "message": {"text": violation.message},
                "locations": [self.location(violation)],
                "partialFingerprints": {"kg/v1": format!("{fingerprint:016x}")},
            })
        });
        let notes = self
            .coverage
            .warnings()
            .into_iter()
            .map(|text| json!({"level": "warning", "message": {"text": text}}));
        let run = json!({
            "tool": {"driver": {"name": "kg", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}},
            "invocations": [{"executionSuccessful": self.could_look(), "toolExecutionNotifications": notes.collect::<Vec<_>>()}],
            "results": results.collect::<Vec<_>>(),
        });
        let log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]});
        format!("{}\n", printable(&log.to_string()))
    }

    /// Workflow commands, which GitHub shows on the lines of a pull request.
    pub fn annotations(&self) -> String {
        let data = |text: &str| {
            printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
                .into_owned()
        };
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let errors = self.new.iter().map(|it| {
            let file = it
                .file
                .iter()
                .map(|file| format!("file={},", property(&self.path_in_repository(file.as_str()))));
            let place: String = file.chain(it.line.map(|line| format!("line={line},"))).collect();
            format!("::error {place}title={}::{}\n", property(&it.rule), data(&it.message))
        });
        let warnings =
            self.coverage.warnings().into_iter().map(|it| format!("::warning::{}\n", data(&it)));
        errors.chain(warnings).chain([format!("{}\n", data(&self.summary()))]).collect()
    }

    fn summary(&self) -> String {
        let mut text = format!(
            "{} of {}",
            counted(self.new.len(), "new violation"),
            counted(self.rules.len(), "rule")
        );
        match &self.written {
            Some(path) => text += &format!("; wrote {} to {}", self.known, path.display()),
            None if self.known > 0 => text += &format!("; {} in the baseline", self.known),
            None => {}
        }
        if self.mended > 0 {
            text += &format!(
                "; {} of the baseline mended, which --update-baseline takes out",
                self.mended
            );
        }
        if !self.could_look() {
            text += "; it could not look everywhere, so it does not pass";
        }
        text
    }

    /// Code scanning refuses a result without a place, so such a one stands at the configuration.
    fn location(&self, violation: &Violation) -> Value {
        let path = violation.file.as_ref().map_or(kg_project::CONFIG_FILE, |file| file.as_str());
        let uri = utf8_percent_encode(&self.path_in_repository(path), ESCAPED_IN_URI).to_string();
        let line = violation.line.unwrap_or(1);
        let region = json!({"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2});
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
    }

    fn path_in_repository(&self, path: &str) -> String {
        self.folder.join(path).map_or_else(|| path.to_owned(), |path| path.to_string())
    }
}

impl Answer for Checked {
    fn entries(&self) -> usize {
        self.new.len()
    }

    fn outcome(&self) -> Outcome {
        Found::Sure.within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text = String::new();
        for run in self.new[page].chunk_by(|a, b| a.rule == b.rule) {
            text += &format!(
                "{}: {}\n",
                run[0].rule,
                self.new.iter().filter(|it| it.rule == run[0].rule).count()
            );
            for Violation { file, line, message, .. } in run {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                let place = file.as_ref().map(|file| format!("{file}{line}  ")).unwrap_or_default();
                text += &format!("  {place}{message}\n");
            }
        }
        text + &self.summary() + "\n"
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let rules: Vec<_> = self.rules.iter().map(|(name, _)| name).collect();
        record! { results: &self.new[page], rules: rules, known: self.known, mended: self.mended }
    }
}
