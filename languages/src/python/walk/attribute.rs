//! Python: attributes that are not plain fields, because a method sets, deletes or forwards them.

use kg_model::SymbolIx;
use kg_model::facts::{Expr, ExprIx, Meaning, protocol};

use super::Python;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Python> {
    /// After `def __getattr__(name): return getattr(target, name)`, a module or a class also has the
    /// members of `target`.
    pub(super) fn note_forwarding(&mut self, function: SymbolIx) {
        let symbol = &self.facts[function];
        let Some(&callable) = symbol.callables.last().filter(|_| symbol.name == "__getattr__")
        else {
            return;
        };
        let callable = &self.facts[callable];
        let is_named = |at: ExprIx, wanted: &str| matches!(&self.facts[at], Expr::Name { name, .. } if name == wanted);
        let target = callable.results.iter().find_map(|&result| {
            let Expr::Call { callee, arguments, .. } = &self.facts[self.behind_local(result)]
            else {
                return None;
            };
            let ([target, name, ..], [asked]) = (&arguments[..], &callable.parameters[..]) else {
                return None;
            };
            (is_named(*callee, "getattr") && is_named(*name, &asked.name)).then_some(*target)
        });
        if let Some(target) = target {
            self.bind(protocol::FORWARD, Meaning::Local(target));
        }
    }

    /// `del cart.total` calls the deleter, if `total` is a property.
    pub(super) fn delete_statement(&mut self, node: Node<'_>) {
        let list = node.first().filter(|it| it.is("expression_list")).unwrap_or(node);
        for target in list.children() {
            let deleted = self.value(target);
            if let (Expr::Member { object, .. }, Some(name)) =
                (&self.facts[deleted], target.field("attribute"))
            {
                let callee = self.member(*object, &protocol::deleter(name.text()));
                let (arguments, expected) = (Box::default(), ExprIx::UNKNOWN);
                let call = self.add(Expr::Call { callee, arguments, expected });
                self.call_implicitly(call, name);
            }
        }
    }

    /// What the name at `at` was last given in its own scope, or else `at` itself.
    fn behind_local(&self, at: ExprIx) -> ExprIx {
        let Expr::Name { name, scope, .. } = &self.facts[at] else { return at };
        match self.bound_in(*scope, name).map(|it| &self.facts[it].meaning) {
            Some(&Meaning::Local(value)) => value,
            _ => at,
        }
    }

    /// Whether the local `name` holds a new instance of the enclosing class, as it does after
    /// `cart = cls()` or `cart = super().__new__(cls)`.
    pub(super) fn is_new_instance(&self, name: &str) -> bool {
        let is_class = |at: ExprIx| {
            matches!(&self.facts[at], Expr::Name { name, .. }
                if name == "cls" && *name == self.state.receiver)
        };
        let Some(&Meaning::Local(value)) = self.bound(name).map(|it| &self.facts[it].meaning)
        else {
            return false;
        };
        let Expr::Call { callee, arguments, .. } = &self.facts[value] else { return false };
        is_class(*callee)
            || self.facts.spelled_name(*callee) == Some("__new__")
                && arguments.first().is_some_and(|&it| is_class(it))
    }
}
