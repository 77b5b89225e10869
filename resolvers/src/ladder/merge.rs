//! Joins evidence that was taken in another checkout, and says how much of it holds in this one.

use kg_model::{FileFacts, RepoPath, Rung, node_key, symbol_ids};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::holding::Held;
use super::passages::Passages;
use super::testimony::Account;
use super::{Ladder, Testimony};

/// Counts of the sites whose text and targets are in the checkout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holding {
    pub in_full: usize,
    /// A declaration that they may depend on has changed.
    pub carried: usize,
}

impl Testimony {
    /// The files that it is about, sorted.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// At how many sites `rung` has spoken.
    pub fn sites(&self, rung: Rung) -> usize {
        let in_file = |accounts: &Vec<Account>| {
            let own = accounts.iter().filter(|account| account.witness.rung() == rung);
            let spots =
                own.flat_map(|it| it.claims.iter().map(|claim| (it.fingerprint, claim.spot)));
            FxHashSet::from_iter(spots).len()
        };
        self.files.values().map(in_file).sum()
    }

    /// Whether the file still has any of the text that this is about.
    pub fn is_about(&self, path: &RepoPath, facts: &FileFacts) -> bool {
        self.files.get(path.as_str()).is_some_and(|accounts| {
            let keys: Vec<_> = symbol_ids(path, facts).iter().map(|id| node_key(id)).collect();
            let passages = Passages::of(facts, &keys);
            accounts.iter().any(|account| passages.with_fingerprint(account.fingerprint).is_some())
        })
    }

    /// Adds the claims of `other` that are not here yet. They count as the older ones, so a claim
    /// that was here still decides against an equally good one.
    pub fn merge(&mut self, other: Self) {
        for (path, mut added) in other.files {
            let present = self.files.remove(&path).unwrap_or_default();
            let mut by_text = FxHashMap::<_, Vec<_>>::default();
            for account in &present {
                by_text.entry(account.fingerprint).or_default().push(account);
            }
            for account in &mut added {
                for known in by_text.get(&account.fingerprint).into_iter().flatten() {
                    account.leave_out(known);
                }
            }
            added.retain(|account| !account.claims.is_empty());
            added.extend(present);
            if !added.is_empty() {
                self.files.insert(path, added);
            }
        }
    }
}

impl Account {
    fn leave_out(&mut self, known: &Self) {
        if (self.witness, self.surroundings) == (known.witness, known.surroundings) {
            self.claims.retain(|claim| {
                let at = known.claims.binary_search_by_key(&claim.spot, |it| it.spot);
                !at.is_ok_and(|at| known.claims[at] == *claim)
            });
        }
    }
}

impl Ladder<'_> {
    /// How much of what `rung` said in `testimony` applies to this checkout.
    pub fn holding(&self, testimony: &Testimony, rung: Rung) -> Holding {
        let in_file = |file| {
            let mut held = self.held_in(testimony, file);
            held.retain(|held| held.witness.rung() == rung);
            let sites = held.chunk_by(|a, b| a.topic() == b.topic()).filter_map(<[Held]>::last);
            sites.map(|held| held.is_carried).collect::<Vec<_>>()
        };
        let sites: Vec<_> = self.all_files().flat_map_iter(in_file).collect();
        let carried = sites.iter().filter(|&&is_carried| is_carried).count();
        Holding { in_full: sites.len() - carried, carried }
    }
}
