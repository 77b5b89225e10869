//! Python: statements, and what their conditions show about names.

use std::ops::Range;

use kg_model::facts::{Expr, ExprIx, Meaning, Projection, ScopeKind};
use kg_model::{ReferenceKind, SymbolKind};

use super::platform::holds_by_default;
use super::{Assigned, Python, last_name};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::inference::MAX_CONDITION_TERMS;
use crate::extract::tree::Node;

impl Extractor<'_, Python> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "import_statement" => self.import_statement(node),
            "import_from_statement" => self.import_from(node),
            "future_import_statement" => {}
            "function_definition" => self.function(node, node),
            "class_definition" => self.class(node, node),
            "decorated_definition" => match node.field("definition") {
                Some(class) if class.is("class_definition") => self.class(class, node),
                Some(function) => self.function(function, node),
                None => _ = self.walk_children(node),
            },
            "type_alias_statement" => _ = self.type_alias(node),
            "augmented_assignment" => match node.field("right") {
                Some(list) if node.field_text("left") == "__all__" => self.list_exports(list),
                right => {
                    let target = self.value(node.field("left"));
                    self.reclassify(target, ReferenceKind::Write);
                    self.value(right);
                }
            },
            "return_statement" => _ = self.returned(node.first()),
            "raise_statement" => {
                let raised = self.value(node.first());
                self.also_refer(raised, ReferenceKind::Raise);
                self.values(node.children().skip(1));
            }
            "global_statement" | "nonlocal_statement" => {
                let scope = self.here.scope;
                self.state.borrowed.extend(node.children().map(|name| (scope, name.text().into())));
            }
            "if_statement" => self.if_statement(node),
            "assert_statement" => {
                self.walk_children(node);
                if let (Some(condition), Some(block)) = (node.first(), node.parent()) {
                    self.assume(condition, true, node.end()..block.end());
                }
            }
            "for_statement" => {
                let over = self.value(node.field("right"));
                if let (Some(target), Some(right)) = (node.field("left"), node.field("right")) {
                    let value = self.project(over, Projection::Element);
                    self.assign(target, Assigned { value, is_annotated: false }, right);
                }
                self.value(node.field("body"));
                self.value(node.field("alternative"));
            }
            "with_item" => match node.field("value").filter(|item| item.is("as_pattern")) {
                Some(item) => {
                    let manager = self.value(item.first());
                    let value = self.project(manager, Projection::Enter);
                    self.assign_alias(item, value);
                }
                None => _ = self.walk_children(node),
            },
            "except_clause" => self.except_clause(node),
            "match_statement" => {
                let subject = node.field("subject");
                let value = self.values(node.fields("subject")).first().copied();
                for case in node.items("body") {
                    self.case_clause(case, subject, value.unwrap_or(ExprIx::UNKNOWN));
                }
            }
            _ => _ = self.walk_children(node),
        }
    }

    /// Narrows, within `range`, the names that `condition` tests with `isinstance`.
    pub(super) fn assume(&mut self, condition: Node<'_>, holds: bool, range: Range<u32>) {
        let mut pending = vec![(condition, holds)];
        for _ in 0..MAX_CONDITION_TERMS {
            let Some((node, holds)) = pending.pop() else { return };
            match node.kind() {
                "parenthesized_expression" => {
                    pending.extend(node.first().map(|inner| (inner, holds)))
                }
                "not_operator" => pending.extend(node.first().map(|inner| (inner, !holds))),
                "boolean_operator" if (node.field_text("operator") == "and") == holds => {
                    pending.extend(node.children().map(|side| (side, holds)));
                }
                "call" if node.field_text("function") == "isinstance" => {
                    if let [subject, classes] = node.items("arguments").collect::<Vec<_>>()[..]
                        && matches!(subject.kind(), "identifier" | "attribute")
                    {
                        let ty = self.silently(|this| this.classes(classes, ReferenceKind::Type));
                        self.narrow(subject, ty, holds, range.clone());
                    }
                }
                _ => {}
            }
        }
    }

    /// One class or a tuple of them, as `isinstance` and `except` take.
    fn classes(&mut self, node: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let classes: Vec<_> = if node.is("tuple") { node.children().collect() } else { vec![node] };
        let classes = classes.into_iter().map(|class| {
            let ty = self.ty(class);
            self.reclassify(ty, kind);
            ty
        });
        let classes = classes.collect();
        self.add(Expr::Either(classes))
    }

    fn if_statement(&mut self, node: Node<'_>) {
        let block_end = node.parent().map_or(node.end(), Node::end);
        let (mut all_leave, mut is_settled) = (true, false);
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let Some(body) = clause.field("consequence").or(clause.field("body")) else { continue };
            let condition = clause.field("condition");
            self.value(condition);
            let was_type_checking = self.state.type_checking;
            all_leave &= leaves(body);
            if let Some(condition) = condition {
                self.state.type_checking |= last_name(condition) == "TYPE_CHECKING";
                self.assume(condition, true, body.start()..body.end() + 1);
                self.assume(
                    condition,
                    false,
                    body.end()..if all_leave { block_end } else { node.end() },
                );
            }
            let holds = condition.and_then(holds_by_default);
            self.branch(body, is_settled || holds == Some(false), body.end()..node.end());
            is_settled |= holds == Some(true);
            self.state.type_checking = was_type_checking;
        }
    }

    /// Walks a block whose assignments do not reach `alternatives`, nor anything if it leaves.
    fn branch(&mut self, body: Node<'_>, is_fallback: bool, alternatives: Range<u32>) {
        let first = self.facts.bindings.len();
        let was_dormant = self.here.dormant;
        self.here.dormant |= is_fallback && self.scope_kind() != ScopeKind::Function;
        self.value(body);
        self.here.dormant = was_dormant;
        let has_alternatives = alternatives.end > alternatives.start + 1;
        if self.scope_kind() != ScopeKind::Function || !(has_alternatives || leaves(body)) {
            return;
        }
        for index in first..self.facts.bindings.len() {
            let binding = &mut self.facts.bindings[index];
            if binding.scope == self.here.scope && binding.until == u32::MAX {
                let mut resumed = binding.clone();
                binding.until = body.end() + 1;
                if !leaves(body) {
                    resumed.from = alternatives.end;
                    self.facts.add_binding(resumed);
                }
            }
        }
    }

    fn except_clause(&mut self, node: Node<'_>) {
        for caught in node.fields("value") {
            let classes = if caught.is("as_pattern") { caught.first() } else { Some(caught) };
            let ty =
                classes.map_or(ExprIx::UNKNOWN, |list| self.classes(list, ReferenceKind::Catch));
            let value = self.add(Expr::Instance(ty));
            self.assign_alias(caught, value);
            if let Some(alias) = node.field("alias") {
                self.bind_local(alias.text(), alias.end(), value);
            }
        }
        if let Some(body) = node.child("block") {
            self.branch(body, true, 0..0);
        }
    }

    fn assign_alias(&mut self, pattern: Node<'_>, value: ExprIx) {
        if let Some(alias) = pattern.field("alias") {
            self.assign(alias, Assigned { value, is_annotated: false }, pattern);
        }
    }

    fn case_clause(&mut self, case: Node<'_>, subject: Option<Node<'_>>, value: ExprIx) {
        for part in case.children() {
            if !part.is("case_pattern") {
                self.value(part);
                continue;
            }
            let matched = self.case_pattern(part, value);
            if let Some(subject) = subject.filter(|subject| subject.is("identifier"))
                && let Expr::Instance(ty) = self.facts[matched]
            {
                self.narrow(subject, ty, true, part.end()..case.end() + 1);
            }
        }
    }

    /// Binds a pattern's captures, and gives what it has matched.
    fn case_pattern(&mut self, node: Node<'_>, subject: ExprIx) -> ExprIx {
        let inner = |this: &mut Self, part: Node<'_>, subject| {
            this.descend(part, |this| this.case_pattern(part, subject)).unwrap_or(ExprIx::UNKNOWN)
        };
        let parts: Vec<_> = node.children().collect();
        match (node.kind(), &parts[..]) {
            ("case_pattern", &[only]) => return inner(self, only, subject),
            ("dotted_name" | "splat_pattern", &[name]) => {
                _ = self.bind_local(name.text(), name.end(), subject)
            }
            ("dotted_name", _) => _ = self.dotted(node, ReferenceKind::Value),
            ("as_pattern", &[pattern, name]) => {
                let matched = inner(self, pattern, subject);
                self.bind_local(name.text(), name.end(), matched);
                return matched;
            }
            ("keyword_pattern", &[name, pattern]) => {
                let field = self.use_member(subject, Some(name), ReferenceKind::Value);
                inner(self, pattern, field);
            }
            ("class_pattern", &[class, ref arguments @ ..]) => {
                let ty = self.dotted(class, ReferenceKind::Type);
                let instance = self.add(Expr::Instance(ty));
                for &argument in arguments {
                    let is_keyword = argument.child("keyword_pattern").is_some();
                    inner(self, argument, if is_keyword { instance } else { ExprIx::UNKNOWN });
                }
                return instance;
            }
            _ => parts.iter().for_each(|&part| _ = inner(self, part, ExprIx::UNKNOWN)),
        }
        subject
    }

    fn dotted(&mut self, path: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let first = path.first().map_or(ExprIx::UNKNOWN, |name| self.use_name(name, kind));
        path.children()
            .skip(1)
            .fold(first, |object, name| self.use_member(object, Some(name), kind))
    }

    fn type_alias(&mut self, node: Node<'_>) -> Option<()> {
        let mut names = node.field("left")?.descendants().filter(|part| part.is("identifier"));
        let declaration = Declaration::named(names.next()?, node)?;
        let symbol = self.declare_unbound(SymbolKind::Type, declaration);
        self.bind(declaration.name, Meaning::Symbol(symbol));
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            let list = node.field("left")?.descendants().find(|part| part.is("type_parameter"));
            this.facts[symbol].generics = this.type_parameters(list);
            this.facts[symbol].value = Some(this.ty(node.field("right")));
            Some(())
        })
    }
}

/// Whether the code after this block's statement never runs after it.
fn leaves(block: Node<'_>) -> bool {
    block.children().last().is_some_and(|last| {
        matches!(last.kind(), "return_statement" | "raise_statement" | "continue_statement")
    })
}
