//! Choosing between a method and its `const` twin. Values do not carry `const`, so this follows
//! the expression back to a declaration.

use kg_languages::modules::standard::POINTER;
use kg_languages::modules::{ExprRef, In, ScopeRef};
use kg_model::SymbolRef;
use kg_model::facts::{Expr, ScopeKind};
use rustc_hash::FxHashSet;

use crate::syntax::engine::Engine;
use crate::syntax::value::Signature;

impl Engine<'_> {
    /// Of each two overloads that take as many arguments, drops the one that the receiver does not get.
    pub fn keep_by_constness(
        &mut self,
        signatures: &mut Vec<Signature>,
        call: ExprRef,
        pointer_suffix: &str,
    ) {
        let world = self.world;
        let shape =
            |it: &Signature| (world[it.callable].is_constant, world[it.callable].parameters.len());
        let shapes: FxHashSet<_> = signatures.iter().map(shape).collect();
        let has_twin =
            |(is_constant, count): (bool, usize)| shapes.contains(&(!is_constant, count));
        let (Expr::Call { callee, .. }, true) =
            (&world[call], shapes.iter().any(|&it| has_twin(it)))
        else {
            return;
        };
        let is_constant = self.has_constant_receiver(In(call.0, *callee), pointer_suffix);
        let mut kept = Vec::new();
        for signature in signatures.iter() {
            let is_other = shape(signature).0 != is_constant;
            let mut rivals =
                signatures.iter().filter(|it| shape(it) == (is_constant, shape(signature).1));
            // A changeable object still has the `const` methods that take something else.
            let is_hidden = is_other
                && rivals.any(|rival| is_constant || self.takes_the_same(rival, signature));
            kept.extend((!is_hidden).then(|| signature.clone()));
        }
        *signatures = kept;
    }

    fn takes_the_same(&mut self, a: &Signature, b: &Signature) -> bool {
        a.symbol.zip(b.symbol).is_some_and(|(a, b)| self.has_like_parameters(a, b))
    }

    fn has_constant_receiver(&mut self, member: ExprRef, pointer_suffix: &str) -> bool {
        let file = member.0;
        match self.world[member] {
            Expr::Apply { base, .. } => self.has_constant_receiver(In(file, base), pointer_suffix),
            Expr::Member { object, .. } => self.is_constant(In(file, object), pointer_suffix),
            Expr::Name { scope, .. } => self.is_in_constant_method(In(file, scope)),
            _ => false,
        }
    }

    /// Whether the value, or what it points to, is `const`.
    fn is_constant(&mut self, at: ExprRef, pointer_suffix: &str) -> bool {
        self.nested(|this| this.follow_constness(at, pointer_suffix)).unwrap_or(false)
    }

    fn follow_constness(&mut self, at: ExprRef, pointer_suffix: &str) -> bool {
        let (world, file) = (self.world, at.0);
        match &world[at] {
            Expr::Constant(_) => true,
            &Expr::Instance(inner) | &Expr::Project { of: inner, .. } => {
                self.is_constant(In(file, inner), pointer_suffix)
            }
            Expr::Apply { arguments: inner, .. } | Expr::Collection { items: inner, .. } => {
                inner.first().is_some_and(|&it| self.is_constant(In(file, it), pointer_suffix))
            }
            Expr::Call { .. } => {
                let chosen = self.plan(at).and_then(|plan| Some(plan.chosen.first()?.callable));
                let returns = chosen.and_then(|it| Some(In(it.0, world[it].returns?)));
                returns.is_some_and(|ty| self.is_constant(ty, pointer_suffix))
            }
            Expr::Name { .. } | Expr::Member { .. } => {
                match self.named(at, self.want(at, false)).first() {
                    Some(variable) => self.is_constant_variable(variable, at, pointer_suffix),
                    None => self
                        .local_value(at)
                        .is_some_and(|value| self.is_constant(value, pointer_suffix)),
                }
            }
            _ => false,
        }
    }

    fn is_constant_variable(
        &mut self,
        variable: SymbolRef,
        used: ExprRef,
        pointer_suffix: &str,
    ) -> bool {
        let (world, symbol) = (self.world, &self.world[variable]);
        let Some(value) =
            symbol.value.filter(|_| symbol.kind.is_data()).map(|it| In(variable.file, it))
        else {
            return false;
        };
        // A `const` object's fields are `const`, but not what they point to.
        let held = self.value(value);
        let points = held.any(&mut |part| {
            self.outside_name(part).is_some_and(|it| it == POINTER || it.ends_with(pointer_suffix))
        });
        let is_field = world.parent(variable).is_some_and(|owner| world[owner].kind.is_type());
        self.is_constant(value, pointer_suffix)
            || is_field && !points && self.has_constant_receiver(used, pointer_suffix)
    }

    fn is_in_constant_method(&self, In(file, scope): ScopeRef) -> bool {
        let facts = self.world.facts(file);
        let owner = &facts[facts[scope].owner];
        facts[scope].kind != ScopeKind::Members
            && owner.callables.iter().any(|&it| facts[it].is_constant)
    }
}
