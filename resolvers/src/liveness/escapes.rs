//! `KEEPS` from code that may use any member of a module or a type, as `Object.keys(tasks)` may.

use std::collections::BTreeMap;

use kg_model::liveness::{Keep, KeepEnd, KeepReason, MentionIx};
use kg_model::{SymbolRef, symbol_ids};

use super::LivenessBuilder;

/// Users and members are joined through a `Mention` where there are more than this many of both.
const MAX_DIRECT: usize = 32;

/// The users of each group of members, with their lines.
#[derive(Default)]
pub(super) struct Escapes(BTreeMap<(SymbolRef, Members), Vec<(SymbolRef, u32)>>);

/// Which members of a module or a type may be used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Members {
    Exports,
    TopLevel,
    /// The methods of a type, of its subtypes, and of the bases of those.
    Methods,
}

impl Escapes {
    pub fn add(&mut self, user: SymbolRef, whole: SymbolRef, members: Members, line: u32) {
        self.0.entry((whole, members)).or_default().push((user, line));
    }
}

impl LivenessBuilder<'_> {
    pub(super) fn keep_escaped(&mut self, escapes: Escapes) {
        for ((whole, members), users) in escapes.0 {
            let kept = self.members_of(whole, members);
            let reason = if members == Members::Methods {
                KeepReason::Reflection
            } else {
                KeepReason::Escape
            };
            if users.len().min(kept.len()) <= MAX_DIRECT {
                for (user, line) in users {
                    kept.iter().for_each(|&member| self.keep_at(user, member, reason, line));
                }
                continue;
            }
            let mention = KeepEnd::Mention(MentionIx::new(self.liveness.mentions.len()));
            let name = self.mention_name(whole, members);
            self.liveness.mentions.push((self.checkout.family(whole), name.into()));
            let uses = users.into_iter().map(|(user, line)| (KeepEnd::Symbol(user), mention, line));
            let kept = kept.into_iter().map(|it| (mention, KeepEnd::Symbol(it), Keep::NO_LINE));
            let keeps = uses.chain(kept).map(|(from, to, line)| Keep { from, to, reason, line });
            self.liveness.keeps.extend(keeps);
        }
    }

    fn members_of(&self, whole: SymbolRef, members: Members) -> Vec<SymbolRef> {
        let checkout = self.checkout;
        match members {
            Members::Exports => checkout.exports.closure([whole]),
            Members::TopLevel => {
                checkout.symbols_in(whole.file).filter(|&at| checkout.is_top_level(at)).collect()
            }
            Members::Methods => {
                let related = checkout.bases.closure(checkout.subtypes.closure([whole]));
                let members = related.iter().flat_map(|&ty| checkout.members.of(ty));
                members.copied().filter(|&member| !checkout[member].kind.is_data()).collect()
            }
        }
    }

    /// It holds a space, and so differs from the mention of any name.
    fn mention_name(&self, whole: SymbolRef, members: Members) -> String {
        let file = self.checkout.file(whole);
        let id = symbol_ids(&file.path, &file.facts).swap_remove(whole.symbol.index());
        match members {
            Members::Exports => format!("exports of {id}"),
            Members::TopLevel => format!("top level of {id}"),
            Members::Methods => format!("methods of {id}"),
        }
    }
}
