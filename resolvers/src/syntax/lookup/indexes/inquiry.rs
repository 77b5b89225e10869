//! What a name is looked up for, so that a search among very many overloads can skip most of them.
//!
//! In `writer.write(disc)`, only the overloads of `write` that may take a `Disc` matter. The search
//! finds the overloads far below the code that knows the call, so the engine carries the call along.

use kg_languages::modules::ExprRef;
use kg_languages::semantics::Want;
use kg_model::{SymbolRef, UnresolvedReason};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// It holds for one evaluation. A memoised one starts with none, since others share its answer.
#[derive(Clone, Default)]
pub(in crate::syntax) struct Inquiry {
    pub purpose: Purpose,
    /// The receiver, while extension functions are looked for.
    pub receiver: Option<Value>,
    pub narrowing: Narrowing,
}

#[derive(Clone, Copy, Default)]
pub(in crate::syntax) enum Purpose {
    /// Every overload is wanted, however many there are.
    #[default]
    All,
    /// The name is used without arguments, as in an import.
    Name(ExprRef),
    Call {
        callee: ExprRef,
        call: ExprRef,
    },
    /// Only overloads with the parameters of this function are wanted.
    Like(SymbolRef),
}

/// What the searches of an inquiry have left out. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::syntax) enum Narrowing {
    #[default]
    None,
    /// Only overloads that the inquiry would have dropped anyway.
    Exact,
    /// Overloads that cannot take the arguments. They matter only if the others cannot either.
    ByArguments,
    /// Nothing tells the overloads apart, and there are too many to list.
    TooMany,
}

impl Engine<'_> {
    /// Runs `search` for `purpose`, and also says what it left out.
    pub fn inquire<T>(
        &mut self,
        purpose: Purpose,
        search: impl FnOnce(&mut Self) -> T,
    ) -> (T, Narrowing) {
        let outer = std::mem::replace(&mut self.inquiry, Inquiry { purpose, ..Inquiry::default() });
        let found = search(self);
        (found, std::mem::replace(&mut self.inquiry, outer).narrowing)
    }

    /// What the name at `at` means, without the overloads that `call` cannot mean.
    pub fn resolve_for(&mut self, at: ExprRef, want: Want, call: Option<ExprRef>) -> Named {
        let purpose = call.map_or(Purpose::Name(at), |call| Purpose::Call { callee: at, call });
        let (named, narrowing) = self.inquire(purpose, |this| this.resolve(at, want));
        let is_overload =
            |it: SymbolRef| !self.world[it].kind.is_type() && !self.world[it].callables.is_empty();
        if narrowing <= Narrowing::Exact || !named.first().is_some_and(is_overload) {
            return named;
        }
        match (narrowing, call) {
            (Narrowing::TooMany, _) => Named::Unknown(UnresolvedReason::TooComplex),
            (_, Some(call)) if !self.may_take(&named, call) => self.resolve_for(at, want, None),
            _ => named,
        }
    }

    /// What an import means. One that names too many overloads is followed again for each use,
    /// whose arguments may tell them apart.
    pub fn imported_name(&mut self, target: ExprRef, want: Want) -> Named {
        match self.named(target, want) {
            named @ Named::Unknown(UnresolvedReason::TooComplex) => {
                self.nested(|this| this.resolve(target, want)).unwrap_or(named)
            }
            named => named,
        }
    }
}
