//! How much care a change needs, by fixed rules.

use std::collections::HashSet;
use std::fmt;

use kg_model::EdgeKind;
use kg_reply::listing::counted;
use schemars::JsonSchema;
use serde::Serialize;

use super::origin::Origin;
use super::walk::Dependent;
use crate::questions::impact::subgraph::{NodeIx, Subgraph};
use crate::questions::impact::tests_to_run::TestFile;

/// The counts from which the risk is medium, and high.
const DIRECT_DEPENDENTS: [usize; 2] = [5, 20];
const FILES_REACHED: [usize; 2] = [5, 20];
const UNRESOLVED_CALLS: [usize; 2] = [5, usize::MAX];
const UNEXPLAINED_PLACES: [usize; 2] = [1, usize::MAX];

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Risk {
    level: Level,
    /// The gravest first.
    reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    Low,
    Medium,
    High,
}

impl Risk {
    /// `unresolved` counts the calls outside tests that have a changed name.
    pub fn of(
        graph: &Subgraph,
        origin: &Origin,
        dependents: &[Dependent],
        unresolved: usize,
        unexplained: usize,
        tests: &[TestFile],
    ) -> Self {
        let is_product = |node: NodeIx| !graph[node].is_test;
        let product = dependents.iter().filter(|it| is_product(it.node));
        let direct =
            product.clone().filter(|it| it.depth == 1 && it.edge != EdgeKind::Loads).count();
        let files = product.map(|it| graph[it.node].file).collect::<HashSet<_>>().len();
        let stale: usize =
            origin.absent.iter().filter(|it| it.is_gone).map(|it| it.uses.len()).sum();
        let is_untested = origin.changed.iter().any(|&node| is_product(node))
            && !tests.iter().any(TestFile::is_sure);

        let direct_text = format!("{} outside tests", counted(direct, "direct dependent"));
        let mut reasons = vec![(Level::of(direct, DIRECT_DEPENDENTS), direct_text)];
        let mut note = |level, text| reasons.extend((level > Level::Low).then_some((level, text)));
        note(Level::of(files, FILES_REACHED), format!("reaches {files} files outside tests"));
        note(
            Level::of(stale, [1, 1]),
            format!("{} of what was removed or renamed", counted(stale, "remaining use")),
        );
        note(
            Level::of(origin.new_signatures, [1, usize::MAX]),
            counted(origin.new_signatures, "changed signature"),
        );
        if is_untested {
            let level = if direct >= DIRECT_DEPENDENTS[0] { Level::High } else { Level::Medium };
            note(level, "no test is known to reach it".to_owned());
        }
        let doubt =
            |count, noun| (count > 0).then(|| format!("{} may depend on it", counted(count, noun)));
        let calls = doubt(unresolved, "unresolved call");
        reasons.extend(calls.map(|text| (Level::of(unresolved, UNRESOLVED_CALLS), text)));
        let places = doubt(unexplained, "unexplained place");
        reasons.extend(places.map(|text| (Level::of(unexplained, UNEXPLAINED_PLACES), text)));
        reasons.sort_by_key(|(level, _)| std::cmp::Reverse(*level));
        Self { level: reasons[0].0, reasons: reasons.into_iter().map(|(_, text)| text).collect() }
    }
}

impl Level {
    fn of(count: usize, [medium, high]: [usize; 2]) -> Self {
        match count {
            _ if count >= high => Self::High,
            _ if count >= medium => Self::Medium,
            _ => Self::Low,
        }
    }
}

/// As in `risk medium: 6 direct dependents outside tests`.
impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = format!("{:?}", self.level).to_lowercase();
        write!(f, "risk {level}: {}", self.reasons.join("; "))
    }
}
