//! Python: statements, and what their conditions show about names.

use std::ops::Range;

use kg_model::facts::{Expr, ExprIx, Meaning, Projection, ScopeIx, ScopeKind, UpdateKind};
use kg_model::{ReferenceKind, SymbolKind};

use super::platform::holds_by_default;
use super::{Assigned, Python, last_name};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::flow::{Arm, Clause, Condition, Control, Exit, Flow, TypeTest, outcomes_in};
use crate::extract::tree::Node;

impl Flow for Extractor<'_, Python> {
    const KEEPS_EARLIER_TYPE: bool = true;

    fn as_condition(node: Node<'_>) -> Option<Condition<'_>> {
        match node.kind() {
            "parenthesized_expression" => node.first().map(Condition::Group),
            "not_operator" => node.first().map(Condition::Not),
            "boolean_operator" if node.field_text("operator") == "and" => Condition::and(node),
            "boolean_operator" => Condition::or(node),
            "call" if node.field_text("function") == "isinstance" => {
                let mut arguments = node.items("arguments");
                let subject =
                    arguments.next().filter(|it| it.is("identifier") || it.is("attribute"));
                Condition::is_instance(subject?, arguments.next()?)
            }
            _ => None,
        }
    }

    fn as_control(node: Node<'_>) -> Option<Control<'_>> {
        Some(match node.kind() {
            "return_statement" | "raise_statement" => Control::Exit(Exit::Function),
            "break_statement" | "continue_statement" => Control::Exit(Exit::Loop),
            "block" => Control::Block,
            "if_statement" => Control::If(clauses(node)),
            _ => return None,
        })
    }

    fn apply_test(&mut self, test: TypeTest<'_>, range: Range<u32>) {
        let ty = self.tested_type(test);
        self.narrow(test.subject, ty, test.holds, range);
    }
}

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
                    let value = self.value(right);
                    if let Some(left) = node.field("left").filter(|it| it.is("identifier")) {
                        self.note_update(left.text(), UpdateKind::Extends, value, node);
                    }
                }
            },
            "delete_statement" => self.delete_statement(node),
            "return_statement" => _ = self.returned(node.first()),
            "raise_statement" => {
                let raised = self.value(node.first());
                self.also_refer(raised, ReferenceKind::Raise);
                self.values(node.children().skip(1));
            }
            "global_statement" | "nonlocal_statement" => {
                let scope = self.frame();
                self.state.borrowed.extend(node.children().map(|name| (scope, name.text().into())));
            }
            "if_statement" => self.if_statement(node),
            "assert_statement" => {
                self.walk_children(node);
                if let (Some(condition), Some(block)) = (node.first(), node.parent()) {
                    self.assume((condition, true), node.end()..block.end());
                }
            }
            "for_statement" => self.in_loop(self.frame(), node, |this| this.for_statement(node)),
            "while_statement" => {
                _ = self.in_loop(self.frame(), node, |this| this.walk_children(node))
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

    /// The scope of the function, class or module that the walk is in.
    pub(super) fn frame(&self) -> ScopeIx {
        let mut scopes = std::iter::successors(Some(self.here.scope), |&it| self.facts[it].parent);
        scopes.find(|&it| self.facts[it].kind != ScopeKind::Block).unwrap_or(ScopeIx::FILE)
    }

    /// Whether an assignment here makes a local, and not a symbol of a module or a class.
    pub(super) fn is_in_function(&self) -> bool {
        self.facts[self.frame()].kind == ScopeKind::Function
    }

    fn tested_type(&mut self, test: TypeTest<'_>) -> ExprIx {
        self.silently(|this| this.classes(test.ty, ReferenceKind::Type))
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

    fn for_statement(&mut self, node: Node<'_>) {
        let over = self.value(node.field("right"));
        if let (Some(target), Some(right)) = (node.field("left"), node.field("right")) {
            let value = self.project(over, Projection::Element);
            self.assign(target, Assigned { value, is_annotated: false }, right);
        }
        self.value(node.field("body"));
        self.value(node.field("alternative"));
    }

    fn if_statement(&mut self, node: Node<'_>) {
        let clauses = clauses(node);
        let after = Self::outcomes_after(&clauses);
        // After `if sys.platform == "linux":`, the default run takes none of the later clauses.
        let (mut arms, mut is_decided) = (Vec::new(), false);
        for (index, &clause) in clauses.iter().enumerate() {
            let condition = clause.when.map(|(condition, _)| condition);
            self.value(condition);
            self.assume_clause(node, clause, &after);
            let was_type_checking = self.state.type_checking;
            self.state.type_checking |= condition.map(last_name) == Some("TYPE_CHECKING");
            let holds = condition.and_then(holds_by_default);
            let mut arm = self.branch(clause.body, is_decided || holds == Some(false));
            for test in outcomes_in(&clauses, index).flat_map(Self::type_tests) {
                self.note_test(&mut arm, test);
            }
            arms.push(arm);
            is_decided |= holds == Some(true);
            self.state.type_checking = was_type_checking;
        }
        self.join(self.frame(), arms, node);
        self.assume_after(node, &after);
    }

    /// Walks a block that may not run. Outside functions, all branches declare symbols in one scope,
    /// and a fallback's are inactive: `except ImportError: from json import loads`.
    fn branch(&mut self, body: Option<Node<'_>>, is_fallback: bool) -> Arm {
        if body.is_some() && self.is_in_function() {
            return self.in_arm(self.frame(), |this| {
                this.value(body);
                Self::exit_of(body)
            });
        }
        let was_inactive = self.here.inactive;
        self.here.inactive |= is_fallback;
        self.value(body);
        self.here.inactive = was_inactive;
        Arm::default()
    }

    /// After `if isinstance(path, str): path = Path(path)`, `path` is no `str` either way.
    fn note_test(&mut self, arm: &mut Arm, test: TypeTest<'_>) {
        let name = test.subject.text();
        if self.is_in_function() && self.local_since(self.frame(), name).is_some() {
            let (subject, ty) = (self.name(test.subject), self.tested_type(test));
            arm.note_test(name, self.add(Expr::Narrow { subject, ty, holds: test.holds }));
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
        let handler = self.branch(node.child("block"), true);
        self.join(self.frame(), vec![handler, Arm::default()], node);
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

    /// Binds a pattern's captures, and returns the matched value: a `Dog` for `case Dog(name=name):`.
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
            this.facts[symbol].generics = this.type_parameters(list).into();
            this.facts[symbol].value = Some(this.ty(node.field("right")));
            Some(())
        })
    }
}

fn clauses(statement: Node<'_>) -> Vec<Clause<'_>> {
    let written = std::iter::once(statement).chain(statement.fields("alternative"));
    Clause::with_else(written.map(|clause| {
        Clause::new(clause.field("condition"), clause.field("consequence").or(clause.field("body")))
    }))
}
