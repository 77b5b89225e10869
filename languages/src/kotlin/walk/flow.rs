//! Kotlin: blocks, branches and loops, and the smart casts that hold in them.

use std::ops::Range;

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Projection, protocol};

use super::properties::variables_in;
use super::types::type_in;
use super::{Kotlin, after_token, name_of};
use crate::extract::extractor::Extractor;
use crate::extract::inference::MAX_CONDITION_TERMS;
use crate::extract::tree::Node;

/// A longer path than this is not followed by smart casts.
const MAX_SUBJECT_BYTES: usize = 120;

impl Extractor<'_, Kotlin> {
    /// Gives the value of the last one.
    pub(super) fn statements(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let outer_end = std::mem::replace(&mut self.state.block_end, node.end());
        let mut statements = node.children().filter(|it| !it.is("lambda_parameters")).peekable();
        let mut value = ExprIx::UNKNOWN;
        while let Some(statement) = statements.next() {
            let is_last = statements.peek().is_none();
            value = self.value_as(statement, if is_last { expected } else { ExprIx::UNKNOWN });
        }
        self.state.block_end = outer_end;
        value
    }

    pub(super) fn if_expression(&mut self, node: Node<'_>) -> ExprIx {
        let condition = node.field("condition");
        self.value(condition);
        let otherwise = after_token(node, "else");
        let then = after_token(node, ")").filter(|&then| Some(then) != otherwise);
        let mut values = Vec::new();
        for (branch, holds) in [(then, true), (otherwise, false)] {
            let Some(branch) = branch else { continue };
            values.push(self.given(condition, holds, branch));
            if leaves(branch) {
                self.cast_smartly(condition, !holds, node.end()..self.state.block_end);
            }
        }
        self.add(Expr::Either(values.into()))
    }

    pub(super) fn when_expression(&mut self, node: Node<'_>) -> ExprIx {
        self.in_block(|this| {
            let header = node.child("when_subject");
            let variable = header.and_then(variables_in).and_then(|it| it.child("identifier"));
            let subject = variable.or(header.and_then(|header| header.children().last()));
            match header.filter(|_| variable.is_some()) {
                Some(header) => this.local(header),
                None => _ = this.value(subject),
            }
            let entries = node.children().filter(|entry| entry.is("when_entry"));
            let values = entries.map(|entry| this.when_entry(entry, subject, node.end())).collect();
            this.add(Expr::Either(values))
        })
    }

    pub(super) fn for_statement(&mut self, node: Node<'_>) {
        let source = after_token(node, "in");
        let items = self.value(source);
        self.in_block(|this| {
            if let Some(variables) = variables_in(node) {
                let declared = this.declared_value(variables);
                let item = declared.unwrap_or_else(|| this.project(items, Projection::Element));
                this.bind_variables(variables, 0, item);
            }
            this.value(after_token(node, ")"));
        });
    }

    /// The condition of a `do` sees the variables of its body.
    pub(super) fn while_statement(&mut self, node: Node<'_>) {
        let condition = node.field("condition");
        self.in_block(|this| {
            for part in node.children() {
                match part.kind() {
                    _ if Some(part) == condition => this.value(part),
                    _ if node.is("while_statement") => this.given(condition, true, part),
                    "block" => this.statements(part, ExprIx::UNKNOWN),
                    _ => this.value(part),
                };
            }
        });
    }

    pub(super) fn catch_block(&mut self, node: Node<'_>) -> ExprIx {
        self.in_block(|this| {
            let ty = this.ty(type_in(node));
            this.reclassify(ty, ReferenceKind::Catch);
            let caught = this.add(Expr::Instance(ty));
            this.bind_local(node.child("identifier").map_or("", name_of), 0, caught);
            this.value(node.child("block"))
        })
    }

    pub(super) fn jump(&mut self, node: Node<'_>) -> ExprIx {
        let operand = node.children().find(|part| part.role() != "label");
        let value = self.value(operand);
        if node.is("throw_expression") {
            self.also_refer(value, ReferenceKind::Raise);
        }
        // It has no value, and null adds nothing to the other branches.
        self.literal(Literal::Null)
    }

    /// Walks `code`, which runs only if `condition` has the value `holds`.
    pub(super) fn given(
        &mut self,
        condition: Option<Node<'_>>,
        holds: bool,
        code: Node<'_>,
    ) -> ExprIx {
        let tests = condition.map(|condition| type_tests(condition, holds)).unwrap_or_default();
        self.branch(&tests, code)
    }

    pub(super) fn cast_smartly(
        &mut self,
        condition: Option<Node<'_>>,
        holds: bool,
        range: Range<u32>,
    ) {
        for (subject, ty) in condition.into_iter().flat_map(|it| type_tests(it, holds)) {
            self.cast(subject, ty, range.clone());
        }
    }

    /// Within `range`, `subject` has the type `ty` beside its own.
    pub(super) fn cast(&mut self, subject: Node<'_>, ty: Node<'_>, range: Range<u32>) {
        let is_path =
            |text: &str| text.chars().all(|it| it.is_alphanumeric() || "_.@".contains(it));
        if matches!(subject.kind(), "identifier" | "navigation_expression")
            && subject.text().len() <= MAX_SUBJECT_BYTES
            && is_path(subject.text())
        {
            let (value, ty) = self.silently(|this| (this.value(subject), this.ty(ty)));
            let own = self.add(Expr::TypeOf(value));
            let both = self.add(Expr::All([ty, own].into()));
            self.narrow(subject, both, true, range);
        }
    }

    fn branch(&mut self, tests: &[(Node<'_>, Node<'_>)], code: Node<'_>) -> ExprIx {
        let outer = (std::mem::replace(&mut self.state.block_end, code.end()), self.here.this);
        let value = match tests {
            [] => self.value(code),
            _ => self.in_block(|this| {
                for &(subject, ty) in tests {
                    if subject.text() == "this" {
                        let shown = this.silently(|this| this.instance(ty));
                        this.here.this = this.add(Expr::All([shown, this.here.this].into()));
                        this.bind_local(protocol::RECEIVER, subject.start(), this.here.this);
                    }
                    this.cast(subject, ty, code.start()..code.end());
                }
                this.value(code)
            }),
        };
        (self.state.block_end, self.here.this) = outer;
        value
    }

    fn when_entry(&mut self, entry: Node<'_>, subject: Option<Node<'_>>, end: u32) -> ExprIx {
        // The grammar was shown the `if` of a guard as a comma.
        let is_guard = |it: &Node<'_>| {
            it.preceding().find(|it| !it.is_comment()).is_some_and(|mark| mark.text() == "i")
        };
        let (guards, mut conditions): (Vec<_>, Vec<_>) =
            entry.fields("condition").partition(is_guard);
        conditions.retain(|it| it.text() != "else");
        self.values(conditions.iter().copied());
        let Some(body) = after_token(entry, "->") else { return ExprIx::UNKNOWN };
        let only = conditions.first().copied().filter(|_| conditions.len() == 1);
        let Some(subject) = subject else {
            self.cast_smartly(only, false, entry.end()..end);
            return self.given(only, true, body);
        };
        let mut tests = Vec::new();
        match only.filter(|test| test.is("type_test")).and_then(|it| Some((it, type_in(it)?))) {
            Some((test, ty)) if !test.text().starts_with('!') => tests.push((subject, ty)),
            Some((_, ty)) if guards.is_empty() => self.cast(subject, ty, entry.end()..end),
            _ => {}
        }
        for guard in guards {
            self.branch(&tests, guard);
            tests.extend(type_tests(guard, true));
        }
        self.branch(&tests, body)
    }
}

/// Each subject with the type that it has if `condition` has the value `holds`.
fn type_tests(condition: Node<'_>, holds: bool) -> Vec<(Node<'_>, Node<'_>)> {
    let (mut tests, mut pending) = (Vec::new(), vec![(condition, holds)]);
    for _ in 0..MAX_CONDITION_TERMS {
        let Some((node, holds)) = pending.pop() else { break };
        match (node.kind(), node.field_text("operator"), holds) {
            ("parenthesized_expression", ..) => pending.extend(node.first().map(|it| (it, holds))),
            ("unary_expression", "!", _) => pending.extend(node.first().map(|it| (it, !holds))),
            ("binary_expression", "&&", true) | ("binary_expression", "||", false) => {
                pending.extend(node.children().map(|side| (side, holds)));
            }
            ("is_expression", ..) if node.has_token("is") == holds => {
                tests.extend(node.field("left").zip(node.field("right")));
            }
            _ => {}
        }
    }
    tests
}

/// Whether the code after a statement or a block never runs.
pub(super) fn leaves(node: Node<'_>) -> bool {
    let last = if node.is("block") { node.children().last() } else { Some(node) };
    last.is_some_and(|last| match last.kind() {
        "return_expression" | "throw_expression" => true,
        "call_expression" => last.first().is_some_and(|it| matches!(it.text(), "error" | "TODO")),
        _ => matches!(super::tokens::leading_word(last.text()), "break" | "continue"),
    })
}
