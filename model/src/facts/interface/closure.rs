//! Finds all that a file's declarations lead to.

use rustc_hash::FxHashMap;

use super::parts::{HasParts, Part};
use crate::facts::{FileFacts, Meaning, ScopeIx};
use crate::node_key;

/// For each item of these lists, whether it is in the interface.
pub(super) struct Closure {
    pub exprs: Vec<bool>,
    pub bindings: Vec<bool>,
    pub scopes: Vec<bool>,
    pub callables: Vec<bool>,
}

/// An item that is in the interface, by its index.
#[derive(Clone, Copy)]
enum Reached {
    Expr(usize),
    Binding(usize),
    Scope(usize),
    Callable(usize),
}

impl Closure {
    /// `facts` stay as they are.
    pub fn of(facts: &mut FileFacts) -> Self {
        let mut closure = Self {
            exprs: vec![false; facts.exprs.len()],
            bindings: vec![false; facts.bindings.len()],
            scopes: vec![false; facts.scopes.len()],
            callables: vec![false; facts.callables.len()],
        };
        let mut pending = vec![Reached::Scope(ScopeIx::FILE.index()), Reached::Expr(0)];
        facts.visit_declarations(&mut |part| pending.extend(Reached::by(part)));
        // What a scope brings with it: its function, and all of its bindings unless they are locals.
        let mut of_scopes = vec![Vec::new(); facts.scopes.len()];
        let mut locals = FxHashMap::<_, Vec<_>>::default();
        for (index, callable) in facts.callables.iter().enumerate() {
            callable.scope.inspect(|it| of_scopes[it.index()].push(Reached::Callable(index)));
        }
        for (index, binding) in facts.bindings.iter().enumerate() {
            let reached = Reached::Binding(index);
            if matches!(binding.meaning, Meaning::Symbol(_) | Meaning::Alias { .. }) {
                pending.push(reached);
            } else if facts[binding.scope].kind.has_members() {
                of_scopes[binding.scope.index()].push(reached);
            } else {
                locals.entry((binding.scope, node_key(&binding.name))).or_default().push(reached);
            }
        }
        while let Some(reached) = pending.pop() {
            if std::mem::replace(closure.mark_of(reached), true) {
                continue;
            }
            // The locals of one name in one scope stay together, since a look-up chooses among them.
            let mut take_locals = |key| pending.extend(locals.remove(&key).into_iter().flatten());
            match reached {
                Reached::Expr(at) => facts.looked_up_by(&facts.exprs[at]).for_each(take_locals),
                Reached::Binding(at) => {
                    take_locals((facts.bindings[at].scope, node_key(&facts.bindings[at].name)));
                }
                Reached::Scope(at) => pending.append(&mut of_scopes[at]),
                Reached::Callable(_) => {}
            }
            let visit = &mut |part: Part<'_>| pending.extend(Reached::by(part));
            match reached {
                Reached::Expr(at) => facts.exprs[at].visit(visit),
                Reached::Binding(at) => facts.bindings[at].visit(visit),
                Reached::Scope(at) => facts.scopes[at].visit(visit),
                Reached::Callable(at) => facts.callables[at].visit(visit),
            }
        }
        closure
    }

    fn mark_of(&mut self, reached: Reached) -> &mut bool {
        match reached {
            Reached::Expr(at) => &mut self.exprs[at],
            Reached::Binding(at) => &mut self.bindings[at],
            Reached::Scope(at) => &mut self.scopes[at],
            Reached::Callable(at) => &mut self.callables[at],
        }
    }
}

impl Reached {
    fn by(part: Part<'_>) -> Option<Self> {
        match part {
            Part::Expr(it) => Some(Self::Expr(it.index())),
            Part::Binding(it) => Some(Self::Binding(it.index())),
            Part::Scope(it) => Some(Self::Scope(it.index())),
            Part::Callable(it) => Some(Self::Callable(it.index())),
            Part::Line(_) | Part::Offset(_) => None,
        }
    }
}
