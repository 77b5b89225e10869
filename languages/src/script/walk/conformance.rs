//! TypeScript: the functions that implement a declared type's members without a class.

use kg_model::facts::{Expr, ExprIx, Projection, StoredFunction};

use super::function::unwrapped;
use super::{Script, key_text};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

impl Extractor<'_, Script> {
    /// In `const door: Door = { open }`, the function `open` implements `Door.open`.
    pub(super) fn note_stored(&mut self, slot: ExprIx, function: ExprIx) {
        let is_named = matches!(self.facts[function], Expr::Name { .. } | Expr::Member { .. });
        if is_named && slot != ExprIx::UNKNOWN && self.facts.language != JAVASCRIPT {
            self.facts.stored_functions.push(StoredFunction { slot, place: None, function });
        }
    }

    /// Remembers that the variable `object` is given a member, for [`Self::note_returned`].
    pub(super) fn note_given_member(&mut self, object: Node<'_>, name: &str) {
        if self.facts.language != JAVASCRIPT
            && let Some(variable) = self.bound(unwrapped(object).text())
        {
            self.state.given_members.entry(variable).or_default().push(name.into());
        }
    }

    /// As [`Self::note_given_member`], for each key in `const variable = { … }`.
    pub(super) fn note_literal_members(&mut self, variable: Node<'_>, literal: Node<'_>) {
        for member in literal.children().filter(|it| !it.is("spread_element")) {
            let key = member.field("key").or(member.field("name")).unwrap_or(member);
            self.note_given_member(variable, key_text(key));
        }
    }

    /// In `function make(): Door { const door = { open() {} }; return door; }`, the members of the
    /// variable implement those of the declared result.
    pub(super) fn note_returned(&mut self, returned: Option<Node<'_>>) -> Option<()> {
        let declared = self.facts[self.here.callable?].returns?;
        let variable = returned.map(unwrapped).filter(|it| it.is("identifier"))?;
        let names = self.state.given_members.get(&self.bound(variable.text())?)?.clone();
        let (given, result) = (self.name(variable), self.add(Expr::Instance(declared)));
        let result = self.project(result, Projection::Await);
        for name in names {
            let (slot, function) = (self.member(result, &name), self.member(given, &name));
            self.note_stored(slot, function);
        }
        Some(())
    }
}
