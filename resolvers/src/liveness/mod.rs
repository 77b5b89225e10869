//! Entry points, and the ways other than edges in which one symbol keeps another alive.
//!
//! When in doubt a symbol is kept, with a reason whose confidence says so. Whatever is never
//! reported, such as a field, is kept by what holds it, so that nothing that stays uses what is reported.

mod checkout;
mod entries;
mod members;
mod mentions;

use kg_model::liveness::{EntryReason, Keep, KeepEnd, KeepReason, Liveness};
use kg_model::{Layout, Links, SourceFile, SymbolKind, SymbolRef};
use rayon::prelude::*;

use self::checkout::CheckoutIndex;
use crate::unexplained::Unexplained;

/// What the project's own settings add.
pub struct Settings<'a> {
    /// Overrules what manifests say of whether outside code uses the public API.
    pub library: Option<bool>,
    pub entries: &'a [SymbolRef],
}

/// `links` may hold the edges of any rung.
pub fn of(
    files: &[SourceFile],
    layout: &Layout,
    links: &Links,
    unexplained: &Unexplained,
    settings: &Settings,
) -> Liveness {
    let checkout = CheckoutIndex::new(files, layout, links, settings.library);
    let find = |add: &(dyn Fn(&mut LivenessBuilder) + Sync)| {
        let mut found = LivenessBuilder { checkout: &checkout, liveness: Liveness::default() };
        add(&mut found);
        found.liveness
    };
    let entries = |found: &mut LivenessBuilder| {
        settings.entries.iter().for_each(|&entry| found.enter(entry, EntryReason::Configured));
        found.add_entries();
    };
    // Only the first numbers mentions.
    let searches: [&(dyn Fn(&mut LivenessBuilder) + Sync); _] = [
        &|found| found.add_mentions(),
        &|found| found.add_members(),
        &|found| found.add_indirect_keeps(),
        &entries,
        &|found| found.add_unexplained(unexplained),
    ];
    let mut liveness = Liveness::default();
    for mut found in searches.into_par_iter().map(find).collect::<Vec<_>>() {
        liveness.entries.append(&mut found.entries);
        liveness.keeps.append(&mut found.keeps);
        liveness.mentions.append(&mut found.mentions);
    }
    liveness.entries.par_sort_unstable();
    liveness.entries.dedup();
    liveness.keeps.par_sort_unstable_by_key(order);
    liveness.keeps.dedup_by_key(|keep| (keep.from, keep.to, keep.reason));
    liveness
}

/// The order of [`Keep`] itself, in numbers that are quicker to compare.
fn order(keep: &Keep) -> (u64, u64, KeepReason, u32) {
    let number = |end| match end {
        KeepEnd::Symbol(at) => (at.file.index() as u64) << 32 | at.symbol.index() as u64,
        KeepEnd::Mention(at) => 1 << 63 | at as u64,
    };
    (number(keep.from), number(keep.to), keep.reason, keep.line)
}

struct LivenessBuilder<'a> {
    checkout: &'a CheckoutIndex<'a>,
    liveness: Liveness,
}

impl LivenessBuilder<'_> {
    /// What runs by itself needs its type. A mere namesake shows nothing about its type.
    fn enter(&mut self, symbol: SymbolRef, reason: EntryReason) {
        self.liveness.entries.push((symbol, reason));
        use EntryReason::{OtherBuild, Unexplained, UnresolvedCall};
        let is_guess = matches!(reason, UnresolvedCall | Unexplained | OtherBuild);
        if let Some(owner) = self.checkout.owner(symbol).filter(|_| !is_guess) {
            self.keep(symbol, owner, KeepReason::Owner);
        }
    }

    /// A place counts even in dead code, since nothing shows which symbol's code it runs in.
    fn add_unexplained(&mut self, unexplained: &Unexplained) {
        let checkout = self.checkout;
        let is_reported = |at: SymbolRef| {
            checkout.family(at).is_resolved()
                && !matches!(checkout[at].kind, SymbolKind::Field | SymbolKind::Constructor)
        };
        for (symbol, test) in unexplained.named().filter(|(symbol, _)| is_reported(*symbol)) {
            match test {
                Some((file, line)) => {
                    self.keep_at(SymbolRef::module_of(file), symbol, KeepReason::Word, line);
                }
                None => self.enter(symbol, EntryReason::Unexplained),
            }
        }
    }

    fn keep(&mut self, from: SymbolRef, to: SymbolRef, reason: KeepReason) {
        self.keep_at(from, to, reason, Keep::NO_LINE);
    }

    fn keep_at(&mut self, from: SymbolRef, to: SymbolRef, reason: KeepReason, line: u32) {
        if from != to {
            let (from, to) = (KeepEnd::Symbol(from), KeepEnd::Symbol(to));
            self.liveness.keeps.push(Keep { from, to, reason, line });
        }
    }
}
