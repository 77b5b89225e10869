//! Swift: functions, closures, properties and enum cases.

use kg_model::SymbolKind;
use kg_model::facts::{Expr, ExprIx, ParameterKind, ScopeKind, protocol};

use super::types::{is_type, type_in};
use super::{Swift, supertypes, unquoted};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Each name of a declaration repeats its modifiers, so their number needs a bound.
const MAX_NAMES_DECLARED: usize = 256;

impl Extractor<'_, Swift> {
    pub(super) fn function(&mut self, node: Node<'_>) -> Option<()> {
        let keyword = |word: &str| node.all_children().find(|part| part.text() == word);
        let is_member = self.scope_kind() == ScopeKind::Members;
        let plain = if is_member { SymbolKind::Method } else { SymbolKind::Function };
        let (kind, name, key) = match node.kind() {
            "init_declaration" => {
                (SymbolKind::Constructor, keyword("init"), Some(protocol::CONSTRUCTOR))
            }
            "deinit_declaration" => (plain, keyword("deinit"), None),
            "subscript_declaration" => (plain, keyword("subscript"), Some(protocol::INDEX)),
            _ => (plain, node.field("name"), None),
        };
        let accessors = node.child("computed_property");
        let declaration = Declaration::named(name?, node)?.up_to(accessors);
        let symbol = self.declare_swift(kind, declaration, key);
        self.facts[symbol].is_test |= is_xctest(node, declaration.name);
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            this.facts[callable].generics = this.generics(node);
            let spelled = this.parameters(node);
            this.distinguish(&format!("({spelled})"));
            let returns = match kind {
                SymbolKind::Constructor => this.here.this,
                _ => this.ty(type_in(node)),
            };
            this.facts[callable].returns = Some(returns);
            this.value(node.child("throws_clause"));
            this.body(node.field("body"));
            let held = accessors.map(|_| this.add(Expr::Instance(returns)));
            this.accessors(accessors, held.unwrap_or(ExprIx::UNKNOWN));
        });
        Some(())
    }

    /// Binds the parameters, and spells them as an id does.
    fn parameters(&mut self, function: Node<'_>) -> String {
        let (mut spelled, mut held) = (Vec::new(), ExprIx::UNKNOWN);
        for part in function.children() {
            if part.is("attribute") {
                self.value(part);
            } else if part.role() == "default_value" {
                self.value_as(part, held);
                let callable = self.here.callable.map(|callable| &mut self.facts[callable]);
                if let Some(last) = callable.and_then(|callable| callable.parameters.last_mut()) {
                    last.kind = ParameterKind::Optional;
                }
            } else if let Some(name) = part.field("name").filter(|_| part.is("parameter")) {
                let label = unquoted(part.field("external_name").unwrap_or(name));
                let (written, is_variadic) = (type_in(part), part.has_token("..."));
                let mut ty = self.ty(written);
                held = match is_variadic {
                    true => self.builtin_instance("Array", &[ty]),
                    false => self.add(Expr::Instance(ty)),
                };
                self.bind_local(unquoted(name), 0, held);
                // The caller writes the result, and not a function.
                let marks = part.child("parameter_modifiers").map_or("", Node::text);
                if let (true, &Expr::Function(lazy)) =
                    (marks.contains("@autoclosure"), &self.facts[ty])
                {
                    ty = self.facts[lazy].returns.unwrap_or(ExprIx::UNKNOWN);
                }
                let kind =
                    if is_variadic { ParameterKind::Variadic } else { ParameterKind::Required };
                self.add_parameter(if label == "_" { "" } else { label }, Some(ty), kind);
                let written: String = written.map_or("", Node::text).split_whitespace().collect();
                spelled.push(format!("{label}:{written}{}", if is_variadic { "..." } else { "" }));
            }
        }
        spelled.join(",")
    }

    pub(super) fn closure(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let outer = std::mem::replace(&mut self.state.closure, expected);
        let closure = self.restoring(|this| {
            let callable = this.open_function();
            this.expect_result(expected);
            for capture in node.items("captures") {
                if let (Some(name), Some(value)) = (capture.field("name"), capture.field("value")) {
                    let value = this.value(value);
                    this.bind_local(unquoted(name), capture.end(), value);
                }
            }
            let header = node.field("type");
            let list = header.and_then(|it| it.child("lambda_function_type_parameters"));
            for (index, parameter) in list.into_iter().flat_map(Node::children).enumerate() {
                let ty = type_in(parameter).map(|ty| this.ty(ty));
                let value = match ty {
                    Some(ty) => this.add(Expr::Instance(ty)),
                    None => this.parameter_of(expected, index),
                };
                this.bind_local(parameter.field("name").map_or("", unquoted), 0, value);
                this.add_parameter("", ty, ParameterKind::Required);
            }
            // `$0` and `$1` take what comes, and several names may take one tuple apart.
            if this.facts[callable].parameters.len() != 1 {
                this.add_parameter("", None, ParameterKind::Variadic);
            }
            this.facts[callable].returns = header.and_then(type_in).map(|ty| this.ty(ty));
            this.body(Some(node));
            this.add(Expr::Function(callable))
        });
        self.state.closure = outer;
        closure
    }

    /// The statements in `node`. A single one is also its result.
    fn body(&mut self, node: Option<Node<'_>>) {
        let parts = node.into_iter().flat_map(Node::children);
        for part in parts.filter(|part| matches!(part.kind(), "statements" | "ERROR")) {
            let is_result = part.is("statements")
                && part.children().nth(1).is_none()
                && part.first().is_some_and(|only| !only.is("control_transfer_statement"));
            match is_result {
                true => self.in_block(|this| this.returned(part.first())),
                false => self.value(part),
            };
        }
    }

    /// The getter, setter and observers of something that holds values like `held`.
    fn accessors(&mut self, node: Option<Node<'_>>, held: ExprIx) {
        let Some(node) = node else { return };
        self.restoring(|this| {
            this.open_function();
            this.here.expected_result = held;
            this.body(Some(node));
            for accessor in
                node.children().filter(|it| !matches!(it.kind(), "statements" | "ERROR"))
            {
                this.in_block(|this| {
                    let implied =
                        if accessor.is("didset_clause") { "oldValue" } else { "newValue" };
                    let name = accessor.child("simple_identifier").map_or(implied, unquoted);
                    this.bind_local(name, 0, held);
                    this.body(Some(accessor));
                });
            }
        });
    }

    /// `let` or `var`, with any number of names.
    pub(super) fn property(&mut self, node: Node<'_>) {
        let parts: Vec<_> = node.children().collect();
        let is_name = |part: &Node<'_>| part.is("pattern") && part.role() == "name";
        for (index, group) in parts.chunk_by(|_, next| !is_name(next)).enumerate() {
            let Some(&pattern) = group.first().filter(|first| is_name(first)) else { continue };
            let name = pattern.field("bound_identifier").filter(|_| {
                matches!(self.scope_kind(), ScopeKind::Members | ScopeKind::Module)
                    && index <= MAX_NAMES_DECLARED
            });
            let Some(declaration) = name.and_then(|name| Declaration::named(name, node)) else {
                if index <= 1 {
                    self.value(node.child("modifiers"));
                }
                let value = self.held(group);
                let from = group.last().map_or(node.end(), |last| last.end());
                self.pattern(pattern, value, true, from);
                continue;
            };
            let is_constant =
                node.child("value_binding_pattern").is_some_and(|it| it.text() == "let");
            let kind = match self.scope_kind() {
                ScopeKind::Members => SymbolKind::Field,
                _ if is_constant => SymbolKind::Constant,
                _ => SymbolKind::Variable,
            };
            let declaration = declaration
                .up_to(group.iter().copied().find(|&part| is_accessors(part)))
                .with_short_value(group.iter().copied().find(|part| part.role() == "value"));
            let symbol = self.declare_swift(kind, declaration, None);
            if is_constant && self.facts[symbol].is_static {
                self.facts[symbol].kind = SymbolKind::Constant;
            }
            self.facts[symbol].value = Some(self.inside(symbol, |this| this.held(group)));
        }
    }

    /// Walks what follows one name of a `let` or `var`, and gives its value.
    fn held(&mut self, parts: &[Node<'_>]) -> ExprIx {
        let annotation = parts.iter().find(|part| part.is("type_annotation"));
        let declared = annotation.map(|&annotation| self.instance(annotation));
        let initialiser = parts.iter().copied().find(|part| part.role() == "value");
        let value = self.value_as(initialiser, declared.unwrap_or(ExprIx::UNKNOWN));
        let held = declared.unwrap_or(value);
        self.accessors(parts.iter().copied().find(|&part| is_accessors(part)), held);
        held
    }

    pub(super) fn enum_cases(&mut self, node: Node<'_>) {
        let parts: Vec<_> = node.children().collect();
        let groups = parts.chunk_by(|_, next| next.role() != "name");
        for group in groups.take(MAX_NAMES_DECLARED) {
            let name = group.first().filter(|first| first.role() == "name");
            let Some(declaration) = name.and_then(|&name| Declaration::named(name, node)) else {
                continue;
            };
            let owner = self.add(Expr::Symbol(self.here.symbol));
            let symbol = self.declare_swift(SymbolKind::Variant, declaration, None);
            let Some(payload) = group.iter().find(|part| part.is("enum_type_parameters")) else {
                self.facts[symbol].value = Some(self.add(Expr::Instance(owner)));
                continue;
            };
            self.inside(symbol, |this| {
                let callable = this.open_own_function();
                this.facts[callable].returns = Some(owner);
                this.payload(*payload);
            });
        }
    }

    fn payload(&mut self, list: Node<'_>) {
        let parts: Vec<_> = list.all_children().filter(|part| !part.is_comment()).collect();
        for item in parts.split(|part| part.text() == ",") {
            let Some(at) = item.iter().position(|&part| is_type(part)) else { continue };
            let (before, after) = item.split_at(at);
            let label =
                before.iter().find(|it| !it.kind().is_empty()).map_or("", |&it| unquoted(it));
            let ty = self.ty(after.first().copied());
            let default = after.iter().skip(1).copied().find(|part| !part.kind().is_empty());
            let kind = default.map_or(ParameterKind::Required, |_| ParameterKind::Optional);
            self.value(default);
            self.add_parameter(if label == "_" { "" } else { label }, Some(ty), kind);
        }
    }
}

fn is_accessors(node: Node<'_>) -> bool {
    matches!(node.kind(), "computed_property" | "willset_didset_block")
}

fn is_xctest(function: Node<'_>, name: &str) -> bool {
    let class = function.parent().and_then(Node::parent);
    name.starts_with("test")
        && function.child("parameter").is_none()
        && class
            .and_then(|it| supertypes(it).next())
            .is_some_and(|it| it.text().ends_with("TestCase"))
}
