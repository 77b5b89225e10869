//! C#: accesses, calls, creations, operators and literals.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Projection, protocol};

use super::body::operands_of;
use super::{CSharp, children_of, identifier};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, CSharp> {
    /// A name, maybe after a dot. With generic arguments it is a type if a dot follows it too.
    pub(super) fn access(&mut self, node: Node<'_>, is_qualifier: bool) -> ExprIx {
        let object = match (node.kind(), node.field("expression")) {
            ("member_binding_expression", _) => self.state.tested.or(Some(ExprIx::UNKNOWN)),
            (_, Some(inner))
                if inner.is("generic_name") || inner.is("member_access_expression") =>
            {
                self.descend(inner, |this| this.access(inner, true)).or(Some(ExprIx::UNKNOWN))
            }
            (_, inner) => inner.map(|inner| self.value(inner)),
        };
        let name = node.field("name").unwrap_or(node);
        let is_callee = node.role() == "function";
        let is_pattern = node.parent().is_some_and(|it| it.is("constant_pattern"));
        let is_type = name.is("generic_name") && (is_qualifier || is_pattern) && !is_callee;
        let kind = if is_type { ReferenceKind::Type } else { ReferenceKind::Value };
        self.simple_name(object, name, kind)
    }

    pub(super) fn invocation(&mut self, node: Node<'_>) -> ExprIx {
        if node.field_text("function") == "nameof" {
            return self.name_of(node);
        }
        let callee = self.value(node.field("function"));
        self.call(callee, node.items("arguments"))
    }

    pub(super) fn element(&mut self, node: Node<'_>) -> ExprIx {
        let (object, subscript) = match node.field("subscript") {
            Some(subscript) => (self.value(node.field("expression")), subscript),
            None => (self.state.tested.unwrap_or(ExprIx::UNKNOWN), node),
        };
        self.walk_children(subscript);
        let indexer = self.implied_member(object, protocol::INDEX);
        self.refer(indexer, ReferenceKind::Value, subscript);
        match subscript.first().and_then(Node::first) {
            Some(index) if index.is("range_expression") => object,
            _ => self.project(object, Projection::Index),
        }
    }

    pub(super) fn creation(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let written = node.field("type");
        let class = match written {
            Some(written) => self.ty(written),
            None => {
                let class = self.add(Expr::TypeOf(expected));
                self.refer(class, ReferenceKind::Instantiate, node)
            }
        };
        let created = self.construct(class, children_of(node, "argument_list"));
        if let Some(list) = node.child("initializer_expression") {
            self.initialise(created, list);
        }
        // An argument cannot choose the overload that is to give it its type.
        if written.is_some() { created } else { ExprIx::UNKNOWN }
    }

    fn initialise(&mut self, object: ExprIx, list: Node<'_>) {
        let mut adds = false;
        for item in operands_of(list) {
            let Some(left) = item.field("left").filter(|_| item.is("assignment_expression")) else {
                adds = true;
                let element = self.project(object, Projection::Element);
                self.value_as(item, element);
                continue;
            };
            let target = if left.is("identifier") {
                self.simple_name(Some(object), left, ReferenceKind::Write)
            } else {
                let outer = self.state.tested.replace(object);
                let element = self.value(left);
                self.state.tested = outer;
                element
            };
            match item.field("right") {
                Some(inner) if inner.is("initializer_expression") => {
                    self.descend(inner, |this| this.initialise(target, inner));
                }
                value => _ = self.value_as(value, target),
            }
        }
        if adds {
            let add = self.member(object, "Add");
            self.refer(add, ReferenceKind::Value, list);
        }
    }

    pub(super) fn with(&mut self, node: Node<'_>) -> ExprIx {
        let record = self.value(operands_of(node).next());
        for change in node.children().filter(|part| part.is("with_initializer")) {
            let target = self.use_member(record, change.first(), ReferenceKind::Write);
            self.value_as(operands_of(change).nth(1), target);
        }
        record
    }

    pub(super) fn anonymous_object(&mut self, node: Node<'_>) -> ExprIx {
        let (mut items, mut label) = (Vec::new(), None);
        let mut parts = node.all_children().filter(|part| !part.is_comment()).peekable();
        while let Some(part) = parts.next() {
            if parts.peek().is_some_and(|next| next.text() == "=") {
                label = Some(identifier(part));
            } else if !part.kind().is_empty() {
                items.push((label.take().or(last_name(part)), self.value(part)));
            }
        }
        self.object(items, false)
    }

    pub(super) fn tuple(&mut self, node: Node<'_>) -> ExprIx {
        let items = node.children().map(|item| {
            let value = operands_of(item).last();
            (item.field("name").or(value).and_then(last_name), self.value(value))
        });
        let items = items.collect();
        self.object(items, true)
    }

    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExprIx {
        let (left, right) = (node.field("left"), node.field("right"));
        if left.is_some_and(|it| it.is("declaration_expression") || it.is("tuple_expression")) {
            let value = self.value(right);
            self.pattern(left, value);
            return value;
        }
        let target = self.value(left);
        self.reclassify(target, ReferenceKind::Write);
        self.value_as(right, target);
        target
    }

    pub(super) fn binary(&mut self, node: Node<'_>) -> ExprIx {
        let operator = node.field_text("operator");
        let left = self.value(node.field("left"));
        let expected = if operator == "??" { left } else { ExprIx::UNKNOWN };
        let right = self.value_as(node.field("right"), expected);
        match operator {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.literal(Literal::Boolean),
            "<<" | ">>" | ">>>" => self.add(Expr::Operation([left].into())),
            "??" if self.facts[right].literal().is_some_and(|it| it != Literal::Null) => right,
            "??" => self.add(Expr::First([left, right].into())),
            _ => self.add(Expr::Operation([left, right].into())),
        }
    }

    pub(super) fn unary(&mut self, node: Node<'_>) -> ExprIx {
        let operand = self.value(operands_of(node).next());
        let operator = node.all_children().find(|part| part.kind().is_empty());
        match operator.map_or("", Node::text) {
            "++" | "--" => {
                self.reclassify(operand, ReferenceKind::Write);
                operand
            }
            "!" if node.is("prefix_unary_expression") => self.literal(Literal::Boolean),
            "*" => self.project(operand, Projection::Deref),
            "&" | "^" => ExprIx::UNKNOWN,
            _ => operand,
        }
    }

    pub(super) fn constant(&mut self, node: Node<'_>) -> Option<ExprIx> {
        let has = |letter: char| {
            node.text().chars().rev().take(2).any(|it| it.eq_ignore_ascii_case(&letter))
        };
        let literal = match node.kind() {
            "character_literal" => Literal::Character,
            "boolean_literal" => Literal::Boolean,
            "null_literal" => Literal::Null,
            "integer_literal" if has('u') => {
                return Some(self.builtin_instance(if has('l') { "ulong" } else { "uint" }, &[]));
            }
            "integer_literal" if has('l') => Literal::Long,
            "integer_literal" => Literal::Integer,
            "real_literal" if has('m') => return Some(self.builtin_instance("decimal", &[])),
            "real_literal" if has('f') => Literal::Float,
            "real_literal" => Literal::Double,
            _ => return None,
        };
        Some(self.literal(literal))
    }
}

/// The name that a member of a tuple or an anonymous object takes from its value.
pub(super) fn last_name(value: Node<'_>) -> Option<&str> {
    let name =
        value.field("name").filter(|_| value.is("member_access_expression")).unwrap_or(value);
    name.is("identifier").then(|| identifier(name))
}
