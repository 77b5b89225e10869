//! Fits the weights of the signals to tasks whose right files are known.

use super::signals::{SIGNALS, Signals};

/// How much more likely a file becomes for each unit of its score, in the model that is fitted.
const SHARPNESS: f32 = 3.0;
/// How strongly the weights are drawn to those that they start from, as if by so many examples.
const PULL: f32 = 8.0;
const STEPS: usize = 400;
const STEP_SIZE: f32 = 0.3;
const LEAST_FIRST_WEIGHT: f32 = 0.05;
const FIRST_FEW: usize = 5;

/// The candidate files of one task, each with whether it is a right one.
pub struct Example(pub Vec<(Signals, bool)>);

/// How well some weights order the files of some examples.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
pub struct Quality {
    /// The mean of 1 over the rank of the first right file.
    pub reciprocal_rank: f64,
    /// The share of the tasks with a right file among the first five.
    pub in_first_five: f64,
}

/// Makes the right files as likely as possible under a softmax of the scores, by gradient descent.
pub fn learn(examples: &[Example], start: &Signals) -> Signals {
    let examples = Vec::from_iter(examples.iter().filter(|it| it.0.iter().any(|file| file.1)));
    let (mut weights, count) = (*start, examples.len() as f32 + PULL);
    for _ in 0..STEPS {
        let mut slope: [f32; SIGNALS] =
            std::array::from_fn(|at| PULL * (weights.0[at] - start.0[at]));
        examples.iter().for_each(|it| it.add_slope(&weights, &mut slope));
        for (weight, slope) in weights.0.iter_mut().zip(slope) {
            *weight = (*weight - STEP_SIZE * slope / count).max(0.0);
        }
        // Every hit has that signal, and so keeps a score above 0.
        weights.0[0] = weights.0[0].max(LEAST_FIRST_WEIGHT);
    }
    weights
}

impl Quality {
    pub fn of(examples: &[Example], weights: &Signals) -> Self {
        let ranks = Vec::from_iter(examples.iter().filter_map(|it| it.rank(weights)));
        let count = examples.len().max(1) as f64;
        Self {
            reciprocal_rank: ranks.iter().fold(0.0, |sum, &it| sum + 1.0 / it as f64) / count,
            in_first_five: ranks.iter().filter(|&&it| it <= FIRST_FEW).count() as f64 / count,
        }
    }
}

impl Example {
    /// Of the first right file, from 1. A tie counts against it.
    fn rank(&self, weights: &Signals) -> Option<usize> {
        let scores = |is_right: bool| {
            self.0.iter().filter(move |it| it.1 == is_right).map(|it| it.0.weighed_by(weights))
        };
        let best = scores(true).reduce(f32::max)?;
        Some(1 + scores(false).filter(|&it| it >= best).count())
    }

    fn add_slope(&self, weights: &Signals, slope: &mut [f32; SIGNALS]) {
        let scores = Vec::from_iter(self.0.iter().map(|it| SHARPNESS * it.0.weighed_by(weights)));
        let highest = scores.iter().copied().fold(0.0, f32::max);
        let odds = Vec::from_iter(scores.iter().map(|it| (it - highest).exp() + f32::MIN_POSITIVE));
        let right = self.0.iter().zip(&odds).filter(|it| it.0.1).map(|it| it.1);
        let (all, right): (f32, f32) = (odds.iter().sum(), right.sum());
        for ((signals, is_right), odds) in self.0.iter().zip(odds) {
            let error = odds / all - if *is_right { odds / right } else { 0.0 };
            slope.iter_mut().zip(signals.0).for_each(|(it, own)| *it += SHARPNESS * error * own);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Signal;

    #[test]
    fn the_signal_that_tells_the_right_file_gains_weight() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut example = || {
            let files = (0..10).map(|at| {
                let mut signals = Signals::default();
                signals[Signal::Text] = random.f32();
                signals[Signal::Folder] = if at == 0 { 0.8 } else { random.f32() / 2.0 };
                (signals, at == 0)
            });
            Example(files.collect())
        };
        let [known, unseen] = [(); 2].map(|()| Vec::from_iter((0..200).map(|_| example())));
        let (start, learnt) = (Signals::FOR_TASKS, learn(&known, &Signals::FOR_TASKS));
        let [before, after] = [start, learnt].map(|it| Quality::of(&unseen, &it).reciprocal_rank);
        assert!(before < 0.6 && after > 0.9, "{before} {after}");
        assert_eq!(learnt[Signal::Frame], start[Signal::Frame]);
    }
}
