//! Possible edges for a member of a receiver whose type is not known.

use kg_languages::modules::ExprRef;
use kg_model::facts::Reference;
use kg_model::{EdgeKind, ReferenceKind, Rule};

use super::Linker;

impl Linker<'_> {
    pub(super) fn guess_call(&mut self, site: &Reference, callee: ExprRef, name: &str) {
        let world = self.engine.world;
        let member = self.engine.member_of_namesake(callee);
        if let Some(method) = member.filter(|&it| world[it].kind.is_function()) {
            self.add_at(site, method, EdgeKind::Calls, Rule::ReceiverGuess);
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
        let getter = self.engine.member_of_namesake(member).filter(|&it| world[it].is_property);
        let Some(getter) = getter else { return };
        let setter = self.engine.setter_beside(getter).filter(|_| kind == ReferenceKind::Write);
        self.add_at(
            site,
            setter.unwrap_or(getter),
            EdgeKind::References(kind),
            Rule::ReceiverGuess,
        );
    }
}
