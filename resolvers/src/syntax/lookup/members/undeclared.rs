//! Whether a member that no step finds is external, or unresolved.

use kg_languages::semantics::{Undeclared, Want};
use kg_model::UnresolvedReason;

use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Named, Value};

impl Engine<'_> {
    /// Whether a member that no known type declares comes from outside the project.
    pub fn undeclared_member(&mut self, receiver: &Value, name: &str, want: Want) -> Named {
        let ancestry = self.ancestry(receiver);
        if ancestry.iter().any(Value::is_unexplained) {
            return Named::Unknown(UnresolvedReason::UnknownImport);
        }
        let is_outside = |ancestor: &Value| {
            *ancestor == Value::Opaque
                || self
                    .outside_name(ancestor)
                    .is_some_and(|name| !self.semantics.standard.empty_bases.contains(&name))
        };
        let has_outside_type =
            ancestry.iter().any(is_outside) && !ancestry.contains(&Value::Unknown);
        let is_project = receiver.symbol().is_some_and(|symbol| self.world.is_project(symbol));
        let undeclared = self.semantics.members.undeclared;
        let may_be_in_project = match undeclared {
            Undeclared::OutsideBase => false,
            Undeclared::AnyTrait => is_project || self.may_hide_project_type(receiver, name, want),
            Undeclared::AnyExtension => has_outside_type,
            Undeclared::RunTime { catch_alls, .. } => {
                has_outside_type && self.may_forward(receiver, &ancestry, catch_alls)
            }
        };
        match (undeclared, receiver.plain()) {
            _ if may_be_in_project => self.unless_namesake(name, UnresolvedReason::UnknownMember),
            _ if has_outside_type => Named::Value(Value::Opaque),
            // A type parameter has only the members of its traits, so it is no unknown receiver.
            (_, Value::Parameter(_)) if undeclared != Undeclared::AnyTrait => {
                Named::Unknown(UnresolvedReason::UnknownReceiver)
            }
            (Undeclared::RunTime { .. }, _) => Named::Unknown(UnresolvedReason::UnknownMember),
            _ => self.unless_namesake(name, UnresolvedReason::UnknownMember),
        }
    }

    /// External, unless the project has something of this name that it might be.
    pub fn unless_namesake(&self, name: &str, reason: UnresolvedReason) -> Named {
        if self.dialect.has_name(name) {
            Named::Unknown(reason)
        } else {
            Named::Value(Value::Opaque)
        }
    }

    /// Whether a class of the project may hand a member that it lacks to other code, as a facade does.
    fn may_forward(&mut self, receiver: &Value, ancestry: &[Value], catch_alls: &[&str]) -> bool {
        let world = self.world;
        let is_project = |ty: &Value| ty.symbol().is_some_and(|ty| world.is_project(ty));
        if !ancestry.iter().any(is_project) {
            return false;
        }
        // `super` asks for the base's own member, whose namesake is nearly always the caller.
        let is_super = matches!(receiver, Value::This(bases) if matches!(**bases, Value::All(_)));
        let is_unlisted = |ty: &Value| match ty.head() {
            Some(Head::Foreign(name)) => {
                !self.semantics.standard.empty_bases.contains(&name.as_str())
            }
            _ => *ty == Value::Opaque,
        };
        if !is_super && ancestry.iter().any(is_unlisted) {
            return true;
        }
        catch_alls.iter().any(|name| {
            [false, true].into_iter().any(|via_type| {
                let found = self.declared_member(receiver, name, Want::Method, via_type);
                found.and_then(|it| it.first()).is_some_and(|it| world.is_project(it))
            })
        })
    }
}
