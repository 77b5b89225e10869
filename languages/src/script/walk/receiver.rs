//! JavaScript: what `this` means in a function that is declared on its own.

use kg_model::SymbolIx;
use kg_model::facts::{Expr, ExprIx, ScopeKind};
use rustc_hash::FxHashMap;

use super::Script;
use super::function::unwrapped;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

/// How many uses of a function are asked what its receiver is.
const MAX_USES: usize = 16;

impl Extractor<'_, Script> {
    /// Leaves `this` in the current function open until [`Self::settle_receivers`].
    pub(super) fn open_receiver(&mut self) {
        self.here.this = self.add(Expr::Unknown);
        self.state.open_receivers.insert(self.here.symbol, self.here.this);
    }

    /// After `{ total }` or `Cart.prototype.total = total`, the function runs on that object.
    pub(super) fn note_receiver(&mut self, function: ExprIx, receiver: ExprIx) {
        if self.facts.language == JAVASCRIPT && matches!(self.facts[function], Expr::Name { .. }) {
            self.state.given_receivers.push((function, receiver));
        }
    }

    /// `total.call(cart)`, `total.apply(cart)` or `total.bind(cart)`.
    pub(super) fn note_passed_receiver(&mut self, call: ExprIx) {
        if let Expr::Call { callee, arguments, .. } = &self.facts[call]
            && let Expr::Member { object, name, .. } = &self.facts[*callee]
            && let ("call" | "apply" | "bind", Some(&receiver)) = (name.as_str(), arguments.first())
        {
            self.note_receiver(*object, receiver);
        }
    }

    /// Whether the closure is the one in `function () { … }.bind(this)`.
    pub(super) fn is_bound_to_this(closure: Node<'_>) -> bool {
        let mut holders = std::iter::successors(closure.parent(), |it| it.parent());
        let member = holders.find(|it| !it.is("parenthesized_expression"));
        member.is_some_and(|member| {
            matches!(member.field_text("property"), "bind" | "call" | "apply")
                && member.field("object").map(unwrapped) == Some(closure)
                && holders.next().is_some_and(|call| {
                    call.items("arguments").next().is_some_and(|first| first.is("this"))
                })
        })
    }

    /// Runs after the walk, because a function may be used above its declaration.
    pub(super) fn settle_receivers(&mut self) {
        let mut given = FxHashMap::<ExprIx, Vec<ExprIx>>::default();
        for &(function, receiver) in &self.state.given_receivers {
            let this =
                self.function_named(function).and_then(|it| self.state.open_receivers.get(&it));
            if let Some(&this) = this {
                given.entry(this).or_default().push(receiver);
            }
        }
        // `helper.call(this)` passes on what its own function was given.
        let settled = given.iter().map(|(&this, direct)| {
            let (mut reached, mut next) =
                (Vec::from_iter(direct.iter().copied().take(MAX_USES)), 0);
            while let Some(passed) = reached.get(next).filter(|_| next < MAX_USES) {
                reached.extend(given.get(passed).into_iter().flatten().take(MAX_USES));
                next += 1;
            }
            reached.retain(|&it| matches!(self.facts[it], Expr::This(_) | Expr::Name { .. }));
            reached.sort();
            reached.dedup();
            (this, reached)
        });
        for (this, receivers) in Vec::from_iter(settled).into_iter().filter(|it| !it.1.is_empty()) {
            self.facts[this] = Expr::Either(receivers.into());
        }
    }

    fn function_named(&self, name: ExprIx) -> Option<SymbolIx> {
        let Expr::Name { name, scope, .. } = &self.facts[name] else { return None };
        let mut scopes = std::iter::successors(Some(*scope), |&scope| self.facts[scope].parent);
        // In `{ total }`, the key itself is bound under the same name.
        let scope = scopes.find(|&scope| {
            self.facts[scope].kind != ScopeKind::Members && self.bound_in(scope, name).is_some()
        });
        self.symbol_in(scope?, name)
    }
}
