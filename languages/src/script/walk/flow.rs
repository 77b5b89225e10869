//! JavaScript and TypeScript: `if`, and the types that its condition narrows.

use std::ops::Range;

use kg_model::facts::{Expr, Projection};

use super::{Script, is_dotted};
use crate::extract::extractor::Extractor;
use crate::extract::flow::{Clause, Condition, Control, Exit, Flow, TypeTest};
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

impl Flow for Extractor<'_, Script> {
    fn as_condition(node: Node<'_>) -> Option<Condition<'_>> {
        let (subject, ty) = match (node.kind(), node.field_text("operator")) {
            ("parenthesized_expression", _) => return node.first().map(Condition::Group),
            ("unary_expression", "!") => return node.first().map(Condition::Not),
            (_, "&&") => return Condition::and(node),
            (_, "||") => return Condition::or(node),
            (_, "instanceof") => (node.field("left")?, node.field("right")?),
            // Any call may be one of a type guard, which then stands for the type: `isDog(pet)`.
            ("call_expression", _) => (node.items("arguments").next()?, node.field("function")?),
            _ => return None,
        };
        let is_named = is_dotted(subject) && !subject.is("this") && is_dotted(ty);
        Condition::is_instance(subject, ty).filter(|_| is_named)
    }

    fn as_control(node: Node<'_>) -> Option<Control<'_>> {
        Some(match node.kind() {
            "return_statement" | "throw_statement" => Control::Exit(Exit::Function),
            "break_statement" | "continue_statement" => Control::Exit(Exit::Loop),
            "statement_block" | "else_clause" => Control::Block,
            "if_statement" => Control::If(clauses(node).into()),
            _ => return None,
        })
    }

    fn apply_test(&mut self, test: TypeTest<'_>, range: Range<u32>) {
        let is_guard = test.ty.role() == "function";
        if is_guard && self.facts.language == JAVASCRIPT {
            return;
        }
        let mut ty = self.silently(|this| this.value(test.ty));
        if is_guard {
            let guarded = self.project(ty, Projection::Guarded);
            ty = self.add(Expr::TypeOf(guarded));
        }
        self.narrow(test.subject, ty, test.holds, range);
    }
}

impl Extractor<'_, Script> {
    pub(super) fn if_statement(&mut self, node: Node<'_>) {
        let clauses = clauses(node);
        let after = Self::outcomes_after(&clauses);
        self.assume_clause(node, clauses[0], &after);
        self.walk_children(node);
        self.assume_after(node, &after);
    }
}

fn clauses(node: Node<'_>) -> [Clause<'_>; 2] {
    let then = Clause::new(node.field("condition"), node.field("consequence"));
    [then, Clause::new(None, node.field("alternative"))]
}
