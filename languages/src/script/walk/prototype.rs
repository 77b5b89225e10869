//! JavaScript: inheritance and members that are set up through prototypes.

use kg_model::facts::{Base, BaseKind, Expr, ExprIx, Meaning};

use super::{Script, is_dotted};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Script> {
    /// `Child.prototype = Object.create(Parent.prototype)`, or `= new Parent()`.
    pub(super) fn note_prototype(&mut self, target: Node<'_>, value: Node<'_>) -> Option<()> {
        let parent = match value.field("constructor") {
            Some(class) => class,
            None if value.field_text("function") == "Object.create" => {
                class_of(value.items("arguments").next()?)?
            }
            None => return None,
        };
        self.inherit(class_of(target)?, parent)
    }

    /// `util.inherits(Child, Parent)`, or `Object.setPrototypeOf` of their prototypes.
    pub(super) fn note_inheritance(&mut self, call: Node<'_>) -> Option<()> {
        let mut arguments = call.items("arguments");
        match (call.field_text("function"), arguments.next()?, arguments.next()?) {
            ("inherits" | "util.inherits", child, parent) => self.inherit(child, parent),
            ("Object.setPrototypeOf", child, parent) => {
                self.inherit(class_of(child)?, class_of(parent)?)
            }
            _ => None,
        }
    }

    /// `Object.assign(Class.prototype, { … })`.
    pub(super) fn assigned_prototype(&mut self, call: Node<'_>) -> Option<ExprIx> {
        let function =
            call.field("function").filter(|function| function.text() == "Object.assign")?;
        let [target, members] = call.items("arguments").collect::<Vec<_>>()[..] else {
            return None;
        };
        class_of(target).filter(|_| members.is("object"))?;
        let callee = self.value(function);
        self.call(callee, std::iter::once(target));
        Some(self.prototype_members(target, members))
    }

    /// Adds the properties of the literal `object` to the class whose prototype `target` is.
    pub(super) fn prototype_members(&mut self, target: Node<'_>, object: Node<'_>) -> ExprIx {
        self.restoring(|this| {
            let outer = (this.here.this, this.here.members);
            let members = this.extend(target);
            this.object_members(object, ExprIx::UNKNOWN, outer);
            this.add(Expr::Object(members))
        })
    }

    fn inherit(&mut self, child: Node<'_>, parent: Node<'_>) -> Option<()> {
        let Meaning::Symbol(symbol) = self.facts[self.bound(child.text())?].meaning else {
            return None;
        };
        let ty = self.silently(|this| this.value(Some(parent).filter(|&parent| is_dotted(parent))));
        let position = self.position(parent);
        self.facts[symbol].bases.push(Base { ty, kind: BaseKind::Extends, position });
        Some(())
    }
}

/// The `Class` of `Class.prototype`.
pub(super) fn class_of(prototype: Node<'_>) -> Option<Node<'_>> {
    prototype
        .field("object")
        .filter(|_| prototype.field_text("property") == "prototype" && is_dotted(prototype))
}
