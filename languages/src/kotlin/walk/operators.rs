//! Kotlin: operators, each of which calls a method of one operand.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal};

use super::Kotlin;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Kotlin> {
    pub(super) fn binary(&mut self, node: Node<'_>) -> ExprIx {
        let (condition, operator) = (node.field("left"), node.field_text("operator"));
        let left = self.value(condition);
        let Some(operand) = node.field("right") else { return left };
        let right = match operator {
            "&&" | "||" => self.given(condition, operator == "&&", operand),
            "?:" => self.given(None, true, operand),
            _ => self.value(operand),
        };
        let Some(method) = arithmetic(operator) else {
            match operator {
                "?:" => return self.add(Expr::Either([left, right].into())),
                "<" | "<=" | ">" | ">=" => _ = self.operator(node, left, "compareTo", &[right]),
                _ => {}
            }
            return self.literal(Literal::Boolean);
        };
        let overloaded = self.operator(node, left, method, &[right]);
        let built_in = self.add(Expr::Operation([left, right].into()));
        self.add(Expr::First([overloaded, built_in].into()))
    }

    /// The grammar reads `!a.b` as `(!a).b`, so the operand's type has to pass through.
    pub(super) fn unary(&mut self, node: Node<'_>) -> ExprIx {
        let (operand, operator) = (self.value(node.first()), node.field_text("operator"));
        if matches!(operator, "++" | "--") {
            self.reclassify(operand, ReferenceKind::Write);
        }
        let method = match operator {
            "++" => "inc",
            "--" => "dec",
            _ if node.parent().is_some_and(|it| it.is("navigation_expression")) => return operand,
            "-" => "unaryMinus",
            "+" => "unaryPlus",
            "!" => "not",
            _ => return operand,
        };
        self.operator(node, operand, method, &[]);
        operand
    }

    pub(super) fn containment(&mut self, node: Node<'_>) -> ExprIx {
        if let [item, container] = *self.values(node.children()) {
            self.operator(node, container, "contains", &[item]);
        }
        self.literal(Literal::Boolean)
    }

    pub(super) fn range(&mut self, node: Node<'_>) -> ExprIx {
        let ends = self.values(node.children());
        if let [first, last] = *ends {
            let method = if node.has_token("..") { "rangeTo" } else { "rangeUntil" };
            self.operator(node, first, method, &[last]);
        }
        self.collection("ClosedRange", ends.get(..1).unwrap_or_default())
    }

    pub(super) fn index(&mut self, node: Node<'_>) -> ExprIx {
        let parts = self.values(node.children());
        let Some((&container, keys)) = parts.split_first() else { return ExprIx::UNKNOWN };
        let is_replaced = node.role() == "left"
            && node
                .parent()
                .is_some_and(|it| it.is("assignment") && it.field_text("operator") == "=");
        if !is_replaced {
            return self.operator(node, container, "get", keys);
        }
        self.operator(node, container, "set", &[keys, &[ExprIx::UNKNOWN]].concat());
        self.implied_call(container, "get", keys)
    }

    pub(super) fn assignment(&mut self, node: Node<'_>) {
        let target = self.value(node.field("left"));
        self.reclassify(target, ReferenceKind::Write);
        let method = node.field_text("operator").strip_suffix('=').and_then(arithmetic);
        let expected = if method.is_none() { target } else { ExprIx::UNKNOWN };
        let value = self.value_as(node.field("right"), expected);
        // `a += b` is `a.plusAssign(b)`, or else `a = a.plus(b)`.
        for name in method.into_iter().flat_map(|it| [format!("{it}Assign"), it.to_owned()]) {
            self.operator(node, target, &name, &[value]);
        }
    }

    /// Records the call at the first mark or keyword of `node`, and gives its result.
    fn operator(&mut self, node: Node<'_>, object: ExprIx, name: &str, with: &[ExprIx]) -> ExprIx {
        let call = self.implied_call(object, name, with);
        let mark = node.all_children().find(|it| it.kind().is_empty());
        self.call_implicitly(call, mark.unwrap_or(node));
        call
    }
}

fn arithmetic(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "+" => "plus",
        "-" => "minus",
        "*" => "times",
        "/" => "div",
        "%" => "rem",
        _ => return None,
    })
}
