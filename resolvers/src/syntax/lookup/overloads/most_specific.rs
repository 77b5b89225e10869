//! Which of the applicable overloads a compiler would choose.

use kg_languages::semantics::Ties;

use super::fit::Fit;
use super::{Applicable, same_type};
use crate::syntax::engine::Engine;

impl Engine<'_> {
    /// Leaves the best overload, and after it those that the known types cannot rule out.
    pub fn keep_most_specific(&mut self, applicable: &mut Vec<Applicable>, ties: Ties) {
        // Doubt about an argument that every overload takes alike decides nothing.
        for place in 0..applicable[0].fits.len() {
            if applicable
                .iter()
                .all(|other| same_type(other.wanted.get(place), applicable[0].wanted.get(place)))
            {
                applicable
                    .iter_mut()
                    .filter_map(|each| each.fits.get_mut(place))
                    .for_each(|fit| *fit = Fit::Yes);
            }
        }
        applicable.sort_by_key(|each| (each.doubts(), each.phase()));
        let rank = (applicable[0].doubts(), applicable[0].phase());
        let mut best = 0;
        for index in 1..applicable.len() {
            let challenger = &applicable[index];
            if (challenger.doubts(), challenger.phase()) == rank
                && self.is_more_specific(challenger, &applicable[best], ties)
            {
                best = index;
            }
        }
        let best = applicable.remove(best);
        applicable.retain(|other| match (best.doubts(), other.doubts()) {
            (0, 0) if other.phase() != best.phase() => false,
            (0, 0) => match ties {
                Ties::FirstWins => false,
                Ties::AllPossible => true,
                Ties::SimplestOrDoubted => !self.is_more_specific(&best, other, ties),
            },
            (0, _) if best.is_more_exact(other) && !best.exact.contains(&false) => false,
            // What is not known may be a primitive, which the best would have to box.
            (0, _)
                if other
                    .wanted
                    .iter()
                    .zip(&other.fits)
                    .any(|(ty, &fit)| fit == Fit::Maybe && self.boxed(ty).is_some()) =>
            {
                true
            }
            (0, _) => {
                other.phase() < best.phase()
                    || other.phase() == best.phase() && self.is_more_specific(other, &best, ties)
            }
            _ => true,
        });
        applicable.insert(0, best);
    }

    fn is_more_specific(&mut self, this: &Applicable, other: &Applicable, ties: Ties) -> bool {
        if this.is_more_exact(other) || other.is_more_exact(this) {
            return this.is_more_exact(other);
        }
        let mut is_narrower = |a: &Applicable, b: &Applicable| {
            a.wanted.iter().zip(&b.wanted).all(|(a, b)| a == b || self.fit(a, b) == Fit::Yes)
        };
        match (is_narrower(this, other), is_narrower(other, this)) {
            // Of two exact matches, `Add(int x)` beats `Add<T>(T x)`.
            (false, false) if !this.exact.contains(&false) => {
                let [this, other] = [this, other].map(|it| &self.world[it.signature.callable]);
                this.generics.len() < other.generics.len()
            }
            // Of two that take the same, the one that is not generic or needs fewer defaults.
            (true, true) if ties == Ties::SimplestOrDoubted => {
                let [this, other] = [this, other].map(|it| &self.world[it.signature.callable]);
                (this.generics.len(), this.parameters.len())
                    < (other.generics.len(), other.parameters.len())
            }
            (narrower, wider) => narrower && !wider,
        }
    }
}

impl Applicable {
    /// Compilers try exact arguments, then boxing, then packing.
    fn phase(&self) -> u8 {
        if self.packs { 2 } else { u8::from(self.fits.contains(&Fit::Boxed)) }
    }

    fn is_more_exact(&self, other: &Self) -> bool {
        self.exact != other.exact && self.exact.iter().zip(&other.exact).all(|(a, b)| a >= b)
    }

    fn doubts(&self) -> usize {
        self.fits.iter().filter(|&&fit| fit == Fit::Maybe).count()
    }
}
