//! Which stored claims still hold in the checkout as it is now.

use kg_model::{Evidence, FileIx, Place, Position, Rule};
use xxhash_rust::xxh3::xxh3_64;

use super::declarations::Surroundings;
use super::passages::Passage;
use super::ruling::Ruling;
use super::testimony::{Account, Claim, Named, Witness};
use super::{Finding, Ladder, Subject, Target, Testimony};

/// Under the default floor, since the change may have given the site another target.
const CARRIED_CONFIDENCE: f64 = 0.6;

/// A claim whose text and targets are still there.
pub(super) struct Held {
    pub finding: Finding,
    pub ruling: Ruling,
    pub witness: Witness,
    /// No declaration that it may depend on has changed.
    pub is_fresh: bool,
    /// It is not fresh, and the syntax rung does not say the same.
    pub is_carried: bool,
}

impl Held {
    pub fn speaks(&self) -> bool {
        matches!(self.finding.target, Target::Symbols(_) | Target::External)
    }

    /// `rule` is that of the edge which it confirms.
    pub fn evidence(&self, rule: Option<Rule>, position: Position) -> Evidence {
        let found = rule
            .filter(|rule| !matches!(rule, Rule::NameGuess | Rule::Ambiguous | Rule::OtherBuild));
        let (rule, confidence) = match self.is_carried {
            true => (Rule::Carried, CARRIED_CONFIDENCE),
            false => (found.unwrap_or(Rule::Compiler), self.witness.confidence()),
        };
        Evidence { position, resolver: self.witness.rung(), rule, confidence, measured: false }
    }

    /// Held claims with the same topic are rivals.
    pub fn topic(&self) -> (Position, bool) {
        (self.finding.place.position, self.finding.subject == Subject::Implementation)
    }
}

impl Ladder<'_> {
    /// Sorted by topic, and within one so that the claim that decides comes last.
    pub(super) fn held_in(&self, testimony: &Testimony, file: FileIx) -> Vec<Held> {
        let Some(accounts) = testimony.files.get(self.files[file.index()].path.as_str()) else {
            return Vec::new();
        };
        let mut surroundings = Surroundings::of(self, file);
        let mut held = Vec::new();
        for account in accounts {
            let passages = &self.view(file).passages;
            let Some(passage) = passages.with_fingerprint(account.fingerprint) else { continue };
            let is_fresh = self.is_fresh(account, passage, &mut surroundings);
            held.extend(account.claims.iter().filter_map(|claim| {
                let finding = self.finding_of(claim, file, passage)?;
                let ruling = self.rule_on(&finding);
                let is_shared =
                    self.is_shared(&ruling) && finding.subject != Subject::Implementation;
                let has_lapsed = !is_shared && self.syntax_says(finding.place) != claim.syntax_said;
                let (witness, is_carried) = (account.witness, !is_fresh && !is_shared);
                (!has_lapsed).then_some(Held { finding, ruling, witness, is_fresh, is_carried })
            }));
        }
        held.sort_by_key(|it| (it.topic(), it.speaks(), it.is_fresh, !it.is_carried, it.witness));
        held
    }

    pub(super) fn is_fresh(
        &self,
        account: &Account,
        passage: &Passage,
        surroundings: &mut Surroundings,
    ) -> bool {
        let reached = account.reached.iter().map(|key| self.symbols.get(key).map(|it| it.file));
        let reached: Option<Vec<_>> = reached.collect();
        reached.is_some_and(|reached| surroundings.hash(passage, reached) == account.surroundings)
    }

    /// Guesses are left out: they come and go with namesakes anywhere in the checkout.
    pub(super) fn syntax_says(&self, place: Place) -> u32 {
        let edges = self.site(place).into_iter().flat_map(|site| site.edges(self));
        let found = edges.filter(|(_, edge)| edge.evidence.rule != Rule::NameGuess);
        let hashes = found.map(|(_, edge)| xxh3_64(&self.key(edge.to).to_le_bytes()) as u32);
        hashes.fold(0, u32::wrapping_add)
    }

    fn finding_of(&self, claim: &Claim, file: FileIx, passage: &Passage) -> Option<Finding> {
        let line = passage.lines.start().checked_add(claim.spot.lines_down)?;
        let place = Place { file, position: Position { line, col: claim.spot.col } };
        let target = match &claim.target {
            Named::Symbols(keys) => Target::Symbols(
                keys.iter().map(|key| self.symbols.get(key).copied()).collect::<Option<_>>()?,
            ),
            Named::External => Target::External,
            Named::NoSymbol => Target::NoSymbol,
            Named::Silent => Target::Silent,
        };
        // A later kg may see a site where the one that took the evidence saw none.
        let subject = match claim.spot.subject {
            Subject::HiddenCall | Subject::HiddenReference if self.has_site(place) => Subject::Site,
            other => other,
        };
        Some(Finding { place, target, subject })
    }
}

/// The claim that decides each topic, out of what [`Ladder::held_in`] gave.
pub(super) fn deciding(held: &[Held]) -> impl Iterator<Item = &Held> {
    let topics = held.chunk_by(|a, b| a.topic() == b.topic());
    topics.filter_map(<[Held]>::last).filter(|held| held.speaks())
}
