//! Go: statements and expressions.

use kg_model::facts::{Expr, ExprIx, Literal, Meaning, Projection};
use kg_model::{ReferenceKind, SymbolKind};

use super::Go;
use super::handler::handler_name;
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Go> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" => self.use_name(node, ReferenceKind::Value),
            "selector_expression" => {
                let object = self.value(node.field("operand"));
                self.use_member(object, node.field("field"), ReferenceKind::Value)
            }
            "call_expression" => self.call_expression(node),
            "interpreted_string_literal" | "raw_string_literal" => self.quoted(node, ""),
            "int_literal" | "rune_literal" | "iota" => self.literal(Literal::Integer),
            "float_literal" => self.literal(Literal::Double),
            "true" | "false" => self.literal(Literal::Boolean),
            "nil" => self.literal(Literal::Null),
            "parenthesized_expression" | "variadic_argument" => self.value(node.first()),
            "unary_expression" => {
                let operand = self.value(node.field("operand"));
                match node.field_text("operator") {
                    "<-" => self.project(operand, Projection::Element),
                    _ => operand,
                }
            }
            "binary_expression" => {
                let operands = self.values(node.children());
                match node.field_text("operator") {
                    "==" | "!=" | "<" | "<=" | ">" | ">=" => self.literal(Literal::Boolean),
                    _ => self.add(Expr::Operation(operands)),
                }
            }
            "index_expression" | "type_instantiation_expression" => {
                let base = self.value(node.first());
                let arguments = self.values(node.children().skip(1));
                self.apply(base, arguments)
            }
            "slice_expression" => {
                self.values(node.children()).first().copied().unwrap_or(ExprIx::UNKNOWN)
            }
            "type_assertion_expression" => {
                self.value(node.field("operand"));
                self.instance(node.field("type"))
            }
            // Also how `f[T](x)` parses, so linking tells a conversion from a call.
            "type_conversion_expression" => {
                let callee = self.ty(node.field("type"));
                self.call(callee, node.fields("operand"))
            }
            "composite_literal" => {
                let ty = self.ty(node.field("type"));
                if node.field("type").is_some_and(|ty| !ty.text().starts_with(['[', '('])) {
                    self.reclassify(ty, ReferenceKind::Instantiate);
                }
                let value = self.add(Expr::Instance(ty));
                self.value_as(node.field("body"), value);
                value
            }
            "func_literal" => match handler_name(node) {
                Some(name) => self.named_closure(&name, node, |this| this.type_of(node)),
                None => self.type_of(node),
            },
            kind if is_type(kind) => self.type_of(node),
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    /// The braces of a composite literal, whose type may be that of its container's elements. It gives
    /// the items, which become the literal's initialiser.
    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let element = self.project(expected, Projection::Element);
        let mut items = Vec::new();
        for item in node.children() {
            let key = item.field("key").and_then(Node::first);
            let written = item.field("value").unwrap_or(item).first();
            items.push(if let Some(key) = key.filter(|key| key.is("identifier")) {
                let name = self.name(key);
                let label = self.add(Expr::Label { owner: expected, name });
                self.refer(label, ReferenceKind::Write, key);
                let value = self.value_as(written, element);
                self.note_initialiser(label, value);
                self.keyword(key.text(), key, value)
            } else if key.is_some() {
                let key_type = self.project(expected, Projection::Key);
                let pair = [self.value_as(key, key_type), self.value_as(written, element)];
                if matches!(self.facts[pair[0]], Expr::Text { .. }) {
                    let entry = self.apply(expected, [pair[0]].into());
                    self.note_initialiser(entry, pair[1]);
                }
                self.add(Expr::Tuple(pair.into()))
            } else {
                self.value_as(written, element)
            });
        }
        self.collection("slice", &items)
    }

    fn is_contextual(node: Node<'_>) -> bool {
        node.is("literal_value")
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, Go> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_clause" => self.facts.package = node.first().map(|name| name.text().into()),
            "import_spec" => self.import_spec(node),
            "function_declaration" => self.function(node, SymbolKind::Function, None),
            "method_declaration" => self.method(node),
            "type_spec" | "type_alias" => self.type_spec(node),
            "var_spec" => self.value_spec(node, SymbolKind::Variable, &mut { ExprIx::UNKNOWN }),
            "const_declaration" => {
                let mut repeated = ExprIx::UNKNOWN;
                for spec in node.children() {
                    self.value_spec(spec, SymbolKind::Constant, &mut repeated);
                }
            }
            "short_var_declaration" | "assignment_statement" => {
                let values = self.values(node.items("right"));
                self.assign(node, &values);
            }
            "receive_statement" => {
                let value = self.value(node.field("right"));
                self.assign(node, &[value]);
            }
            "range_clause" => {
                let over = self.value(node.field("right"));
                let key = self.project(over, Projection::Key);
                let element = self.project(over, Projection::Element);
                self.assign(node, &[key, element]);
            }
            "return_statement" => self.return_statement(node),
            "inc_statement" | "dec_statement" => _ = self.write(node.first()),
            "type_switch_statement" => self.in_block(|this| this.type_switch(node)),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                self.in_block(|this| this.walk_children(node));
            }
            _ => _ = self.walk_children(node),
        }
    }

    fn assign(&mut self, node: Node<'_>, values: &[ExprIx]) {
        let (declares, count) = (node.has_token(":="), node.items("left").count());
        for (index, target) in node.items("left").enumerate() {
            if !declares {
                let (value, target) =
                    (self.assigned(values, index, count), self.write(Some(target)));
                if node.has_token("=") && target != ExprIx::UNKNOWN {
                    self.note_initialiser(target, value);
                }
            } else if self.bound_in(self.here.scope, target.text()).is_none() {
                let value = self.assigned(values, index, count);
                self.bind_local(target.text(), node.end(), value);
            }
        }
    }

    fn write(&mut self, target: Option<Node<'_>>) -> ExprIx {
        let target = self.value(target);
        self.reclassify(target, ReferenceKind::Write);
        target
    }

    /// Each value becomes an initialiser of the result type in its place.
    fn return_statement(&mut self, node: Node<'_>) {
        let values = self.values(node.first().into_iter().flat_map(Node::children));
        let Some(declared) = self.here.callable.and_then(|it| self.facts[it].returns) else {
            return;
        };
        let types = match &self.facts[declared] {
            Expr::Tuple(types) => types.clone(),
            _ => [declared].into(),
        };
        for (index, &ty) in types.iter().enumerate().filter(|_| !values.is_empty()) {
            let value = self.assigned(&values, index, types.len());
            self.note_initialiser(ty, value);
        }
    }

    fn type_switch(&mut self, node: Node<'_>) {
        self.value(node.field("initializer"));
        let subject = self.value(node.field("value"));
        for case in node.children().filter(|child| child.kind().ends_with("_case")) {
            self.in_block(|this| {
                let value = match *this.types(case.fields("type")) {
                    [only] => this.add(Expr::Instance(only)),
                    _ => subject,
                };
                let body = case.child("statement_list");
                if let (Some(alias), Some(body)) = (node.items("alias").next(), body) {
                    this.bind_local(alias.text(), body.start(), value);
                }
                this.value(body);
            });
        }
    }

    fn call_expression(&mut self, node: Node<'_>) -> ExprIx {
        let function = node.field_text("function");
        let callee = self.value(node.field("function"));
        let generics = self.types(node.items("type_arguments"));
        let callee = self.apply(callee, generics);
        let first = node.items("arguments").next();
        let is_builtin = matches!(function, "new" | "make") && self.bound(function).is_none();
        let call = self.call(callee, node.items("arguments"));
        let argument = match &self.facts[call] {
            Expr::Call { arguments, .. } if is_builtin => arguments.first().copied(),
            _ => None,
        };
        let Some((argument, written)) = argument.zip(first) else { return call };
        if !is_type(written.kind()) {
            return argument;
        }
        if self.starts_with_local(written) {
            self.reclassify(argument, ReferenceKind::Value);
            return argument;
        }
        self.reclassify(argument, ReferenceKind::Instantiate);
        let instance = self.add(Expr::Instance(argument));
        // In `new(x)`, a name from another file may be a variable's.
        let may_be_value = matches!(written.kind(), "type_identifier" | "qualified_type");
        if may_be_value { self.add(Expr::First([instance, argument].into())) } else { instance }
    }

    /// The grammar takes the `x` or `x.y` of `new(x)` for a type, whatever it is.
    fn starts_with_local(&self, written: Node<'_>) -> bool {
        let name = written.text().trim_start_matches('*').split(['.', '[']).next();
        let binding = name.and_then(|name| self.bound(name));
        binding.is_some_and(|it| matches!(self.facts[it].meaning, Meaning::Local(_)))
    }
}

fn is_type(kind: &str) -> bool {
    kind.ends_with("_type") || kind == "type_identifier"
}
