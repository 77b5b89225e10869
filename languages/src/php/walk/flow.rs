//! PHP: statements, and what variables hold as they run.

use kg_model::facts::{Expr, ExprIx, Projection};
use kg_model::{ReferenceKind, SymbolIx};

use super::doc::Doc;
use super::{Php, is_name};
use crate::extract::extractor::Extractor;
use crate::extract::inference::MAX_CONDITION_TERMS;
use crate::extract::locals::Arm;
use crate::extract::tree::Node;

/// What a condition is known to have come to.
type TestedCondition<'t> = (Node<'t>, bool);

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
        let (mut arms, mut failed, mut is_exhaustive) = (Vec::new(), Vec::new(), false);
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let condition = clause.field("condition");
            self.value(condition);
            let known: Vec<_> =
                failed.iter().copied().chain(condition.map(|it| (it, true))).collect();
            arms.push(self.given(&known, clause.field("body")).0);
            failed.extend(
                condition.map(|it| (it, false)).filter(|_| failed.len() < MAX_CONDITION_TERMS),
            );
            is_exhaustive |= condition.is_none();
        }
        if !is_exhaustive {
            arms.push(self.given(&failed, None).0);
        }
        self.join(self.state.frame, arms, node.end());
    }

    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExprIx {
        let Some(condition) = node.field("condition") else { return ExprIx::UNKNOWN };
        let tested = self.value(condition);
        let (then, first) = self.given(&[(condition, true)], node.field("body"));
        let (otherwise, second) = self.given(&[(condition, false)], node.field("alternative"));
        self.join(self.state.frame, vec![then, otherwise], node.end());
        self.either(&[if node.field("body").is_some() { first } else { tested }, second])
    }

    /// The right operand runs only where the left one came to `outcome`.
    pub(super) fn short_circuit(&mut self, node: Node<'_>, outcome: bool) {
        let Some(left) = node.field("left") else { return };
        self.value(left);
        let (right, _) = self.given(&[(left, outcome)], node.field("right"));
        self.join(self.state.frame, vec![right, Arm::default()], node.end());
    }

    pub(super) fn foreach(&mut self, node: Node<'_>) {
        let mut parts = node.children();
        let (items, target) = (self.value(parts.next()), parts.next());
        let body = self.in_arm(|this| {
            let Some(target) = target else { return false };
            let item = this.project(items, Projection::Element);
            if let (true, Some(key)) = (target.is("pair"), target.first()) {
                let hint = this.state.hint.take();
                this.assign(key, ExprIx::UNKNOWN, target.end());
                this.state.hint = hint;
            }
            let variable = target.children().last().filter(|_| target.is("pair"));
            this.assign(variable.unwrap_or(target), item, target.end());
            this.value(node.field("body"));
            false
        });
        self.join(self.state.frame, vec![body, Arm::default()], node.end());
    }

    pub(super) fn while_statement(&mut self, node: Node<'_>) {
        let Some(condition) = node.field("condition") else { return };
        self.value(condition);
        let (mut body, _) = self.given(&[(condition, true)], node.field("body"));
        body.leaves = false;
        self.join(self.state.frame, vec![body, Arm::default()], node.end());
    }

    /// A `switch` or a `match`. On `true`, its cases are conditions.
    pub(super) fn cases(&mut self, node: Node<'_>) -> ExprIx {
        self.value(node.field("condition"));
        let (mut arms, mut values) = (vec![Arm::default()], Vec::new());
        let mut is_entered_from_above = false;
        for case in node.items("body") {
            let labels = case.field("conditional_expressions");
            let test = case.field("value").or(labels.filter(|it| it.children().nth(1).is_none()));
            let test =
                test.filter(|_| node.field_text("condition") == "(true)" && !is_entered_from_above);
            arms.push(self.in_arm(|this| {
                test.into_iter().for_each(|it| this.assume((it, true), it.end()..case.end()));
                if let Some(result) = case.field("return_expression") {
                    this.value(labels);
                    values.push(this.value(result));
                } else {
                    this.statements(case);
                }
                false
            }));
            is_entered_from_above = labels.is_none() && !case.children().last().is_some_and(leaves);
        }
        self.join(self.state.frame, arms, node.end());
        self.either(&values)
    }

    pub(super) fn catch(&mut self, node: Node<'_>) {
        let handler = self.in_arm(|this| {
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
            node.field("body").is_some_and(leaves)
        });
        self.join(self.state.frame, vec![handler, Arm::default()], node.end());
    }

    fn given(&mut self, known: &[TestedCondition<'_>], body: Option<Node<'_>>) -> (Arm, ExprIx) {
        let mut value = ExprIx::UNKNOWN;
        let arm = self.in_arm(|this| {
            for &outcome in known {
                this.assume(outcome, body.map_or(0..0, |it| it.start()..it.end()));
            }
            value = this.value(body);
            body.is_some_and(leaves)
        });
        (arm, value)
    }

    /// Applies the `instanceof` tests that an outcome settles. Those of properties hold in `range`.
    pub(super) fn assume(&mut self, outcome: TestedCondition<'_>, range: std::ops::Range<u32>) {
        let mut pending = vec![outcome];
        for _ in 0..MAX_CONDITION_TERMS {
            let Some((node, holds)) = pending.pop() else { return };
            match (node.kind(), node.field_text("operator"), holds) {
                ("parenthesized_expression" | "argument" | "match_condition_list", ..) => {
                    pending.extend(node.first().map(|it| (it, holds)));
                }
                ("unary_op_expression", "!", _) => {
                    pending.extend(node.first().map(|it| (it, !holds)))
                }
                (_, "&&" | "and", true) | (_, "||" | "or", false) => {
                    pending.extend(node.children().map(|it| (it, holds)));
                }
                (_, "instanceof", _) => _ = self.tested(node, holds, range.clone()),
                _ => {}
            }
        }
    }

    fn tested(&mut self, test: Node<'_>, holds: bool, range: std::ops::Range<u32>) -> Option<()> {
        let (mut subject, class) =
            (test.field("left")?, test.field("right").filter(|&it| is_name(it))?);
        if let Some(assignment) = subject.first().filter(|it| it.is("assignment_expression")) {
            subject = assignment.field("left")?;
        }
        let ty = self.silently(|this| this.ty(class));
        if !subject.is("variable_name") {
            subject.first()?;
            self.narrow(subject, ty, holds, range);
            return Some(());
        }
        let this = (subject.text() == "$this").then_some(self.here.this);
        let old = self.local_since(self.state.frame, subject.text()).or(this);
        let mut value =
            self.add(Expr::Narrow { subject: old.unwrap_or(ExprIx::UNKNOWN), ty, holds });
        // `$this` keeps its own members.
        if let Some(this) = this {
            let both = self.add(Expr::All([this, value].into()));
            value = self.add(Expr::Narrow { subject: both, ty: ExprIx::UNKNOWN, holds });
        }
        self.rebind(subject.text(), range.start, value);
        Some(())
    }
}

/// Whether the code after it does not run next.
fn leaves(body: Node<'_>) -> bool {
    let is_list = matches!(body.kind(), "compound_statement" | "colon_block");
    let Some(last) = (if is_list { body.children().last() } else { Some(body) }) else {
        return false;
    };
    match last.kind() {
        "return_statement" | "break_statement" | "continue_statement" | "exit_statement" => true,
        _ => last.first().is_some_and(|it| it.is("throw_expression")),
    }
}
