//! C#: what binds locals, other than parameters: declarations, patterns, switches and queries.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, ParameterKind, Projection};

use super::types::item_name;
use super::{CSharp, children_of, identifier};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, CSharp> {
    pub(super) fn locals(&mut self, node: Node<'_>) {
        let declared = self.declared(node);
        for declarator in node.children().filter(|part| part.is("variable_declarator")) {
            let initialiser = declarator.children().find(|part| part.role() != "name");
            let mut value = self.value_as(initialiser, declared.unwrap_or(ExprIx::UNKNOWN));
            // A variable does not convert as freely as the literal that it starts with.
            if self.facts[value] == Expr::Literal(Literal::Integer) {
                value = self.builtin_instance("int", &[]);
            }
            let Some(name) = declarator.field("name") else { continue };
            let from = if declared.is_some() { name.end() } else { declarator.end() };
            self.bind_local(identifier(name), from, declared.unwrap_or(value));
        }
    }

    /// A value of the `type` of `node`, unless that is `var`.
    pub(super) fn declared(&mut self, node: Node<'_>) -> Option<ExprIx> {
        let written = node.field("type").filter(|ty| ty.text() != "var")?;
        Some(self.instance(written))
    }

    pub(super) fn foreach(&mut self, node: Node<'_>) {
        self.in_block(|this| {
            let collection = this.value(node.field("right"));
            let element = this.project(collection, Projection::Element);
            let element = this.declared(node).unwrap_or(element);
            match node.field("left") {
                Some(name) if name.is("identifier") => {
                    let from = node.field("right").unwrap_or(name).end();
                    this.bind_local(identifier(name), from, element);
                }
                left => this.pattern(left, element),
            }
            this.value(node.field("body"));
        });
    }

    pub(super) fn catch_declaration(&mut self, node: Node<'_>) {
        let ty = self.ty(node.field("type"));
        self.reclassify(ty, ReferenceKind::Catch);
        let value = self.add(Expr::Instance(ty));
        self.designate(node, value);
    }

    /// Matches or deconstructs `subject`.
    pub(super) fn pattern<'t>(&mut self, node: impl Into<Option<Node<'t>>>, subject: ExprIx) {
        if let Some(node) = node.into() {
            self.descend(node, |this| this.match_pattern(node, subject));
        }
    }

    fn match_pattern(&mut self, node: Node<'_>, subject: ExprIx) {
        match node.kind() {
            "declaration_pattern"
            | "declaration_expression"
            | "recursive_pattern"
            | "var_pattern"
            | "type_pattern" => {
                let value = self.declared(node).unwrap_or(subject);
                self.designate(node, value);
                for part in node.children().filter(|part| part.role().is_empty()) {
                    self.pattern(part, value);
                }
            }
            "parenthesized_variable_designation"
            | "positional_pattern_clause"
            | "tuple_expression" => {
                self.word("Deconstruct", self.lines.line(node.start()));
                for (index, part) in node.children().enumerate() {
                    let item = self.implied_member(subject, &item_name(index));
                    match part.kind() {
                        "identifier" => _ = self.bind_local(identifier(part), part.end(), item),
                        "argument" | "subpattern" => self.pattern(part.children().last(), item),
                        _ => self.pattern(part, item),
                    }
                }
            }
            "property_pattern_clause" => {
                for part in node.children() {
                    let path = part.first().filter(|_| part.has_token(":"));
                    let names =
                        path.into_iter().flat_map(|it| [it].into_iter().chain(it.descendants()));
                    let value =
                        names.filter(|it| it.is("identifier")).fold(subject, |object, name| {
                            self.simple_name(Some(object), name, ReferenceKind::Value)
                        });
                    self.pattern(part.children().last(), value);
                }
            }
            "list_pattern" => {
                let element = self.project(subject, Projection::Element);
                self.designate(node, subject);
                for part in node.children().filter(|part| part.role().is_empty()) {
                    self.pattern(part, if part.is("slice_pattern") { subject } else { element });
                }
            }
            "and_pattern"
            | "or_pattern"
            | "negated_pattern"
            | "parenthesized_pattern"
            | "slice_pattern" => node.children().for_each(|part| self.pattern(part, subject)),
            _ => _ = self.value(node),
        }
    }

    fn designate(&mut self, node: Node<'_>, value: ExprIx) {
        if let Some(name) = node.field("name") {
            self.bind_local(identifier(name), name.end(), value);
        }
    }

    pub(super) fn switch_statement(&mut self, node: Node<'_>) {
        let subject = self.value(node.field("value"));
        self.in_block(|this| {
            for part in node.items("body").flat_map(Node::children) {
                this.pattern(part, subject);
            }
        });
    }

    pub(super) fn switch_expression(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let subject = self.value(node.first());
        let arms = node.children().skip(1).map(|arm| {
            self.in_block(|this| {
                let mut parts: Vec<_> = arm.children().collect();
                let result = parts.pop();
                parts.into_iter().for_each(|part| this.pattern(part, subject));
                this.value_as(result, expected)
            })
        });
        let arms = arms.collect();
        self.add(Expr::Either(arms))
    }

    /// A query is typed as a `Select` on its first source.
    pub(super) fn query(&mut self, node: Node<'_>) -> ExprIx {
        self.in_block(|this| {
            let (mut source, mut selected) = (None, ExprIx::UNKNOWN);
            for clause in node.children() {
                for method in methods_behind(clause.kind()) {
                    this.word(method, this.lines.line(clause.start()));
                }
                let mut parts = clause.children().filter(|part| part.role().is_empty());
                match clause.kind() {
                    "from_clause" | "join_clause" => {
                        let collection = this.value(parts.next());
                        source.get_or_insert(collection);
                        let element = this.project(collection, Projection::Element);
                        let element = this.declared(clause).unwrap_or(element);
                        this.designate(clause, element);
                        this.values(parts.filter(|part| !part.is("join_into_clause")));
                        for name in children_of(clause, "join_into_clause") {
                            let group = this.collection("IEnumerable`1", &[element]);
                            this.bind_local(identifier(name), name.end(), group);
                        }
                    }
                    "let_clause" => {
                        let value = this.value(parts.next());
                        this.designate(clause, value);
                    }
                    "select_clause" => selected = this.value(parts.next()),
                    "group_clause" => {
                        let [item, key] = [(); 2].map(|()| {
                            let value = this.value(parts.next());
                            this.add(Expr::TypeOf(value))
                        });
                        selected = this.builtin_instance("IGrouping`2", &[key, item]);
                    }
                    "identifier" => _ = this.bind_local(identifier(clause), clause.end(), selected),
                    _ => _ = this.walk_children(clause),
                }
            }
            let callee = this.member(source.unwrap_or(ExprIx::UNKNOWN), "Select");
            let selector = this.restoring(|this| {
                let callable = this.open_function();
                this.add_parameter("", None, ParameterKind::Required);
                this.facts[callable].results.push(selected);
                this.add(Expr::Function(callable))
            });
            this.add(Expr::Call { callee, arguments: [selector].into(), expected: ExprIx::UNKNOWN })
        })
    }
}

fn methods_behind(clause: &str) -> &'static [&'static str] {
    match clause {
        "from_clause" => &["SelectMany"],
        "join_clause" => &["Join", "GroupJoin"],
        "where_clause" => &["Where"],
        "select_clause" | "let_clause" => &["Select"],
        "group_clause" => &["GroupBy"],
        "order_by_clause" => &["OrderBy", "OrderByDescending", "ThenBy", "ThenByDescending"],
        _ => &[],
    }
}
