//! PHP: expressions.

use kg_model::facts::{Expr, ExprIx, Literal, Projection, Word, protocol};
use kg_model::{ReferenceKind, SymbolKind};

use super::{Php, is_name, plain_string};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

/// A longer string is prose or data.
const MAX_NAME_BYTES: usize = 160;

impl Walk for Extractor<'_, Php> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "variable_name" => self.variable(node),
            "name" => self.use_name(node, ReferenceKind::Value),
            "qualified_name" | "relative_name" => self.use_qualified(node, ReferenceKind::Value),
            "member_access_expression" | "nullsafe_member_access_expression" => {
                let member = self.instance_member(node);
                if member == ExprIx::UNKNOWN { member } else { self.narrowed(node, member) }
            }
            "member_call_expression" | "nullsafe_member_call_expression" => {
                let method = self.instance_member(node);
                self.note_handler(node);
                self.columns(node);
                let result = self.invoke(method, node);
                if result == ExprIx::UNKNOWN { result } else { self.narrowed(node, result) }
            }
            "scoped_call_expression" => {
                let method =
                    self.static_member(node, node.field("name").filter(|it| it.is("name")));
                self.note_handler(node);
                self.with_blueprint(node, |this| this.invoke(method, node))
            }
            "scoped_property_access_expression" => {
                self.static_member(node, node.field("name").and_then(|it| it.child("name")))
            }
            "class_constant_access_expression" => match node.children().nth(1) {
                Some(name) if name.text() == "class" => {
                    let instance = self.instance(node.first());
                    self.add(Expr::TypeOf(instance))
                }
                name => self.static_member(node, name.filter(|it| it.first().is_none())),
            },
            "function_call_expression" => self.function_call(node),
            "object_creation_expression" => self.creation(node),
            "anonymous_function" | "arrow_function" => self.closure(node, ExprIx::UNKNOWN),
            "argument" => self.visit_as(node, ExprIx::UNKNOWN),
            "parenthesized_expression" | "error_suppression_expression" | "by_ref" => {
                self.value(node.first())
            }
            "clone_expression" => match node.field("arguments") {
                Some(list) => {
                    self.values(list.children()).first().copied().unwrap_or(ExprIx::UNKNOWN)
                }
                None => self.value(node.first()),
            },
            "assignment_expression"
            | "reference_assignment_expression"
            | "augmented_assignment_expression" => self.assignment(node),
            "update_expression" => {
                let target = self.value(node.first());
                self.used_as(target, ReferenceKind::Write);
                target
            }
            "binary_expression" => self.binary(node),
            "conditional_expression" => self.conditional(node),
            "match_expression" => self.cases(node),
            // `break` leaves a `switch` as it does a loop.
            "switch_statement" => self.in_loop(self.state.frame, node, |this| this.cases(node)),
            "for_statement" | "foreach_statement" | "while_statement" | "do_statement" => {
                self.in_loop(self.state.frame, node, |this| this.statement(node));
                ExprIx::UNKNOWN
            }
            "subscript_expression" => {
                let parts = self.values(node.children());
                let container = parts.first().copied().unwrap_or(ExprIx::UNKNOWN);
                let item = self.project(container, Projection::Index);
                self.narrowed(node, item)
            }
            "array_creation_expression" => {
                let items = self.values(node.children());
                self.collection("array", &items)
            }
            "array_element_initializer" => self.array_entry(node),
            "variadic_unpacking" => {
                let items = self.value(node.first());
                self.project(items, Projection::Element)
            }
            "string" | "encapsed_string" | "heredoc" | "nowdoc" => {
                self.name_in_string(node);
                self.string(node)
            }
            "integer" => self.literal(Literal::Integer),
            "float" => self.literal(Literal::Float),
            "boolean" | "null" => self.literal(Literal::Null),
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        if !node.is("argument") {
            return self.closure(node, expected);
        }
        let value = self.value_as(node.children().last(), expected);
        match node.field("name") {
            Some(name) => self.keyword(name.text(), name, value),
            None => value,
        }
    }

    fn is_contextual(node: Node<'_>) -> bool {
        let value = if node.is("argument") { node.children().last() } else { Some(node) };
        value.is_some_and(|it| matches!(it.kind(), "anonymous_function" | "arrow_function"))
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, Php> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "namespace_definition" => self.namespace(node),
            "namespace_use_declaration" => self.use_declaration(node),
            "include_expression"
            | "include_once_expression"
            | "require_expression"
            | "require_once_expression" => self.include(node),
            "class_declaration" => self.class(node, SymbolKind::Class),
            "interface_declaration" => self.class(node, SymbolKind::Interface),
            "trait_declaration" => self.class(node, SymbolKind::Trait),
            "enum_declaration" => self.class(node, SymbolKind::Enum),
            "enum_case" => self.enum_case(node),
            "property_declaration" => self.properties(node),
            "const_declaration" => self.constants(node),
            "function_definition" | "method_declaration" => self.function(node),
            "attribute" => _ = self.attribute(node),
            "compound_statement" | "colon_block" => self.statements(node),
            "if_statement" => self.if_statement(node),
            "foreach_statement" => self.foreach(node),
            "while_statement" => self.while_statement(node),
            "catch_clause" => self.catch(node),
            "return_statement" => _ = self.returned(node.first()),
            "throw_expression" => {
                let thrown = self.value(node.first());
                if node.first().is_some_and(|it| it.is("object_creation_expression")) {
                    self.also_refer(thrown, ReferenceKind::Raise);
                }
            }
            "use_declaration" | "goto_statement" | "named_label_statement" => {}
            _ => _ = self.walk_children(node),
        }
    }

    /// As [`Self::reclassify`], which would search long for what has no reference.
    pub(super) fn used_as(&mut self, expr: ExprIx, kind: ReferenceKind) {
        if matches!(self.facts[expr], Expr::Member { .. } | Expr::Path { .. } | Expr::Narrow { .. })
        {
            self.reclassify(expr, kind);
        }
    }

    fn instance_member(&mut self, node: Node<'_>) -> ExprIx {
        let object = self.value(node.field("object"));
        match node.field("name") {
            Some(name) if name.is("name") => {
                self.use_member(object, Some(name), ReferenceKind::Value)
            }
            computed => {
                self.value(computed);
                ExprIx::UNKNOWN
            }
        }
    }

    /// `name` is `None` where it is computed.
    fn static_member(&mut self, node: Node<'_>, name: Option<Node<'_>>) -> ExprIx {
        // `self::` passes on the class that the call began with, as `static::` does.
        let is_own = node.first().is_some_and(|it| it.text() == "self");
        let qualifier = if is_own { self.here.this } else { self.ty(node.first()) };
        let Some(name) = name else {
            if let Some(computed) = node.children().nth(1) {
                self.value(computed.first().filter(|_| computed.is("name")).unwrap_or(computed));
            }
            return ExprIx::UNKNOWN;
        };
        let text = if name.text() == "__construct" { protocol::CONSTRUCTOR } else { name.text() };
        let member = self.add(Expr::Path { qualifier, name: text.into() });
        self.refer(member, ReferenceKind::Value, name)
    }

    fn function_call(&mut self, node: Node<'_>) -> ExprIx {
        let Some(function) = node.field("function") else { return self.walk_children(node) };
        let name = function.text().trim_start_matches('\\');
        if name == "define" && self.define(node).is_some() {
            return ExprIx::UNKNOWN;
        }
        let callee = match function.kind() {
            "variable_name" => self.use_name_of_local(function),
            _ if is_name(function) => self.value(function),
            // In `($this->handler)()`, the name is of a property and not of a method.
            _ => {
                let value = self.value(function);
                self.add(Expr::First([value].into()))
            }
        };
        let result = self.invoke(callee, node);
        if name == "compact" {
            return self.compact(node);
        }
        if let ("assert", Some(condition)) = (name, node.items("arguments").next()) {
            self.assume((condition, true), node.end()..node.end());
        }
        result
    }

    fn use_name_of_local(&mut self, node: Node<'_>) -> ExprIx {
        if self.local_since(self.state.frame, node.text()).is_none() {
            let value = self.variable(node);
            self.rebind(node.text(), node.start(), value);
        }
        self.use_name(node, ReferenceKind::Value)
    }

    fn invoke(&mut self, callee: ExprIx, node: Node<'_>) -> ExprIx {
        if callee == ExprIx::UNKNOWN {
            self.value(node.field("arguments"));
            return ExprIx::UNKNOWN;
        }
        let result = self.call(callee, node.items("arguments"));
        // `f(...)` makes a closure that calls `f`.
        let is_deferred = node.items("arguments").any(|it| it.is("variadic_placeholder"));
        let is_piped = node.role() == "right"
            && node.parent().is_some_and(|it| it.field_text("operator") == "|>");
        if is_deferred && !is_piped { ExprIx::UNKNOWN } else { result }
    }

    fn creation(&mut self, node: Node<'_>) -> ExprIx {
        let Some(written) = node.first() else { return ExprIx::UNKNOWN };
        if written.is("anonymous_class") {
            return self.anonymous_class(written);
        }
        let class = match self.relative_class(written.text()) {
            None if is_name(written) => self.ty(written),
            relative => {
                let ty = relative.unwrap_or_else(|| self.ty(written));
                let instance = self.add(Expr::Instance(ty));
                let class = self.add(Expr::TypeOf(instance));
                if relative.is_some_and(|ty| ty != ExprIx::UNKNOWN) {
                    self.refer(class, ReferenceKind::Type, written);
                }
                class
            }
        };
        self.construct(class, node.child("arguments").into_iter().flat_map(Node::children))
    }

    fn binary(&mut self, node: Node<'_>) -> ExprIx {
        match node.field_text("operator") {
            "&&" | "and" => self.short_circuit(node, true),
            "||" | "or" => self.short_circuit(node, false),
            "instanceof" => {
                self.value(node.field("left"));
                self.ty(node.field("right"));
            }
            "|>" => {
                self.value(node.field("left"));
                let right = self.value(node.field("right"));
                // `$x |> f(...)` has the value of a call of `f`. Other right operands give no type.
                if node.field_text("right").ends_with("(...)") {
                    return right;
                }
            }
            "??" => {
                let sides = self.values(node.children());
                return self.either(&sides);
            }
            "." => {
                if let Some(start) = node.field("left").and_then(plain_string)
                    && start.len() > 1
                    && start.chars().all(is_name_part)
                {
                    self.word(start, node, true);
                }
                let parts = self.values(node.children());
                return self.add(Expr::Template(parts));
            }
            _ => _ = self.walk_children(node),
        }
        ExprIx::UNKNOWN
    }

    /// `'App\Job'`, `'App\Job::run'` and `'Job@run'`. Plainer names are words in every language.
    fn name_in_string(&mut self, node: Node<'_>) {
        let text = node.text().trim_matches(['"', '\'']);
        let is_mark = |c: char| matches!(c, '\\' | '@' | ':');
        if text.len() <= MAX_NAME_BYTES
            && text.contains(['\\', '@'])
            && text.chars().all(|c| is_name_part(c) || is_mark(c))
        {
            let last = text.rsplit('\\').next().unwrap_or(text);
            last.split(is_mark).filter(|it| it.len() > 1).for_each(|it| self.word(it, node, false));
        }
    }

    fn word(&mut self, text: &str, at: Node<'_>, is_prefix: bool) {
        let line = self.lines.line(at.start());
        self.facts.words.push(Word { text: text.into(), line, is_prefix });
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
