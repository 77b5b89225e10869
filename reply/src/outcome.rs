//! Derives a verdict and warnings from what a question found and what it could not see.

use schemars::JsonSchema;
use serde::Serialize;

/// How far an answer can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// Nothing sure was found, but something may be there.
    LowConfidence,
    /// Looked everywhere, and it is not there.
    Absent,
    /// Could not look properly.
    Degraded,
}

/// The best that a question found, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    Nothing,
    /// Only guesses, or places that may be what was asked for.
    Leads,
    Sure,
}

/// What a question could not see of all that it had to look at.
#[derive(Clone, Debug, Default)]
pub struct Coverage(Vec<(Caveat, String)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Caveat {
    Note,
    Gap,
    Failure,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub found: Found,
    pub coverage: Coverage,
}

impl Found {
    pub fn sure_if(has_result: bool) -> Self {
        if has_result { Self::Sure } else { Self::Nothing }
    }

    pub fn or_leads(self, has_leads: bool) -> Self {
        if has_leads { self.max(Self::Leads) } else { self }
    }

    pub fn within(self, coverage: Coverage) -> Outcome {
        Outcome { found: self, coverage }
    }
}

impl Coverage {
    /// Adds warnings that leave the verdict as it is.
    pub fn notes(self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.with(Caveat::Note, sentences)
    }

    /// Adds warnings that results may be missing. What was found is still right.
    pub fn gaps(self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.with(Caveat::Gap, sentences)
    }

    /// Adds warnings that even what was found cannot be relied on.
    pub fn failures(self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.with(Caveat::Failure, sentences)
    }

    pub fn and(self, other: Self) -> Self {
        other.0.into_iter().fold(self, |all, (caveat, sentence)| all.with(caveat, [sentence]))
    }

    /// Turns gaps into failures, for an answer about the whole checkout that any gap could make
    /// wrong.
    pub fn needing_all(self) -> Self {
        let raised = |caveat| if caveat == Caveat::Gap { Caveat::Failure } else { caveat };
        Self(self.0.into_iter().map(|(caveat, sentence)| (raised(caveat), sentence)).collect())
    }

    /// Turns all warnings into notes, for an answer that they make no less sure.
    pub fn as_notes(&self) -> Self {
        Self::default().notes(self.warnings())
    }

    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|(caveat, _)| *caveat == Caveat::Note)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.iter().map(|(_, sentence)| sentence.clone()).collect()
    }

    fn with(mut self, caveat: Caveat, sentences: impl IntoIterator<Item = String>) -> Self {
        for sentence in sentences {
            match self.0.iter_mut().find(|(_, known)| *known == sentence) {
                Some((known, _)) if caveat != Caveat::Note && *known != Caveat::Failure => {
                    *known = caveat
                }
                Some(_) => {}
                None => self.0.push((caveat, sentence)),
            }
        }
        self
    }
}

impl Outcome {
    /// The outcome of an action that succeeded.
    pub fn done() -> Self {
        Found::Sure.within(Coverage::default())
    }

    /// The outcome of an action that succeeded apart from these failures.
    pub fn done_except(failures: impl IntoIterator<Item = String>) -> Self {
        Found::Sure.within(Coverage::default().failures(failures))
    }

    pub fn noting(self, sentences: impl IntoIterator<Item = String>) -> Self {
        Self { coverage: self.coverage.notes(sentences), ..self }
    }

    pub fn verdict(&self) -> Verdict {
        let has_failed = self.coverage.0.iter().any(|(caveat, _)| *caveat == Caveat::Failure);
        match self.found {
            Found::Sure if !has_failed => Verdict::Ok,
            _ if !self.coverage.is_whole() => Verdict::Degraded,
            Found::Nothing => Verdict::Absent,
            _ => Verdict::LowConfidence,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_look_can_show_that_something_is_absent() {
        use Verdict::*;
        let verdicts = |add: fn(Coverage, [String; 1]) -> Coverage| {
            let coverage = add(Coverage::default(), ["why".into()]);
            [Found::Nothing, Found::Leads, Found::Sure]
                .map(|it| it.within(coverage.clone()).verdict())
        };
        assert_eq!(verdicts(Coverage::notes), [Absent, LowConfidence, Ok]);
        assert_eq!(verdicts(Coverage::gaps), [Degraded, Degraded, Ok]);
        assert_eq!(verdicts(Coverage::failures), [Degraded; 3]);
        assert_eq!(verdicts(|it, why| it.gaps(why).needing_all()), [Degraded; 3]);
    }
}
