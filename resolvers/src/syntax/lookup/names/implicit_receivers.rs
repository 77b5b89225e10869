//! Bare names that mean a member or an extension of a receiver that is not written.

use kg_languages::modules::{In, ScopeRef};
use kg_languages::semantics::{Addition, Receivers, Want};
use kg_model::Rule;
use kg_model::facts::{Meaning, ScopeKind, protocol};

use crate::syntax::engine::Engine;
use crate::syntax::value::Named;

impl Engine<'_> {
    /// What the receiver that `scope` brings adds to a bare name that is written in `start`.
    pub fn through_receiver(
        &mut self,
        scope: ScopeRef,
        start: ScopeRef,
        name: &str,
        want: Want,
    ) -> Vec<Named> {
        let mut found = Vec::new();
        if want == Want::Type || self.semantics.names.receivers == Receivers::Written {
            return found;
        }
        let receiver = match self.world.bindings(scope, protocol::RECEIVER).next() {
            Some(local) if let Meaning::Local(value) = self.world[local].meaning => {
                let receiver = self.value(In(scope.0, value));
                let member = self.declared_member(&receiver, name, want, false);
                found.extend(member.map(|member| member.by(Rule::InferredType)));
                receiver
            }
            _ if self.world[scope].kind == ScopeKind::Members => self.this(scope),
            _ => return found,
        };
        if !receiver.is_known() || name.starts_with('.') {
            return found;
        }
        let is_sure = |it: &Named| matches!(it, Named::Symbols(it) if it.rule == Rule::Extension);
        for addition in self.semantics.members.additions {
            match addition {
                Addition::Getters(prefixes) => {
                    found.extend(self.getter(&receiver, name, want, prefixes))
                }
                Addition::ExtensionFunctions => {
                    let extensions = self.extension_functions(&receiver, start, name, want);
                    found.extend(extensions.into_iter().filter(is_sure));
                }
            }
        }
        found
    }
}
