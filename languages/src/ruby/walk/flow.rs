//! Ruby: assignments and branches, and what locals hold as they run.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Projection};

use super::{Ruby, is_constant};
use crate::extract::extractor::Extractor;
use crate::extract::inference::MAX_CONDITION_TERMS;
use crate::extract::locals::Arm;
use crate::extract::tree::Node;

const TYPE_TESTS: &[&str] = &["is_a?", "kind_of?", "instance_of?"];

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
                        self.call_setter(object, target);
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
                self.call_setter(object, target);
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

    fn call_setter(&mut self, object: ExprIx, target: Node<'_>) {
        let Some(name) = target.field("method") else { return };
        let setter = self.member(object, &format!("{}=", name.text()));
        self.refer(setter, ReferenceKind::Value, name);
        self.call(setter, std::iter::empty());
    }

    /// `if`, `unless`, their modifiers and `?:`.
    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExprIx {
        let (mut arms, mut values) = (Vec::new(), Vec::new());
        let (mut next, mut failed) = (Some(node), None);
        while let Some(clause) = next.filter(|&it| it == node || it.is("elsif")) {
            let (condition, holds) =
                (clause.field("condition"), !clause.kind().starts_with("unless"));
            self.value(condition);
            self.heredocs_within(clause);
            let body = clause.field("consequence").or(clause.field("body"));
            arms.push(self.branch(body, &mut values, |this| this.assume(condition, holds)));
            (next, failed) = (clause.field("alternative"), Some((condition, !holds)));
        }
        let (condition, holds) = failed.unwrap_or_default();
        arms.push(self.branch(next, &mut values, |this| this.assume(condition, holds)));
        self.join(self.state.body.frame, arms, node.end());
        self.either(&values)
    }

    /// With `when` or with `in`.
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
        self.join(self.state.body.frame, arms, node.end());
        self.either(&values)
    }

    fn when(&mut self, subject: Option<Node<'_>>, clause: Node<'_>) {
        let patterns = || clause.fields("pattern").filter_map(Node::first);
        let classes = self.values(patterns());
        // A constant in capitals is a value to compare with.
        let is_class = |it: Node<'_>| {
            is_constant(it) && it.field("name").unwrap_or(it).text().contains(char::is_lowercase)
        };
        if let Some(subject) = subject.filter(|_| patterns().all(is_class)) {
            let ty = self.either(&classes);
            self.tested(subject, ty, true);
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
        self.join(self.state.body.frame, vec![handler, Arm::default()], node.end());
    }

    /// The right operand runs only where the left one came to `outcome`.
    pub(super) fn short_circuit(&mut self, node: Node<'_>, outcome: bool) -> ExprIx {
        let (left, mut values) = (self.value(node.field("left")), Vec::new());
        self.heredocs_within(node);
        let right = self.branch(node.field("right"), &mut values, |this| {
            this.assume(node.field("left"), outcome)
        });
        self.join(self.state.body.frame, vec![right, Arm::default()], node.end());
        values.extend((!outcome).then_some(left));
        self.either(&values)
    }

    fn branch(
        &mut self,
        body: Option<Node<'_>>,
        values: &mut Vec<ExprIx>,
        enter: impl FnOnce(&mut Self),
    ) -> Arm {
        self.in_arm(|this| {
            enter(this);
            let (value, leaves) = (this.value(body), body.is_some_and(leaves));
            values.extend((body.is_some() && !leaves).then_some(value));
            leaves
        })
    }

    /// Applies the tests of a type that the outcome of a condition settles.
    fn assume(&mut self, condition: Option<Node<'_>>, holds: bool) {
        let mut pending = Vec::from_iter(condition.map(|it| (it, holds)));
        for _ in 0..MAX_CONDITION_TERMS {
            let Some((node, holds)) = pending.pop() else { return };
            match (node.kind(), node.field_text("operator"), holds) {
                ("parenthesized_statements", ..) => {
                    pending.extend(node.first().map(|it| (it, holds)))
                }
                ("unary", "!" | "not", _) => pending.extend(node.first().map(|it| (it, !holds))),
                ("binary", "&&" | "and", true) | ("binary", "||" | "or", false) => {
                    pending.extend(node.children().map(|it| (it, holds)));
                }
                ("call", ..) if TYPE_TESTS.contains(&node.field_text("method")) => {
                    let class = node.items("arguments").next().filter(|&it| {
                        it.is("constant") || it.is("scope_resolution") && !it.text().contains('.')
                    });
                    if let (Some(subject), Some(class)) = (node.field("receiver"), class) {
                        let ty = self.silently(|this| this.ty(class));
                        self.tested(subject, ty, holds);
                    }
                }
                _ => {}
            }
        }
    }

    fn tested(&mut self, local: Node<'_>, ty: ExprIx, holds: bool) {
        let name = if local.is("identifier") { local.text() } else { "" };
        if let Some(subject) = self.local_since(self.state.body.frame, name) {
            let value = self.add(Expr::Narrow { subject, ty, holds });
            self.rebind(name, 0, value);
        }
    }
}

/// Whether the code after it does not run next.
fn leaves(body: Node<'_>) -> bool {
    let is_list = matches!(body.kind(), "then" | "else");
    let Some(last) = (if is_list { body.children().last() } else { Some(body) }) else {
        return false;
    };
    matches!(last.kind(), "return" | "break" | "next" | "retry")
        || last.field("method").unwrap_or(last).text() == "raise"
}
