//! The violations that a project has accepted for now. Projects commit this file, so it must keep opening.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kg_reply::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

use super::{RuleResult, Violation};

pub(super) const DEFAULT_FILE: &str = "kg-baseline.json";
const VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    version: u32,
    /// By rule, the subjects of each violation.
    violations: BTreeMap<String, BTreeSet<Vec<String>>>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Baseline {
    pub fn read(path: &Path, must_exist: bool) -> Result<Self, Error> {
        let refuse = |cause: &dyn std::fmt::Display, advice: &str| {
            Error::new(
                ErrorKind::BadRequest,
                format!("cannot use the baseline {}: {cause}", path.display()),
            )
            .with_advice(advice)
        };
        let advice = "mend or remove it; `kg check --update-baseline` writes a new one";
        let text = match kg_project::read_regular_file(path) {
            Err(kg_project::ReadError::Missing) if !must_exist => return Ok(Self::default()),
            text => text.map_err(|cause| refuse(&cause, advice))?,
        };
        match serde_json::from_str(&text) {
            Ok(Versioned { version }) if version > VERSION => {
                Err(refuse(&"a newer kg wrote it", "upgrade kg"))
            }
            _ => serde_json::from_str(&text).map_err(|cause| refuse(&cause, advice)),
        }
    }

    /// The entries of rules that did not run stay.
    pub fn replace(&mut self, outcomes: &[RuleResult]) {
        for outcome in outcomes {
            let subjects = outcome.violations.iter().map(|violation| violation.subjects.clone());
            self.violations.insert(outcome.rule.clone(), subjects.collect());
        }
        self.violations.retain(|_, known| !known.is_empty());
        self.version = VERSION;
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a baseline has only string keys") + "\n"
    }

    pub fn knows(&self, violation: &Violation) -> bool {
        self.violations.get(&violation.rule).is_some_and(|known| match violation.may_shrink {
            true => known.iter().any(|subjects| covers(subjects, violation)),
            false => known.contains(&violation.subjects),
        })
    }

    /// How many entries of this rule no longer occur.
    pub fn mended(&self, outcome: &RuleResult) -> usize {
        let present: BTreeSet<_> =
            outcome.violations.iter().map(|violation| &violation.subjects).collect();
        let shrunk: Vec<_> =
            outcome.violations.iter().filter(|violation| violation.may_shrink).collect();
        let known = self.violations.get(&outcome.rule).into_iter().flatten();
        known
            .filter(|it| !present.contains(it) && !shrunk.iter().any(|part| covers(it, part)))
            .count()
    }
}

fn covers(subjects: &[String], violation: &Violation) -> bool {
    violation.subjects.iter().all(|subject| subjects.contains(subject))
}
