//! Ruby: assignments and branches, and what locals hold as they run.

use std::ops::Range;

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Projection};

use super::{Ruby, is_constant};
use crate::extract::extractor::Extractor;
use crate::extract::flow::{Arm, Clause, Condition, Control, Exit, Flow, TypeTest, outcomes_in};
use crate::extract::tree::Node;

const TYPE_TESTS: &[&str] = &["is_a?", "kind_of?", "instance_of?"];
/// An arm is a scope of its own, and a modifier's body stands before its condition:
/// `pet.bark if pet.is_a?(Dog)`. So a test narrows all of the arm, wherever its text is.
const WHOLE_ARM: Range<u32> = 0..u32::MAX;

impl Flow for Extractor<'_, Ruby> {
    fn as_condition(node: Node<'_>) -> Option<Condition<'_>> {
        match (node.kind(), node.field_text("operator")) {
            ("parenthesized_statements", _) => node.children().last().map(Condition::Group),
            ("unary", "!" | "not") => node.first().map(Condition::Not),
            ("binary", "&&" | "and") => Condition::and(node),
            ("binary", "||" | "or") => Condition::or(node),
            ("call", _) if TYPE_TESTS.contains(&node.field_text("method")) => {
                let class = node.items("arguments").next().filter(|&it| {
                    it.is("constant") || it.is("scope_resolution") && !it.text().contains('.')
                });
                Condition::is_instance(node.field("receiver")?, class?)
            }
            _ => None,
        }
    }

    fn as_control(node: Node<'_>) -> Option<Control<'_>> {
        Some(match node.kind() {
            "return" | "retry" => Control::Exit(Exit::Function),
            "break" | "next" => Control::Exit(Exit::Loop),
            "then" | "else" => Control::Block,
            "if" | "unless" => Control::If(clauses(node)),
            _ if node.field("method").unwrap_or(node).text() == "raise" => {
                Control::Exit(Exit::Function)
            }
            _ => return None,
        })
    }

    fn apply_test(&mut self, test: TypeTest<'_>, range: Range<u32>) {
        let ty = self.silently(|this| this.ty(test.ty));
        self.narrow_local(test.subject, ty, test.holds, range.start);
    }
}

impl Extractor<'_, Ruby> {
    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExprIx {
        let (Some(target), source) = (node.field("left"), node.field("right")) else {
            return ExprIx::UNKNOWN;
        };
        if is_constant(target) {
            self.constant_assignment(node, target, source);
            return ExprIx::UNKNOWN;
        }
        let (mut value, operator) = (self.value(source), node.field_text("operator"));
        if !operator.is_empty() {
            let old = match target.kind() {
                "identifier" => self.local_since(self.state.body.frame, target.text()),
                "call" | "element_reference" => {
                    let old = self.value(target);
                    if let Expr::Call { callee, .. } = self.facts[old]
                        && let Expr::Member { object, .. } = self.facts[callee]
                    {
                        self.call_setter(object, target, value);
                    }
                    return if operator == "||=" { self.either(&[old, value]) } else { old };
                }
                _ => {
                    self.value(target);
                    None
                }
            };
            let new = matches!(operator, "||=" | "&&=").then_some(value);
            value = self.either(&old.into_iter().chain(new).collect::<Vec<_>>());
        }
        self.assign(target, value, node.end());
        value
    }

    pub(super) fn assign(&mut self, target: Node<'_>, value: ExprIx, from: u32) {
        match target.kind() {
            "identifier" => self.rebind(target.text(), from, value),
            "instance_variable" | "class_variable" => _ = self.assign_variable(target, value),
            "constant" | "scope_resolution" => _ = self.constant_assignment(target, target, None),
            "call" => {
                let object = self.value(target.field("receiver"));
                self.call_setter(object, target, value);
            }
            "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
                let mut whole = if target.is("rest_assignment") { ExprIx::UNKNOWN } else { value };
                for (part, place) in target.children().zip(0..) {
                    whole = if part.is("rest_assignment") { ExprIx::UNKNOWN } else { whole };
                    let item = self.project(whole, Projection::Item(place));
                    self.descend(part, |this| this.assign(part, item, from));
                }
            }
            _ => _ = self.value(target),
        }
    }

    fn call_setter(&mut self, object: ExprIx, target: Node<'_>, value: ExprIx) {
        let Some(name) = target.field("method") else { return };
        let setter = self.member(object, &format!("{}=", name.text()));
        self.refer(setter, ReferenceKind::Value, name);
        let call = self.call(setter, std::iter::empty());
        if let Expr::Call { arguments, .. } = &mut self.facts[call] {
            *arguments = [value].into();
        }
    }

    /// `if`, `unless`, their modifiers and `?:`.
    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExprIx {
        let (mut arms, mut values) = (Vec::new(), Vec::new());
        let clauses = clauses(node);
        for (index, clause) in clauses.iter().enumerate() {
            if let Some((condition, _)) = clause.when {
                self.value(condition);
                self.heredocs_within(condition.parent().unwrap_or(node));
            }
            arms.push(self.branch(clause.body, &mut values, |this| {
                outcomes_in(&clauses, index).for_each(|it| this.assume(it, WHOLE_ARM));
            }));
        }
        self.join(self.state.body.frame, arms, node);
        self.either(&values)
    }

    /// A `case` whose clauses start with `when` or with `in`.
    pub(super) fn case(&mut self, node: Node<'_>) -> ExprIx {
        let subject = node.field("value");
        self.value(subject);
        let (mut arms, mut values) = (Vec::new(), Vec::new());
        for clause in node.children().filter(|&it| Some(it) != subject) {
            let body = if clause.is("else") { Some(clause) } else { clause.field("body") };
            arms.push(self.branch(body, &mut values, |this| match clause.kind() {
                "when" => this.when(subject, clause),
                "in_clause" => {
                    this.pattern(clause.field("pattern"));
                    this.value(clause.field("guard"));
                }
                _ => {}
            }));
        }
        arms.extend(node.child("else").is_none().then(Arm::default));
        self.join(self.state.body.frame, arms, node);
        self.either(&values)
    }

    fn when(&mut self, subject: Option<Node<'_>>, clause: Node<'_>) {
        let patterns = || clause.fields("pattern").filter_map(Node::first);
        let classes = self.values(patterns());
        // `when Dog` tests for a class, while `when LIMIT`, all in capitals, compares with a value.
        let is_class = |it: Node<'_>| {
            is_constant(it) && it.field("name").unwrap_or(it).text().contains(char::is_lowercase)
        };
        if let Some(subject) = subject.filter(|_| patterns().all(is_class)) {
            let ty = self.either(&classes);
            self.narrow_local(subject, ty, true, WHOLE_ARM.start);
        }
    }

    /// Binds the locals of an `in` pattern.
    pub(super) fn pattern(&mut self, node: Option<Node<'_>>) {
        let Some(node) = node else { return };
        match node.kind() {
            "identifier" | "hash_key_symbol" => {
                self.rebind(node.text(), node.end(), ExprIx::UNKNOWN)
            }
            "keyword_pattern" => {
                self.descend(node, |this| this.pattern(node.field("value").or(node.field("key"))));
            }
            kind if kind.ends_with("_pattern") && !kind.contains("reference")
                || kind.ends_with("_parameter") =>
            {
                for part in node.children() {
                    self.descend(part, |this| this.pattern(Some(part)));
                }
            }
            _ => _ = self.value(node),
        }
    }

    pub(super) fn rescue(&mut self, node: Node<'_>) {
        let handler = self.branch(node.field("body"), &mut Vec::new(), |this| {
            let mut caught = Vec::new();
            for class in node.items("exceptions") {
                let ty = this.value(class);
                if is_constant(class) {
                    this.reclassify(ty, ReferenceKind::Catch);
                    caught.push(ty);
                }
            }
            let ty = if node.field("exceptions").is_some() {
                this.either(&caught)
            } else {
                this.builtin("Exception", &[])
            };
            let value = this.add(Expr::Instance(ty));
            if let Some(variable) = node.items("variable").next() {
                this.assign(variable, value, variable.end());
            }
        });
        self.join(self.state.body.frame, vec![handler, Arm::default()], node);
    }

    /// `a && b` or `a || b`. The right operand runs only if the left one is `outcome`.
    pub(super) fn short_circuit(&mut self, node: Node<'_>, outcome: bool) -> ExprIx {
        let (left, mut values) = (self.value(node.field("left")), Vec::new());
        self.heredocs_within(node);
        let right = self.branch(node.field("right"), &mut values, |this| {
            node.field("left").into_iter().for_each(|it| this.assume((it, outcome), WHOLE_ARM));
        });
        self.join(self.state.body.frame, vec![right, Arm::default()], node);
        values.extend((!outcome).then_some(left));
        self.either(&values)
    }

    fn branch(
        &mut self,
        body: Option<Node<'_>>,
        values: &mut Vec<ExprIx>,
        enter: impl FnOnce(&mut Self),
    ) -> Arm {
        self.in_arm(self.state.body.frame, |this| {
            enter(this);
            let (value, exit) = (this.value(body), Self::exit_of(body));
            values.extend((body.is_some() && exit.is_none()).then_some(value));
            exit
        })
    }

    fn narrow_local(&mut self, local: Node<'_>, ty: ExprIx, holds: bool, from: u32) {
        let name = if local.is("identifier") { local.text() } else { "" };
        if let Some(subject) = self.local_since(self.state.body.frame, name) {
            let value = self.add(Expr::Narrow { subject, ty, holds });
            self.rebind(name, from, value);
        }
    }
}

/// The clauses of `if`, `unless`, their modifiers or `?:`.
fn clauses(node: Node<'_>) -> Vec<Clause<'_>> {
    let (mut clauses, mut next) = (Vec::new(), Some(node));
    while let Some(clause) = next.filter(|&it| it == node || it.is("elsif")) {
        let when = clause.field("condition").map(|it| (it, !clause.kind().starts_with("unless")));
        clauses.push(Clause { when, body: clause.field("consequence").or(clause.field("body")) });
        next = clause.field("alternative");
    }
    clauses.push(Clause::new(None, next));
    clauses
}
