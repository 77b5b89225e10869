//! What an import did.

use std::ops::Range;

use kg_model::Rung;
use kg_reply::listing::{aligned, counted, percent};
use kg_reply::{Answer, Outcome, Typed, record};
use kg_resolvers::ladder::FindingCounts;
use kg_resolvers::scip::{Coverage, IndexReport, Unmatched, UnmatchedReason};

/// An index that leaves out files and covers less than this share of a language's calls counts as a
/// failure.
const LEAST_SHARE: f64 = 0.5;

#[derive(Debug)]
pub struct Imported {
    /// The report on each index, with the name that the user gave for it.
    pub(super) indexes: Vec<(String, IndexReport)>,
    pub(super) outcomes: FindingCounts,
    pub(super) coverage: Vec<Coverage>,
    pub(super) unmatched: Vec<Unmatched>,
}

#[derive(Debug)]
pub struct Dropped {
    pub rung: Rung,
    pub sites: usize,
}

impl Imported {
    fn unmatched_total(&self) -> usize {
        self.unmatched.iter().map(|unmatched| unmatched.count).sum()
    }

    fn has_drifted(&self) -> bool {
        self.unmatched.iter().any(|unmatched| unmatched.reason == UnmatchedReason::ChangedText)
    }
}

impl Answer for Imported {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        let advice = "some text differs from what was indexed, and keeps its earlier edges; \
                      if the index is of another commit, name that with --rev";
        let partly = self.coverage.iter().filter(|it| (1..it.files).contains(&it.covered_files));
        let (mostly_missed, others): (Vec<_>, Vec<_>) =
            partly.partition(|it| it.share() < LEAST_SHARE);
        let missed = |it: &Coverage| {
            let left = it.files - it.covered_files;
            format!(
                "no index has {left} of the {} {} files, so their edges are not confirmed",
                it.files, it.language
            )
        };
        (Outcome::done_except(mostly_missed.into_iter().map(missed))
            .noting(others.into_iter().map(missed)))
        .noting(self.has_drifted().then(|| advice.to_owned()))
    }

    fn text(&self, _: Range<usize>) -> String {
        let indented = |rows: Vec<Vec<String>>| -> String {
            aligned(&rows).iter().map(|row| format!("  {row}\n")).collect()
        };
        let mut text: String = self.indexes.iter().map(|(name, it)| describe(name, it)).collect();
        let FindingCounts { confirmed, added, refuted, external, .. } = self.outcomes;
        text += &format!(
            "confirmed {confirmed}, added {added}, refuted {refuted}, external {external}\n"
        );
        text += "coverage:\n";
        text += &indented(
            self.coverage.iter().map(|it| vec![it.language.into(), covered(it)]).collect(),
        );
        text += &format!("unmatched: {}\n", self.unmatched_total());
        let reasons = self.unmatched.iter().map(|it| {
            let (noun, why) = it.reason.describe();
            vec![format!("{} {why}, such as {}", counted(it.count, noun), it.example)]
        });
        text + &indented(reasons.collect())
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        let indexes = self.indexes.iter().map(|(name, it)| {
            record! {
                tool: &it.tool, documents: it.documents, files: it.files, prefix: &it.prefix,
                stripped: &it.stripped, index: name,
            }
        });
        let coverage = self.coverage.iter().map(|it| record! {
            language: it.language, files: it.files, covered_files: it.covered_files, calls: it.calls,
            covered_calls: it.covered_calls, share: it.share(),
        });
        let unmatched = self
            .unmatched
            .iter()
            .map(|it| record! { reason: it.reason, count: it.count, example: &it.example });
        let FindingCounts { confirmed, added, refuted, external, .. } = self.outcomes;
        record! {
            results: vec![record! {
           confirmed: confirmed, added: added, refuted: refuted, external: external,
           unmatched: self.unmatched_total(),
           unmatched_reasons: unmatched.collect::<Vec<_>>(),
           coverage: coverage.collect::<Vec<_>>(),
           indexes: indexes.collect::<Vec<_>>(),
        }],
        }
    }
}

impl Answer for Dropped {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, _: Range<usize>) -> String {
        format!("dropped the {} evidence of {}\n", self.rung, counted(self.sites, "site"))
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        record! { results: vec![record! { resolver: self.rung, dropped: self.sites }] }
    }
}

/// As in `98.2% of 410 calls, in 12 of 14 files`.
pub(super) fn covered(coverage: &Coverage) -> String {
    let (calls, files) = (counted(coverage.calls, "call"), counted(coverage.files, "file"));
    format!("{} of {calls}, in {} of {files}", percent(coverage.share()), coverage.covered_files)
}

fn describe(name: &str, index: &IndexReport) -> String {
    let tool = if index.tool.is_empty() { String::new() } else { format!(" ({})", index.tool) };
    let place = match (index.prefix.as_str(), index.stripped.as_str()) {
        ("", "") => String::new(),
        ("", stripped) => format!(", without {stripped}"),
        (prefix, _) => format!(" in {prefix}/"),
    };
    let (documents, files) = (counted(index.documents, "document"), counted(index.files, "file"));
    format!("imported {name}{tool}: {documents} matched {files}{place}\n")
}
