//! JavaScript: members that an assignment adds without declaring a symbol.

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, protocol};

use super::Script;
use super::assignment::is_class_name;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

impl Extractor<'_, Script> {
    /// Whether `object.name = value` builds the object up, rather than changing its state.
    pub(super) fn adds_member(&self, object: Node<'_>, value: ExprIx) -> bool {
        match self.facts[value] {
            Expr::Symbol(_) => object.is("identifier"),
            Expr::Name { .. }
            | Expr::Member { .. }
            | Expr::Module(_)
            | Expr::Call { .. }
            | Expr::New { .. }
            | Expr::Object(_) => self.facts.language == JAVASCRIPT && self.is_own_object(object),
            _ => false,
        }
    }

    /// `this.cart = new Cart()` in a method of a prototype or an object, where it declares no symbol.
    pub(super) fn assign_late_field(&mut self, name: Node<'_>, value: ExprIx) -> Option<()> {
        let members = self.here.members.filter(|_| self.facts.language == JAVASCRIPT)?;
        let is_new = matches!(self.facts[value], Expr::New { .. });
        if is_new && self.bound_in(members, name.text()).is_none() {
            self.bind_in(members, name.text(), 0, Meaning::Local(value));
        }
        Some(())
    }

    /// `this[kCart] = …`, where the key is a constant of the file or an import. The member is named
    /// by its spelling.
    pub(super) fn assign_keyed_field(
        &mut self,
        key: Option<Node<'_>>,
        value: ExprIx,
    ) -> Option<()> {
        let (key, members) = (key?.text(), self.here.members?);
        if self.facts[self.bound(key)?].scope != ScopeIx::FILE
            || self.facts[value].literal().is_some()
        {
            return None;
        }
        let name = format!("[{key}]");
        if self.bound_in(members, &name).is_none() {
            self.bind_in(members, &name, 0, Meaning::Local(value));
        }
        Some(())
    }

    /// What a member that is given `value` means.
    pub(super) fn meaning_of(&self, value: ExprIx) -> Meaning {
        match self.facts[value] {
            Expr::Name { .. } | Expr::Member { .. } | Expr::Symbol(_) | Expr::Module(_) => {
                Meaning::Alias { target: value, reexported: false }
            }
            _ => Meaning::Local(value),
        }
    }

    /// Makes `name` a member of `object` that means what `value` names.
    pub(super) fn attach(&mut self, object: Node<'_>, name: Node<'_>, value: ExprIx) {
        self.restoring(|this| {
            this.extend(object);
            this.bind(name.text(), this.meaning_of(value));
            if is_class_name(object) {
                this.bind_local(protocol::STATIC, 0, ExprIx::UNKNOWN);
            } else {
                this.note_receiver(value, this.here.this);
            }
        });
    }
}
