//! PHP: statements, and what variables hold as they run.

use std::ops::Range;

use kg_model::facts::{Expr, ExprIx, Projection};
use kg_model::{ReferenceKind, SymbolIx};

use super::doc::Doc;
use super::{Php, is_name};
use crate::extract::extractor::Extractor;
use crate::extract::flow::{
    Arm, Clause, Condition, Control, Exit, Flow, Outcome, TypeTest, outcomes_in,
};
use crate::extract::tree::Node;

impl Flow for Extractor<'_, Php> {
    fn as_condition(node: Node<'_>) -> Option<Condition<'_>> {
        match (node.kind(), node.field_text("operator")) {
            ("parenthesized_expression" | "argument" | "match_condition_list", _) => {
                node.first().map(Condition::Group)
            }
            ("unary_op_expression", "!") => node.first().map(Condition::Not),
            (_, "&&" | "and") => Condition::and(node),
            (_, "||" | "or") => Condition::or(node),
            (_, "instanceof") => {
                let (left, class) = (node.field("left")?, node.field("right")?);
                // `($pet = find()) instanceof Dog` tests `$pet`.
                let assignment = left.first().filter(|it| it.is("assignment_expression"));
                let subject = assignment.map_or(Some(left), |it| it.field("left"))?;
                Condition::is_instance(subject, class).filter(|_| is_name(class))
            }
            _ => None,
        }
    }

    fn as_control(node: Node<'_>) -> Option<Control<'_>> {
        Some(match node.kind() {
            "return_statement" | "exit_statement" => Control::Exit(Exit::Function),
            "break_statement" | "continue_statement" => Control::Exit(Exit::Loop),
            "compound_statement" | "colon_block" => Control::Block,
            "if_statement" => Control::If(clauses(node)),
            _ if node.first()?.is("throw_expression") => Control::Exit(Exit::Function),
            _ => return None,
        })
    }

    /// A variable stays narrowed to the end of the current arm, and a property within `range`.
    fn apply_test(&mut self, TypeTest { subject, ty, holds }: TypeTest<'_>, range: Range<u32>) {
        let ty = self.silently(|this| this.ty(ty));
        if !subject.is("variable_name") {
            if subject.first().is_some() {
                self.narrow(subject, ty, holds, range);
            }
            return;
        }
        let this = (subject.text() == "$this").then_some(self.here.this);
        let old = self.local_since(self.state.frame, subject.text()).or(this);
        let mut value =
            self.add(Expr::Narrow { subject: old.unwrap_or(ExprIx::UNKNOWN), ty, holds });
        // Under `if ($this instanceof Countable)`, `$this` still has the members of its own class.
        // The outer `Narrow` changes no type, and tells the arm that this is no assignment.
        if let Some(this) = this {
            let both = self.add(Expr::All([this, value].into()));
            value = self.add(Expr::Narrow { subject: both, ty: ExprIx::UNKNOWN, holds });
        }
        self.rebind(subject.text(), range.start, value);
    }
}

impl Extractor<'_, Php> {
    pub(super) fn statements(&mut self, list: Node<'_>) {
        for node in list.all_children().filter(|it| !it.kind().is_empty()) {
            if !node.is_comment() {
                self.value(node);
                self.state.hint = None;
                continue;
            }
            for (name, ty) in self.typed_variables(Doc::from(node), "var") {
                let value = self.add(Expr::Instance(ty));
                if !name.is_empty() {
                    self.rebind(name, node.end(), value);
                }
                self.state.hint = Some((name.into(), value));
            }
        }
    }

    pub(super) fn variable(&mut self, node: Node<'_>) -> ExprIx {
        match self.local_since(self.state.frame, node.text()) {
            Some(_) => self.name(node),
            None if node.text() == "$this" => self.here.this,
            None if self.state.is_template => self.name(node),
            None => ExprIx::UNKNOWN,
        }
    }

    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExprIx {
        let hint = self.state.hint.take();
        let mut value = self.value(node.field("right"));
        let Some(target) = node.field("left") else { return value };
        self.state.hint = hint;
        match node.field_text("operator") {
            "" => {}
            "??=" => {
                let old = self.value(target);
                value = self.either(&[old, value]);
            }
            _ => {
                let old = self.value(target);
                self.used_as(old, ReferenceKind::Write);
                return old;
            }
        }
        self.assign(target, value, node.end());
        value
    }

    pub(super) fn assign(&mut self, target: Node<'_>, value: ExprIx, from: u32) {
        match target.kind() {
            "variable_name" => {
                let hint =
                    self.state.hint.take_if(|(name, _)| name.is_empty() || *name == target.text());
                let value =
                    hint.map_or(value, |(_, hinted)| self.add(Expr::First([hinted, value].into())));
                self.rebind(target.text(), from, value);
            }
            "by_ref" | "list_literal" => {
                let is_list = target.is("list_literal");
                let item = if is_list { self.project(value, Projection::Index) } else { value };
                for part in target.children() {
                    self.descend(part, |this| this.assign(part, item, from));
                }
            }
            "subscript_expression" => {
                self.value(target);
                let array = self.collection("array", &[value]);
                let Some(container) = target.first() else { return };
                if let Some(old) = self.local_since(self.state.frame, container.text()) {
                    let filled = self.add(Expr::Refine { value: old, by: array });
                    self.rebind(container.text(), from, filled);
                } else if let Some(field) = self.untyped_property(container) {
                    self.add_possible_value(field, array);
                }
            }
            _ => {
                let written = self.value(target);
                self.used_as(written, ReferenceKind::Write);
                if let Some(field) = self.untyped_property(target) {
                    self.add_possible_value(field, value);
                }
            }
        }
    }

    fn untyped_property(&self, access: Node<'_>) -> Option<SymbolIx> {
        let is_own = access.field_text("object") == "$this"
            || matches!(access.field_text("scope"), "self" | "static");
        let name = access.field_text("name").trim_start_matches('$');
        let field = self.symbol_in(self.here.members.filter(|_| is_own)?, name)?;
        self.state.untyped.contains(&field).then_some(field)
    }

    pub(super) fn if_statement(&mut self, node: Node<'_>) {
        let (clauses, mut arms) = (clauses(node), Vec::new());
        for (index, clause) in clauses.iter().enumerate() {
            self.value(clause.when.map(|(condition, _)| condition));
            arms.push(self.given(&Vec::from_iter(outcomes_in(&clauses, index)), clause.body).0);
        }
        self.join(self.state.frame, arms, node);
        // The join covers variables. This covers `if (!$this->pet instanceof Dog) return;`.
        let rest = node.end()..node.parent().unwrap_or(node).end();
        let tests = Self::outcomes_after(&clauses).into_iter().flat_map(Self::type_tests);
        for test in tests.filter(|test| !test.subject.is("variable_name")) {
            self.apply_test(test, rest.clone());
        }
    }

    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExprIx {
        let Some(condition) = node.field("condition") else { return ExprIx::UNKNOWN };
        let tested = self.value(condition);
        let (then, first) = self.given(&[(condition, true)], node.field("body"));
        let (otherwise, second) = self.given(&[(condition, false)], node.field("alternative"));
        self.join(self.state.frame, vec![then, otherwise], node);
        self.either(&[if node.field("body").is_some() { first } else { tested }, second])
    }

    /// `a && b` or `a || b`. The right operand runs only if the left one is `outcome`.
    pub(super) fn short_circuit(&mut self, node: Node<'_>, outcome: bool) {
        let Some(left) = node.field("left") else { return };
        self.value(left);
        let (right, _) = self.given(&[(left, outcome)], node.field("right"));
        self.join(self.state.frame, vec![right, Arm::default()], node);
    }

    pub(super) fn foreach(&mut self, node: Node<'_>) {
        let mut parts = node.children();
        let (items, target) = (self.value(parts.next()), parts.next());
        let body = self.in_arm(self.state.frame, |this| {
            let target = target?;
            let item = this.project(items, Projection::Element);
            if let (true, Some(key)) = (target.is("pair"), target.first()) {
                let hint = this.state.hint.take();
                this.assign(key, ExprIx::UNKNOWN, target.end());
                this.state.hint = hint;
            }
            let variable = target.children().last().filter(|_| target.is("pair"));
            this.assign(variable.unwrap_or(target), item, target.end());
            this.value(node.field("body"));
            None
        });
        self.join(self.state.frame, vec![body, Arm::default()], node);
    }

    pub(super) fn while_statement(&mut self, node: Node<'_>) {
        let Some(condition) = node.field("condition") else { return };
        self.value(condition);
        let (mut body, _) = self.given(&[(condition, true)], node.field("body"));
        body.exit = None;
        self.join(self.state.frame, vec![body, Arm::default()], node);
    }

    /// A `switch` or a `match`. In `match (true) { $pet instanceof Dog => … }`, each case is a
    /// condition, unless the case above it can fall through.
    pub(super) fn cases(&mut self, node: Node<'_>) -> ExprIx {
        self.value(node.field("condition"));
        let (mut arms, mut values) = (vec![Arm::default()], Vec::new());
        let mut is_entered_from_above = false;
        for case in node.items("body") {
            let labels = case.field("conditional_expressions");
            let test = case.field("value").or(labels.filter(|it| it.children().nth(1).is_none()));
            let test =
                test.filter(|_| node.field_text("condition") == "(true)" && !is_entered_from_above);
            arms.push(self.in_arm(self.state.frame, |this| {
                test.into_iter().for_each(|it| this.assume((it, true), it.end()..case.end()));
                if let Some(result) = case.field("return_expression") {
                    this.value(labels);
                    values.push(this.value(result));
                } else {
                    this.statements(case);
                }
                None
            }));
            is_entered_from_above =
                labels.is_none() && Self::exit_of(case.children().last()).is_none();
        }
        self.join(self.state.frame, arms, node);
        self.either(&values)
    }

    pub(super) fn catch(&mut self, node: Node<'_>) {
        let handler = self.in_arm(self.state.frame, |this| {
            let mut caught = Vec::new();
            for ty in node.items("type") {
                let ty = this.ty(ty);
                this.used_as(ty, ReferenceKind::Catch);
                caught.push(ty);
            }
            let ty = this.either(&caught);
            let value = this.add(Expr::Instance(ty));
            this.rebind(node.field_text("name"), node.start(), value);
            this.value(node.field("body"));
            Self::exit_of(node.field("body"))
        });
        self.join(self.state.frame, vec![handler, Arm::default()], node);
    }

    fn given(&mut self, known: &[Outcome<'_>], body: Option<Node<'_>>) -> (Arm, ExprIx) {
        let mut value = ExprIx::UNKNOWN;
        let arm = self.in_arm(self.state.frame, |this| {
            for &outcome in known {
                this.assume(outcome, body.map_or(0..0, |it| it.start()..it.end()));
            }
            value = this.value(body);
            Self::exit_of(body)
        });
        (arm, value)
    }
}

fn clauses(statement: Node<'_>) -> Vec<Clause<'_>> {
    let written = std::iter::once(statement).chain(statement.fields("alternative"));
    Clause::with_else(written.map(|it| Clause::new(it.field("condition"), it.field("body"))))
}
