//! Decides which stored resolutions are still valid in the checkout as it is now.

use kg_model::{Evidence, FileIx, Place, Position, Rule};
use xxhash_rust::xxh3::xxh3_64;

use super::changes::EdgeChanges;
use super::declarations::DependencyHasher;
use super::spans::CodeSpan;
use super::store::{HigherRung, Resolution, SpanRecord, StoredTarget};
use super::{EvidenceStore, Finding, Ladder, Subject, Target};

/// This is below the default confidence floor, since the changed declaration may have given the
/// site another target.
const OUTDATED_CONFIDENCE: f64 = 0.6;

/// A stored resolution whose source text and targets still exist.
pub(super) struct ValidFinding {
    pub finding: Finding,
    pub changes: EdgeChanges,
    pub source: HigherRung,
    /// No declaration that the site may depend on has changed.
    pub is_fresh: bool,
    /// A declaration has changed, and the syntax rung does not confirm the target. Answers call
    /// such an edge `carried`.
    pub is_outdated: bool,
}

impl ValidFinding {
    pub fn has_target(&self) -> bool {
        matches!(self.finding.target, Target::Symbols(_) | Target::External)
    }

    /// `rule` is the rule of the syntax edge that this finding confirms, if there is one.
    pub fn evidence(&self, rule: Option<Rule>, position: Position) -> Evidence {
        let found = rule.filter(|rule| {
            !matches!(
                rule,
                Rule::NameGuess
                    | Rule::ReceiverGuess
                    | Rule::CallbackParameter
                    | Rule::ArgumentGuess
                    | Rule::Ambiguous
                    | Rule::OtherBuild
            )
        });
        let (rule, confidence) = match self.is_outdated {
            true => (Rule::Outdated, OUTDATED_CONFIDENCE),
            false => (found.unwrap_or(Rule::Compiler), self.source.confidence()),
        };
        Evidence { position, resolver: self.source.rung(), rule, confidence, measured: false }
    }

    /// Findings with the same topic answer the same question, so only one of them can decide it.
    pub fn topic(&self) -> (Position, bool) {
        (self.finding.place.position, self.finding.subject == Subject::Implementation)
    }
}

impl Ladder<'_> {
    /// The result is sorted by topic. Within a topic, the finding that decides comes last.
    pub(super) fn valid_findings_in(
        &self,
        store: &EvidenceStore,
        file: FileIx,
    ) -> Vec<ValidFinding> {
        let Some(records) = store.files.get(self.files[file.index()].path.as_str()) else {
            return Vec::new();
        };
        let mut dependencies = DependencyHasher::of(self, file);
        let mut valid = Vec::new();
        for record in records {
            let spans = &self.view(file).spans;
            let Some(span) = spans.with_fingerprint(record.fingerprint) else { continue };
            let is_fresh = self.is_fresh(record, span, &mut dependencies);
            valid.extend(record.resolutions.iter().filter_map(|resolution| {
                let finding = self.finding_of(resolution, file, span)?;
                let changes = self.changes_for(&finding);
                let syntax_agrees =
                    self.syntax_agrees(&changes) && finding.subject != Subject::Implementation;
                let has_lapsed = !syntax_agrees
                    && self.hash_syntax_targets(finding.place) != resolution.syntax_targets_hash;
                let (source, is_outdated) = (record.source, !is_fresh && !syntax_agrees);
                (!has_lapsed).then_some(ValidFinding {
                    finding,
                    changes,
                    source,
                    is_fresh,
                    is_outdated,
                })
            }));
        }
        valid.sort_by_key(|it| {
            (it.topic(), it.has_target(), it.is_fresh, !it.is_outdated, it.source)
        });
        valid
    }

    pub(super) fn is_fresh(
        &self,
        record: &SpanRecord,
        span: &CodeSpan,
        dependencies: &mut DependencyHasher,
    ) -> bool {
        let reached = record.reached.iter().map(|key| self.symbols.get(key).map(|it| it.file));
        let reached: Option<Vec<_>> = reached.collect();
        reached.is_some_and(|reached| dependencies.hash(span, reached) == record.dependencies)
    }

    /// Hashes the syntax rung's targets at `place`. Guesses are left out, because adding a method
    /// of the same name anywhere in the checkout changes them. So are the edges that rest on
    /// arguments, which a new caller changes.
    pub(super) fn hash_syntax_targets(&self, place: Place) -> u32 {
        let edges = self.site(place).into_iter().flat_map(|site| site.edges(self));
        let found = edges.filter(|(_, edge)| !edge.evidence.rule.rests_on_names());
        let found = found.filter(|(_, edge)| !edge.evidence.rule.rests_on_arguments());
        let hashes = found.map(|(_, edge)| xxh3_64(&self.key(edge.to).to_le_bytes()) as u32);
        hashes.fold(0, u32::wrapping_add)
    }

    fn finding_of(
        &self,
        resolution: &Resolution,
        file: FileIx,
        span: &CodeSpan,
    ) -> Option<Finding> {
        let line = span.lines.start().checked_add(resolution.offset.lines_down)?;
        let place = Place { file, position: Position { line, col: resolution.offset.col } };
        let target = match &resolution.target {
            StoredTarget::Symbols(keys) => Target::Symbols(
                keys.iter().map(|key| self.symbols.get(key).copied()).collect::<Option<_>>()?,
            ),
            StoredTarget::External => Target::External,
            StoredTarget::NoSymbol => Target::NoSymbol,
            StoredTarget::Silent => Target::Silent,
        };
        // A newer version of kg may parse a site that was hidden from the version that stored the
        // evidence.
        let subject = match resolution.offset.subject {
            Subject::HiddenCall | Subject::HiddenReference if self.has_site(place) => Subject::Site,
            other => other,
        };
        Some(Finding { place, target, subject })
    }
}

/// Picks the finding that decides each topic from the result of [`Ladder::valid_findings_in`].
pub(super) fn deciding(valid: &[ValidFinding]) -> impl Iterator<Item = &ValidFinding> {
    let topics = valid.chunk_by(|a, b| a.topic() == b.topic());
    topics.filter_map(<[ValidFinding]>::last).filter(|valid| valid.has_target())
}
