//! C and C++: functions, their prototypes, and those that a macro defines.

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeKind, Visibility};
use kg_model::{Name, ReferenceKind, SymbolIx, SymbolKind, node_key};

use super::C;
use super::declaration::{has_specifier, with_prefix};
use super::lexer::{Kind, tokens};
use super::types::{Declarator, bare, is_constrained, parts, spelled};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// With these, the loader or another language's code calls a function.
const LOADER_ATTRIBUTES: &[&str] =
    &["constructor", "destructor", "used", "__constructor__", "__used"];
const MAX_ATTRIBUTE_BYTES: u32 = 300;

impl Extractor<'_, C<'_>> {
    /// `defined` is its result's type, if the same declaration defines that.
    pub(super) fn function<'t>(
        &mut self,
        node: Node<'t>,
        declarator: Option<Node<'t>>,
        defined: ExprIx,
        templates: &[Node<'t>],
    ) {
        if let Some(&end) = self.state.repaired.generated.get(&node.start()) {
            return self.generated_function(node, end);
        }
        let Declarator { name: Some(name), function: Some(function), .. } =
            Declarator::of(declarator)
        else {
            self.in_block(|this| {
                this.restoring(|this| (this.open_function(), this.value(node.field("body"))))
            });
            return;
        };
        let mut qualifiers = parts(name);
        let Some(last) = qualifiers.pop() else { return };
        let (name_node, name) = (bare(last), spelled(bare(last)));
        let Some(declaration) = Declaration::named(name_node, node) else { return };
        let declaration = with_prefix(Declaration { name: &name, ..declaration })
            .up_to(node.child("field_initializer_list"));
        let owner = match qualifiers.last() {
            Some(&qualifier) => Some(bare(qualifier).text().into()),
            None => (self.scope_kind() == ScopeKind::Members)
                .then(|| self.facts[self.here.symbol].name.clone()),
        };
        let kind = match owner {
            Some(owner) if owner == name => SymbolKind::Constructor,
            Some(_) => SymbolKind::Method,
            None => SymbolKind::Function,
        };
        self.restoring(|this| {
            let known = this.facts.references.len();
            let outer = this.here.scope;
            if !templates.is_empty() && !qualifiers.is_empty() {
                this.open(ScopeKind::Block);
                this.generics(templates);
            }
            this.open_qualifiers(&qualifiers);
            let symbol = match last.is("template_function") {
                true => this.declare_unbound(kind, declaration),
                false => this.declare_c(kind, declaration),
            };
            this.facts.references[known..].iter_mut().for_each(|it| it.from = symbol);
            this.describe(
                symbol,
                node,
                function,
                this.here.scope != outer || last.is("template_function"),
            );
            this.inside(symbol, |this| {
                let callable = this.open_own_function();
                if qualifiers.is_empty() {
                    this.facts[callable].generics = this.generics(templates);
                }
                let written = function.child("trailing_return_type").or(node.field("type"));
                if written.is_some_and(|it| !it.is("placeholder_type_specifier")) {
                    let base = if defined == ExprIx::UNKNOWN { this.ty(written) } else { defined };
                    let base = this.with_constness(base, node);
                    this.facts[callable].returns =
                        Some(this.declared_type(base, declarator, Some(function)));
                }
                let has_body = node.is("function_definition");
                let spelling = this.parameters(function, has_body);
                if this.state.is_cpp {
                    this.distinguish(&spelling);
                } else {
                    let (code, key) = (this.state.code, (Name::from(&*name), has_body));
                    this.state.overloads.note(code, key, node.start(), &spelling);
                    // C++ may include this prototype, and overload its name.
                    if !has_body {
                        this.facts[callable].spelling = node_key(&spelling) as u32;
                    }
                }
                // Overloads that differ only in their constraints are different functions.
                if let Some(&constraints) = templates.last().filter(|&&it| is_constrained(it)) {
                    let written = [constraints.text(), node.field_text("type")].concat();
                    this.facts[callable].spelling ^= node_key(&written) as u32;
                }
                if has_body {
                    let is_code = |it: &Node<'_>| {
                        matches!(
                            it.kind(),
                            "field_initializer_list"
                                | "declaration"
                                | "compound_statement"
                                | "try_statement"
                        )
                    };
                    node.children().filter(is_code).for_each(|part| _ = this.value(part));
                }
            });
        });
    }

    /// A function that a class defines for the namespace around it.
    pub(super) fn friend<'t>(&mut self, node: Node<'t>, templates: &[Node<'t>]) {
        self.restoring(|this| {
            let first = this.facts.symbols.len();
            this.open(ScopeKind::Block);
            this.function(node, node.field("declarator"), ExprIx::UNKNOWN, templates);
            if let Some(name) = this.facts.symbols.get(first).map(|it| it.name.clone()) {
                this.bind_in(
                    this.state.namespace.0,
                    &name,
                    0,
                    Meaning::Symbol(SymbolIx::new(first)),
                );
            }
        });
    }

    fn describe(&mut self, at: SymbolIx, node: Node<'_>, function: Node<'_>, is_apart: bool) {
        let is_virtual =
            has_specifier(node, "virtual") || function.child("virtual_specifier").is_some();
        let has_bases = !self.facts[self.here.symbol].bases.is_empty();
        let attribute = self.loader_attribute(node, function);
        let symbol = &mut self.facts[at];
        symbol.is_declaration =
            !node.is("function_definition") || node.child("pure_virtual_clause").is_some();
        symbol.is_sealed = !is_virtual && !has_bases;
        symbol.decorators.extend(attribute);
        if is_apart {
            symbol.visibility = Visibility::Private;
        }
        if symbol.is_declaration {
            symbol.complexity = 0;
        }
    }

    /// Repair took the attributes out, so they lie before or within the node's text.
    fn loader_attribute(&self, node: Node<'_>, function: Node<'_>) -> Option<Name> {
        let after_last = node.preceding().next().map_or(0, Node::end);
        let start = after_last.max(node.start().saturating_sub(MAX_ATTRIBUTE_BYTES));
        let head = self.state.source.get(start as usize..function.start() as usize)?;
        let attributes = &head[head.find("__attribute")?..];
        let mut words = attributes.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.find(|word| LOADER_ATTRIBUTES.contains(word)).map(Name::from)
    }

    /// `TEST(Cart, IsEmpty) { … }` is the function `Cart.IsEmpty`, with the macro as its decorator.
    fn generated_function(&mut self, node: Node<'_>, end: u32) {
        let all: Vec<_> = tokens(self.state.source, node.start()..end).collect();
        let open = all.iter().position(|it| it.text == "(").unwrap_or_default();
        let (Some(maker), Some(arguments)) = (all.get(open.wrapping_sub(1)), all.get(open + 1..))
        else {
            return;
        };
        let is_test = maker.text.contains("TEST") || maker.text == "SCENARIO";
        let mut words =
            arguments.iter().filter(|it| it.kind != Kind::Mark).map(|it| it.text.trim_matches('"'));
        let first = words.next().filter(|it| !it.is_empty()).unwrap_or(maker.text);
        let second =
            words.next().filter(|_| is_test && arguments[0].is_name() && arguments.len() == 4);
        let Some(declaration) = Declaration::named(node, node) else { return };
        self.restoring(|this| {
            if second.is_some() {
                this.here.qualifier = this.qualified(first);
            }
            let declaration = Declaration { name: second.unwrap_or(first), ..declaration };
            let symbol = this.declare_unbound(SymbolKind::Function, declaration);
            this.facts[symbol].decorators.push(maker.text.into());
            this.facts[symbol].is_test |= is_test;
            this.inside(symbol, |this| {
                // Where the first name is a fixture's, the body is a method of its subclass.
                if second.is_some() {
                    let fixture = this.name_at(first, node.start());
                    this.refer(fixture, ReferenceKind::Type, node);
                    this.open_extension(fixture, node);
                }
                this.open_own_function();
                this.value(node.field("body"));
            });
        });
    }

    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let callable = this.open_function();
            this.expect_result(expected);
            for capture in node.items("captures").filter(|it| it.is("lambda_capture_initializer")) {
                let value = this.value(capture.field("right"));
                this.bind_local(capture.field_text("left"), capture.end(), value);
            }
            this.generics(node.field("template_parameters").as_slice());
            if let Some(declarator) = node.field("declarator") {
                this.parameters(declarator, true);
                this.facts[callable].returns =
                    declarator.child("trailing_return_type").map(|it| this.ty(it));
            }
            this.value(node.field("body"));
            this.add(Expr::Function(callable))
        })
    }
}
