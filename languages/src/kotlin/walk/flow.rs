//! Kotlin: blocks, branches and loops, and the smart casts that hold in them.

use std::ops::Range;

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Projection, protocol};

use super::properties::variables_in;
use super::tokens::leading_word;
use super::types::type_in;
use super::{Kotlin, after_token, name_of};
use crate::extract::extractor::Extractor;
use crate::extract::flow::{Clause, Condition, Control, Exit, Flow, Outcome, TypeTest};
use crate::extract::tree::Node;

/// A longer path than this is not followed by smart casts.
const MAX_SUBJECT_BYTES: usize = 120;

impl Flow for Extractor<'_, Kotlin> {
    fn as_condition(node: Node<'_>) -> Option<Condition<'_>> {
        match (node.kind(), node.field_text("operator")) {
            ("parenthesized_expression", _) => node.first().map(Condition::Group),
            ("unary_expression", "!") => node.first().map(Condition::Not),
            ("binary_expression", "&&") => Condition::and(node),
            ("binary_expression", "||") => Condition::or(node),
            ("is_expression", _) => {
                let (subject, ty) = (node.field("left")?, node.field("right")?);
                Some(Condition::TypeTest(TypeTest { subject, ty, holds: node.has_token("is") }))
            }
            _ => None,
        }
    }

    fn as_control(node: Node<'_>) -> Option<Control<'_>> {
        Some(match node.kind() {
            "block" => Control::Block,
            "if_expression" => Control::If(clauses(node).into()),
            "return_expression" | "throw_expression" => Control::Exit(Exit::Function),
            "call_expression" if matches!(node.first()?.text(), "error" | "TODO") => {
                Control::Exit(Exit::Function)
            }
            // The grammar reads `break` as a name, and `break@outer` as a label.
            _ if matches!(leading_word(node.text()), "break" | "continue") => {
                Control::Exit(Exit::Loop)
            }
            _ => return None,
        })
    }

    /// A smart cast only adds a type, so a failed test changes nothing.
    fn apply_test(&mut self, test: TypeTest<'_>, range: Range<u32>) {
        if test.holds {
            self.cast(test.subject, test.ty, range);
        }
    }
}

impl Extractor<'_, Kotlin> {
    /// Returns the value of the last statement.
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
        let clauses = clauses(node);
        let mut values = Vec::new();
        for (clause, holds) in clauses.iter().zip([true, false]) {
            values.extend(clause.body.map(|body| self.given(condition, holds, body)));
        }
        for outcome in Self::outcomes_after(&clauses) {
            self.assume(outcome, node.end()..self.state.block_end);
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

    /// The condition of a `do` sees the variables of its body: `do { val a = f() } while (a.ok)`.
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
        // A jump counts as null, which a union ignores: `find() ?: return` has the type of `find()`.
        self.literal(Literal::Null)
    }

    /// Walks `code`, which runs only if `condition` has the value `holds`.
    pub(super) fn given(
        &mut self,
        condition: Option<Node<'_>>,
        holds: bool,
        code: Node<'_>,
    ) -> ExprIx {
        let tests = condition.map(|it| Self::passed_tests((it, holds))).unwrap_or_default();
        self.branch(&tests, code)
    }

    /// Within `range`, `subject` has the members of `ty` as well as those of its declared type.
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

    fn passed_tests(outcome: Outcome<'_>) -> Vec<TypeTest<'_>> {
        Self::type_tests(outcome).into_iter().filter(|test| test.holds).collect()
    }

    fn branch(&mut self, tests: &[TypeTest<'_>], code: Node<'_>) -> ExprIx {
        let outer = (std::mem::replace(&mut self.state.block_end, code.end()), self.here.this);
        let value = match tests {
            [] => self.value(code),
            _ => self.in_block(|this| {
                for &TypeTest { subject, ty, .. } in tests {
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
        // In `is Dog if pet.isOld ->`, the parser was given a comma in place of the `i` of `if`.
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
            if let Some(condition) = only {
                self.assume((condition, false), entry.end()..end);
            }
            return self.given(only, true, body);
        };
        let mut tests = Vec::new();
        match only.filter(|test| test.is("type_test")).and_then(|it| Some((it, type_in(it)?))) {
            Some((test, ty)) if !test.text().starts_with('!') => {
                tests.push(TypeTest { subject, ty, holds: true })
            }
            Some((_, ty)) if guards.is_empty() => self.cast(subject, ty, entry.end()..end),
            _ => {}
        }
        for guard in guards {
            self.branch(&tests, guard);
            tests.extend(Self::passed_tests((guard, true)));
        }
        self.branch(&tests, body)
    }
}

fn clauses(node: Node<'_>) -> [Clause<'_>; 2] {
    let otherwise = after_token(node, "else");
    let then = after_token(node, ")").filter(|&then| Some(then) != otherwise);
    [Clause::new(node.field("condition"), then), Clause::new(None, otherwise)]
}
