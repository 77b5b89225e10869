//! Bare names that mean a member of the type around them.

use kg_languages::modules::{Module, ScopeRef};
use kg_languages::semantics::Want;
use kg_model::Rule;

use crate::syntax::engine::Engine;
use crate::syntax::lookup::members::MemberSearch;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    pub fn enclosing_member(&mut self, scope: ScopeRef, name: &str, want: Want) -> Option<Named> {
        let this = self.this(scope);
        if let Value::Module(Module::Package(number)) = *this.plain() {
            return self.namespace_member(
                self.dialect.namespaces.path(number),
                scope.0,
                name,
                want,
            );
        }
        self.declared_member(&this, name, want, false).map(|found| found.by(Rule::SelfMember))
    }

    /// What the type around a name declares itself, without what it inherits.
    pub fn enclosing_constant(&mut self, scope: ScopeRef, name: &str, want: Want) -> Option<Named> {
        let receiver = &self.this(scope);
        let search = MemberSearch { receiver, name, want, via_type: false };
        self.own_member(receiver.plain(), search).map(|found| found.by(Rule::Scope))
    }
}
