//! JavaScript and TypeScript, with JSX: statements.

mod assignment;
mod class;
mod conformance;
mod descriptor;
mod expression;
mod flow;
mod function;
mod handler;
mod jsdoc;
mod markup;
mod member;
mod module;
mod namespace;
mod options;
mod prototype;
mod receiver;
mod repair;
mod suite;
mod types;

use kg_model::facts::{BindingIx, ExprIx, Meaning, Projection, Scope, ScopeIx, ScopeKind};
use kg_model::{FileFacts, Language, Name, ReferenceKind, SymbolIx, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::markup::{Markup, Piece, Pieces, Stores};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::parse_or_repair;
use crate::extract::tree::{Node, ParseFailure};
use crate::script::JAVASCRIPT;

pub(crate) const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "for_in_statement",
    "while_statement",
    "do_statement",
    "switch_case",
    "catch_clause",
    "ternary_expression",
    "&&",
    "||",
    "??",
];

#[derive(Default)]
pub(crate) struct Script {
    /// Functions of which only overload signatures have been seen so far, and no body.
    overloaded: FxHashSet<SymbolIx>,
    /// Fields that `this.name = …` made, which further assignments add to.
    assigned_fields: FxHashSet<SymbolIx>,
    /// The names for closures that answer requests, by the offsets at which those start.
    handler_names: FxHashMap<u32, String>,
    /// Inside a `declare` block.
    is_ambient: bool,
    /// The `this` of each function that is declared on its own.
    open_receivers: FxHashMap<SymbolIx, ExprIx>,
    /// The names of functions, each with an object that it runs on.
    given_receivers: Vec<(ExprIx, ExprIx)>,
    /// The names of the members that each variable has been given.
    given_members: FxHashMap<BindingIx, Vec<Name>>,
    /// The functions that wrap `Object.defineProperty`, once they have been looked for.
    property_wrappers: Option<FxHashMap<Name, descriptor::Part>>,
}

pub(crate) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    read_as(language, source, source, None)
}

/// `text` is `source`, with anything that is not script blanked.
pub(crate) fn read_as(
    language: Language,
    source: &str,
    text: &str,
    markup: Option<&Markup>,
) -> Result<FileFacts, ParseFailure> {
    let is_typed = language != JAVASCRIPT;
    let repair = if is_typed { repair::typescript } else { repair::javascript };
    let tree = &parse_or_repair(language, source, text, repair)?;
    let mut walk = Extractor::new(language, tree, Script::default());
    let exports = Scope { kind: ScopeKind::Module, parent: None, owner: SymbolIx::MODULE };
    walk.facts.exports = walk.facts.add_scope(exports);
    if is_typed && markup.is_none() && namespace::is_script(tree.root()) {
        walk.share("");
    }
    walk.walk_children(tree.root());
    walk.mark_exported();
    walk.settle_receivers();
    if let Some(markup) = markup {
        walk.markup(tree, markup);
    }
    Ok(walk.finish(tree))
}

/// A declaration starts at the `export` or `declare` before it.
fn with_prefix(declaration: Declaration<'_>) -> Declaration<'_> {
    let is_prefix = |parent: &Node<'_>| {
        matches!(parent.kind(), "export_statement" | "ambient_declaration" | "expression_statement")
    };
    let wrappers =
        std::iter::successors(Some(declaration.first), |node| node.parent().filter(is_prefix));
    declaration.starting_at(wrappers.last().unwrap_or(declaration.first))
}

/// A property's name, without the quotes of a string.
fn key_text(key: Node<'_>) -> &str {
    if key.is("string") { key.text().trim_matches(['"', '\'']) } else { key.text() }
}

impl Extractor<'_, Script> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "import_statement" => _ = self.import_statement(node),
            "export_statement" => self.export_statement(node),
            "import_alias" => {
                let target = self.value(node.children().last());
                self.bind(
                    node.first().map_or("", Node::text),
                    Meaning::Alias { target, reexported: false },
                );
            }
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                if let Some(declaration) = Declaration::of(node) {
                    self.named_function(
                        SymbolKind::Function,
                        with_prefix(declaration),
                        node,
                        ExprIx::UNKNOWN,
                    );
                }
            }
            "class_declaration" | "abstract_class_declaration" => {
                if let Some(declaration) = Declaration::of(node) {
                    let symbol = self.declare(SymbolKind::Class, with_prefix(declaration));
                    self.class(symbol, node);
                }
            }
            "interface_declaration" => _ = self.interface(node),
            "type_alias_declaration" => _ = self.type_alias(node),
            "enum_declaration" => _ = self.enumeration(node),
            "internal_module" | "module" => _ = self.namespace(node),
            "ambient_declaration" if let Some(body) = node.child("statement_block") => {
                self.global_block(body);
            }
            "lexical_declaration" | "variable_declaration" => {
                for declarator in node.children() {
                    self.declarator(declarator, node);
                }
            }
            "expression_statement" if let Some(component) = self.component_named_by(node) => {
                self.facts[component].end_line = self.lines.last_line(node);
                self.inside(component, |this| this.walk_children(node));
            }
            "return_statement" => {
                self.note_returned(node.first());
                self.returned(node.first());
            }
            "throw_statement" => {
                let thrown = self.value(node.first());
                self.also_refer(thrown, ReferenceKind::Raise);
            }
            "if_statement" => self.if_statement(node),
            "for_in_statement" => self.in_block(|this| this.for_each(node)),
            "catch_clause" => self.in_block(|this| {
                this.pattern(node.field("parameter"), ExprIx::UNKNOWN, this.here.scope);
                this.value(node.field("body"));
            }),
            "statement_block" | "for_statement" | "switch_body" => {
                self.in_block(|this| this.walk_children(node));
            }
            _ => _ = self.walk_children(node),
        }
    }

    /// `Row.displayName = "Row"`, directly below `Row`, belongs to its declaration and is no use of it.
    fn component_named_by(&self, statement: Node<'_>) -> Option<SymbolIx> {
        let is_top_level = self.here.scope == ScopeIx::FILE;
        let target = statement.first().filter(|_| is_top_level)?.field("left")?;
        let name = target.text().strip_suffix(".displayName")?;
        let component = self.symbol_in(ScopeIx::FILE, name)?;
        let before = statement.preceding().find(|it| !it.is_comment())?;
        (self.lines.last_line(before) == self.facts[component].end_line).then_some(component)
    }

    fn for_each(&mut self, node: Node<'_>) {
        let over = self.value(node.field("right"));
        let mut value = ExprIx::UNKNOWN;
        if node.field_text("operator") == "of" {
            value = self.project(over, Projection::Element);
        }
        match node.field_text("kind") {
            "" => _ = self.value(node.field("left")),
            _ => self.pattern(node.field("left"), value, self.here.scope),
        }
        self.value(node.field("body"));
    }

    /// Binds the names of a destructuring pattern in `scope`.
    fn pattern(&mut self, node: Option<Node<'_>>, value: ExprIx, scope: ScopeIx) {
        let Some(node) = node else { return };
        self.descend(node, |this| match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                this.bind_part(node, value, scope)
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                this.value(node.field("right"));
                this.pattern(node.field("left"), value, scope);
            }
            "rest_pattern" => this.pattern(node.first(), value, scope),
            "object_pattern" => {
                for part in node.children() {
                    let key = part.field("key").or(part.field("left")).unwrap_or(part);
                    let held = match key.kind() {
                        "rest_pattern" => value,
                        "computed_property_name" => this.walk_children(key),
                        _ => {
                            let member = this.member(value, key_text(key));
                            let kind = if this.is_required(value) {
                                ReferenceKind::Import
                            } else {
                                ReferenceKind::Value
                            };
                            this.refer(member, kind, key)
                        }
                    };
                    this.pattern(part.field("value").or(Some(part)), held, scope);
                }
            }
            "array_pattern" => {
                let mut index = 0;
                for part in node.all_children() {
                    match part.kind() {
                        "" => index += u32::from(part.text() == ","),
                        "rest_pattern" => this.pattern(Some(part), value, scope),
                        _ => {
                            let item = this.project(value, Projection::Item(index));
                            this.pattern(Some(part), item, scope);
                        }
                    }
                }
            }
            _ => {}
        });
    }

    fn bind_part(&mut self, name: Node<'_>, value: ExprIx, scope: ScopeIx) {
        let meaning = match Declaration::named(name, name) {
            _ if self.is_required(value) => Meaning::Alias { target: value, reexported: false },
            Some(declaration) if self.facts[scope].kind == ScopeKind::Module => {
                let symbol = self.declare_unbound(SymbolKind::Variable, declaration);
                self.facts[symbol].value = Some(value);
                Meaning::Symbol(symbol)
            }
            _ => Meaning::Local(value),
        };
        self.bind_in(scope, name.text(), 0, meaning);
    }
}

/// Whether it is a name or a short chain of names, such as `this.shop.cart`.
fn is_dotted(node: Node<'_>) -> bool {
    const MAX_BYTES: usize = 200;
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '.' | '#');
    matches!(node.kind(), "identifier" | "member_expression" | "this")
        && node.text().len() <= MAX_BYTES
        && node.text().chars().all(is_part)
}
