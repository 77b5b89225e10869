//! Finds entry points, and the ways other than edges in which one symbol keeps another alive.
//!
//! When in doubt a symbol is kept, with a reason of low confidence. Symbols that are never reported
//! as dead, such as fields, are kept by their owner. That way, deleting what is reported never
//! breaks the code that remains.

mod checkout;
mod entries;
mod escapes;
mod members;
mod mentions;
mod namesakes;

use kg_model::liveness::{EntryReason, Keep, KeepEnd, KeepReason, Liveness};
use kg_model::{Layout, Links, SourceFile, SymbolKind, SymbolRef};
use rayon::prelude::*;

pub use self::checkout::CheckoutIndex;
pub(crate) use self::mentions::innermost_by_line;
use crate::unexplained::Unexplained;

/// What the project's own settings add.
pub struct Settings<'a> {
    /// Overrides what the manifests say about whether outside code uses the public API.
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
    // Mentions are referred to by index, and only the first search creates any. So the indices stay
    // valid when the results are joined.
    let searches: [&(dyn Fn(&mut LivenessBuilder) + Sync); _] = [
        &|found| found.add_mentions(),
        &|found| found.add_members(),
        &|found| found.add_indirect_keeps(),
        &entries,
        &|found| found.add_unexplained(unexplained),
    ];
    let mut liveness = Liveness::default();
    let all = searches.into_par_iter().map(find).collect::<Vec<_>>();
    liveness.keeps.reserve_exact(all.iter().map(|it| it.keeps.len()).sum());
    for mut found in all {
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
        KeepEnd::Mention(at) => 1 << 63 | at.index() as u64,
    };
    (number(keep.from), number(keep.to), keep.reason, keep.line)
}

struct LivenessBuilder<'a> {
    checkout: &'a CheckoutIndex<'a>,
    liveness: Liveness,
}

impl LivenessBuilder<'_> {
    /// Marks an entry point. An entry point that is a method keeps its class alive too, unless it
    /// is only a guess from its name.
    fn enter(&mut self, symbol: SymbolRef, reason: EntryReason) {
        self.liveness.entries.push((symbol, reason));
        use EntryReason::{OtherBuild, Unexplained, UnresolvedCall};
        let is_guess = matches!(reason, UnresolvedCall | Unexplained | OtherBuild);
        if let Some(owner) = self.checkout.owner(symbol).filter(|_| !is_guess) {
            self.keep(symbol, owner, KeepReason::Owner);
        }
    }

    /// An unexplained occurrence counts even in dead code, since it is unknown which symbol runs
    /// it.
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
