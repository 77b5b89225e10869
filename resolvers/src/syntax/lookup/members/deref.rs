//! Members behind smart pointers.

use kg_languages::modules::In;
use kg_languages::semantics::{Pointers, Want};
use kg_model::facts::{Receiver, protocol};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Named, Value};

/// How many smart pointers a member is looked for behind.
const MAX_DEREFERENCES: usize = 8;

impl Engine<'_> {
    /// If nothing is found, `receiver` is left at the innermost type.
    pub fn behind_pointers(
        &mut self,
        receiver: &mut Value,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        for _ in 0..MAX_DEREFERENCES {
            let inner = self.protocol_value(receiver, protocol::DEREF)?;
            if !inner.is_known() || matches!(inner, Value::Either(_)) {
                return Some(self.member(&inner, name, want));
            }
            *receiver = inner;
            if let found @ Some(_) = self.instance_member(receiver, name, want) {
                return found;
            }
        }
        None
    }

    /// A declared member, unless it is meant for the type that `receiver` points to.
    pub fn instance_member(&mut self, receiver: &Value, name: &str, want: Want) -> Option<Named> {
        self.declared_member(receiver, name, want, false)
            .filter(|found| !self.takes_as_wrapper(found, receiver))
    }

    /// What `pointer` stands for when it is called, indexed or iterated.
    pub fn auto_deref(&mut self, pointer: &Value) -> Option<Value> {
        match self.semantics.expressions.pointers {
            Pointers::Explicit => None,
            Pointers::AutoDeref => self.protocol_value(pointer, protocol::DEREF),
        }
    }

    /// What an outside type's own `operator->` leads to. `None` if `pointer` is of no such type.
    pub fn behind_unknown_pointer(&mut self, pointer: &Value) -> Option<Value> {
        // Where members are looked for behind pointers anyway, that search decides.
        if self.semantics.expressions.pointers == Pointers::AutoDeref {
            return None;
        }
        let (world, ancestry) = (self.world, self.ancestry(pointer));
        let foreign = ancestry.iter().find(|it| matches!(it.head(), Some(Head::Foreign(_))))?;
        let holds_project_type =
            foreign.any(&mut |part| part.symbol().is_some_and(|ty| world.is_project(ty)));
        Some(if holds_project_type { Value::Unknown } else { Value::Opaque })
    }

    /// An unknown wrapper may dereference to a type in it, through any number of other wrappers.
    pub fn may_hide_project_type(&mut self, receiver: &Value, name: &str, want: Want) -> bool {
        let is_foreign = |ty: &Value| matches!(ty.head(), Some(Head::Foreign(_)));
        if !is_foreign(receiver) || !self.dialect.has_name(name) {
            return false;
        }
        let mut pending = receiver.arguments().to_vec();
        while let Some(inner) = pending.pop() {
            if is_foreign(&inner) {
                pending.extend_from_slice(inner.arguments());
                continue;
            }
            let member = self.nested(|this| this.member(&inner, name, want).first()).flatten();
            if inner == Value::Unknown || member.is_some_and(|it| self.world.is_project(it)) {
                return true;
            }
            // Only arguments are followed, since types may dereference to each other in a circle.
            let target = self.protocol_value(&inner, protocol::DEREF);
            if target.is_some_and(|it| is_foreign(&it) || inner.arguments().contains(&it)) {
                pending.extend_from_slice(inner.arguments());
            }
        }
        false
    }

    /// With `self: Pin<&mut Self>`, a pinned receiver runs the method of the type in it.
    fn takes_as_wrapper(&mut self, method: &Named, receiver: &Value) -> bool {
        let callable = method
            .first()
            .and_then(|method| Some(In(method.file, *self.world[method].callables.first()?)));
        callable.is_some_and(|callable| self.world[callable].receiver == Receiver::Wrapped)
            && self.outside_name(receiver).is_some()
            && self.protocol_value(receiver, protocol::DEREF).is_some()
    }
}
