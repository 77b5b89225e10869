//! Kotlin: names, members, calls and references to functions.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Meaning, ParameterKind, Projection, Word, protocol};

use super::types::type_in;
use super::{Kotlin, name_of, parts_of};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Kotlin> {
    pub(super) fn plain_name(&mut self, node: Node<'_>) -> ExprIx {
        let name = self.name_at(name_of(node), node.start());
        self.refer(name, ReferenceKind::Value, node)
    }

    pub(super) fn navigation(&mut self, node: Node<'_>) -> ExprIx {
        let (Some(left), Some(name)) = (node.first(), node.children().nth(1)) else {
            return self.walk_children(node);
        };
        let object = match self.primitive(left.text()) {
            Some((_, class)) => self.builtin(class, &[]),
            None => self.value(left),
        };
        if node.has_token("::") {
            return self.member_reference(object, name);
        }
        let member = self.named_member(object, name);
        self.narrowed(node, member)
    }

    pub(super) fn call_expression(&mut self, node: Node<'_>) -> ExprIx {
        let Some(mut target) = node.first() else { return ExprIx::UNKNOWN };
        // The grammar reads `f(x) { }` as a call of `f(x)`.
        let mut head = node;
        if target.is("call_expression")
            && node.child("value_arguments").is_none()
            && target.child("annotated_lambda").is_none()
        {
            (head, target) = (target, target.first().unwrap_or(target));
        }
        let mut callee = self.value(target);
        if let Expr::Narrow { subject, .. } = self.facts[callee] {
            callee = subject;
        }
        let generics = head.child("type_arguments").map(|list| self.type_arguments(list));
        let callee = self.apply(callee, generics.unwrap_or_default());
        let arguments = parts_of(head, "value_arguments").chain(node.child("annotated_lambda"));
        let call = self.call(callee, arguments);
        // After `require(pet is Dog)`, `pet` is a `Dog`.
        if matches!(target.text(), "require" | "check")
            && let Some(condition) = parts_of(head, "value_arguments").next().and_then(Node::first)
        {
            self.assume((condition, true), node.end()..self.state.block_end);
        }
        match self.invoked_value(target, callee) {
            Some(function) => {
                let result = self.project(function, Projection::Result);
                self.add(Expr::First([call, result].into()))
            }
            None => call,
        }
    }

    /// The value that `function.invoke()` or `receiver.function()` may call.
    fn invoked_value(&mut self, target: Node<'_>, callee: ExprIx) -> Option<ExprIx> {
        let Expr::Member { object, ref name, .. } = self.facts[callee] else { return None };
        if name == "invoke" {
            return Some(object);
        }
        let (name, binding) = (name.clone(), self.bound(name)?);
        let is_local = matches!(self.facts[binding].meaning, Meaning::Local(_));
        is_local.then(|| self.name_at(&name, target.start()))
    }

    pub(super) fn infix_call(&mut self, node: Node<'_>) -> ExprIx {
        let mut parts = node.children();
        let object = self.value(parts.next());
        let Some(name) = parts.next() else { return ExprIx::UNKNOWN };
        let callee = self.named_member(object, name);
        self.call(callee, parts)
    }

    pub(super) fn argument(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let mut value = self.value_as(node.children().last(), expected);
        if node.has_token("*") {
            value = self.project(value, Projection::Element);
        }
        let name = match node.first() {
            _ if node.is("annotated_lambda") => protocol::TRAILING,
            Some(name) if node.has_token("=") => name_of(name),
            _ => return value,
        };
        self.keyword(name, node, value)
    }

    /// The result of a method that syntax calls without naming it.
    pub(super) fn implied_call(&mut self, object: ExprIx, name: &str, with: &[ExprIx]) -> ExprIx {
        let callee = self.member(object, name);
        self.add(Expr::Call { callee, arguments: with.into(), expected: ExprIx::UNKNOWN })
    }

    pub(super) fn callable_reference(&mut self, node: Node<'_>) -> ExprIx {
        let Some(name) = node.all_children().last() else { return ExprIx::UNKNOWN };
        if let Some(ty) = type_in(node) {
            let instance = self.instance(ty);
            let class = self.add(Expr::TypeOf(instance));
            return self.member_reference(class, name);
        }
        // As the label of a type without members, the name may mean a function too.
        let owner = self.builtin_instance("void", &[]);
        let bare = self.name_at(name_of(name), name.start());
        let label = self.add(Expr::Label { owner, name: bare });
        self.function_like(label, name)
    }

    fn member_reference(&mut self, qualifier: ExprIx, name: Node<'_>) -> ExprIx {
        if name.text() == "class" {
            let instance = self.add(Expr::Instance(qualifier));
            let own = self.add(Expr::First([instance, qualifier].into()));
            return self.collection("KClass", &[own]);
        }
        // A path finds no extension.
        let line = self.lines.line(name.start());
        self.facts.words.push(Word { text: name_of(name).into(), line, is_prefix: false });
        let path = self.add(Expr::Path { qualifier, name: name_of(name).into() });
        self.function_like(path, name)
    }

    /// A reference is a function whatever it names, and may take its receiver as an argument.
    fn function_like(&mut self, target: ExprIx, name: Node<'_>) -> ExprIx {
        self.refer(target, ReferenceKind::Value, name);
        self.restoring(|this| {
            let callable = this.open_function();
            this.add_parameter("", None, ParameterKind::Variadic);
            let made = this.add(Expr::Instance(target));
            let result = this.project(target, Projection::Result);
            let is_class = name.text().starts_with(char::is_uppercase);
            this.facts[callable].results.push(if is_class { made } else { result });
            this.add(Expr::Function(callable))
        })
    }

    fn named_member(&mut self, object: ExprIx, name: Node<'_>) -> ExprIx {
        let member = self.member(object, name_of(name));
        self.refer(member, ReferenceKind::Value, name)
    }
}
