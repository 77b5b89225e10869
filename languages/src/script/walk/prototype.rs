//! JavaScript: inheritance and members that are set up through prototypes.

use kg_model::facts::{Base, BaseKind, Expr, ExprIx, Meaning, ScopeIx, protocol};

use super::assignment::is_exports;
use super::{Script, is_dotted, key_text};
use crate::conventions::lists;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// What the functions that give their first argument the members of the others are called, in the
/// language and in libraries. A wrong guess is harmless, since only a missing member is looked for there.
const MIXING_FUNCTIONS: &str = "assign setPrototypeOf extend mixin merge";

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

    /// `Object.assign(cart, events)` and the like, once it has been walked as `call`.
    pub(super) fn note_mixins(&mut self, node: Node<'_>, call: ExprIx) -> Option<()> {
        let function = node.field("function")?;
        let name = function.field("property").unwrap_or(function).text();
        let target = node.items("arguments").next().filter(|_| lists(MIXING_FUNCTIONS, name))?;
        let Expr::Call { arguments, .. } = &self.facts[call] else { return None };
        let sources = arguments.get(1..)?.to_vec();
        if is_exports(target) && function.text() == "Object.assign" {
            for (literal, &source) in node.items("arguments").skip(1).zip(&sources) {
                self.export_keys(literal, source);
            }
        }
        let members = self.mix_in(target, &sources)?;
        // Other functions may leave the members that are already there.
        if function.text() == "Object.assign" {
            let name = class_of(target).map_or(protocol::COPIED, |_| protocol::COPIED_TO_INSTANCES);
            for source in sources {
                self.bind_in(members, name, 0, Meaning::Local(source));
            }
        }
        Some(())
    }

    /// Lets `target`, or the class whose prototype it is, fall back on the members of `sources`.
    pub(super) fn mix_in(&mut self, target: Node<'_>, sources: &[ExprIx]) -> Option<ScopeIx> {
        if sources.is_empty() || !(self.is_own_object(target) || class_of(target).is_some()) {
            return None;
        }
        self.restoring(|this| {
            let members = this.extend(target);
            sources.iter().for_each(|&source| this.glob(source, target, false));
            Some(members)
        })
    }

    /// Whether `name` is a variable that stands for one object, which this file makes.
    pub(super) fn is_own_object(&self, name: Node<'_>) -> bool {
        let binding = self.bound(name.text()).filter(|_| name.is("identifier"));
        binding.is_some_and(|binding| match self.facts[binding].meaning {
            Meaning::Symbol(_) => true,
            Meaning::Local(value) => matches!(self.facts[value], Expr::Object(_)),
            _ => false,
        })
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

    fn export_keys(&mut self, literal: Node<'_>, value: ExprIx) {
        let members =
            literal.children().filter(|it| literal.is("object") && !it.is("spread_element"));
        for member in members {
            let name = key_text(member.field("key").or(member.field("name")).unwrap_or(member));
            let target = self.member(value, name);
            self.export(name, target);
        }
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
