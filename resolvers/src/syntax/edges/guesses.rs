//! Edges for a member of a receiver whose type is not known, going by names.

use kg_languages::modules::ExprRef;
use kg_model::facts::Reference;
use kg_model::{EdgeKind, ReferenceKind, Rule, SymbolRef};

use super::Linker;

impl Linker<'_> {
    pub(super) fn guess_call(&mut self, site: &Reference, callee: ExprRef, name: &str) {
        let world = self.engine.world;
        let member = self.likely_member(callee);
        if let Some((method, rule)) = member.filter(|it| world[it.0].kind.is_function()) {
            self.add_at(site, method, EdgeKind::Calls, rule);
        } else if let Some(only) = self.engine.dialect.guessed_method(name) {
            self.add_at(site, only, EdgeKind::Calls, Rule::NameGuess);
        }
    }

    /// Reading or writing a property runs code only if it has accessors.
    pub(super) fn guess_accessor(
        &mut self,
        site: &Reference,
        member: ExprRef,
        kind: ReferenceKind,
    ) {
        let world = self.engine.world;
        let kind = match kind {
            ReferenceKind::Value => ReferenceKind::Read,
            ReferenceKind::Write => kind,
            _ => return,
        };
        let getter = self.likely_member(member).filter(|it| world[it.0].is_property);
        let Some((getter, rule)) = getter else { return };
        let setter = self.engine.setter_beside(getter).filter(|_| kind == ReferenceKind::Write);
        self.add_at(site, setter.unwrap_or(getter), EdgeKind::References(kind), rule);
    }

    fn likely_member(&mut self, member: ExprRef) -> Option<(SymbolRef, Rule)> {
        match self.engine.member_of_callback_parameter(member) {
            Some(found) => Some((found, Rule::CallbackParameter)),
            None => Some((self.engine.member_of_namesake(member)?, Rule::ReceiverGuess)),
        }
    }
}
