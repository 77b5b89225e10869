//! Logic, comparisons and arithmetic.

use serde_json::Value as Json;

use super::value::{Form, Type, Value};
use super::{Translated, Translator, conversions, lists};
use crate::QueryError;
use crate::cypher::ast::Expr;

impl Translator<'_> {
    pub(super) fn chain(
        &mut self,
        first: &Expr,
        rest: &[(&'static str, Expr)],
    ) -> Translated<Value> {
        let operator = rest[0].0;
        if matches!(operator, "AND" | "OR" | "XOR") {
            let sides = [first].into_iter().chain(rest.iter().map(|(_, side)| side));
            let sides: Vec<_> = sides.map(|side| self.condition(side)).collect::<Result<_, _>>()?;
            return Ok(logic(operator, &sides));
        }
        let mut left = self.expression(first)?;
        if matches!(operator, "=" | "<>" | "<" | "<=" | ">" | ">=") {
            let mut comparisons = Vec::new();
            for (operator, right) in rest {
                let right = self.expression(right)?;
                comparisons.push(compare(&left, operator, &right)?.like(&Type::Bool));
                left = right;
            }
            return Ok(logic("AND", &comparisons));
        }
        let mut is_arithmetic = false;
        for (operator, right) in rest {
            // `key IN $keys` with a single key becomes `key = …`, because the engine uses its index
            // only for `=`.
            if let Some(only) = self.only_integer(right).filter(|_| *operator == "IN")
                && left.ty == Type::Integer
            {
                left = compare(&left, "=", &Value::integer(only))?;
                continue;
            }
            // In `a + b + c` the left side needs no parentheses. Adding them would nest as deep as
            // the run is long.
            let right = self.expression(right)?;
            let are_numbers = [&left, &right].iter().all(|it| Type::NUMBERS.contains(&it.ty));
            let is_plain = are_numbers || (left.ty == Type::Text && *operator == "+");
            if is_arithmetic && is_plain {
                left.form = Form::Atom;
            }
            left = binary(left, operator, right)?;
            is_arithmetic = is_plain;
        }
        Ok(left)
    }

    fn only_integer(&self, list: &Expr) -> Option<i64> {
        let Expr::Parameter(name) = list else { return None };
        match self.params.get(name).and_then(Json::as_array)?.as_slice() {
            [only] => only.as_i64(),
            _ => None,
        }
    }
}

/// There must be at least one side.
pub(super) fn logic(operator: &'static str, sides: &[Value]) -> Value {
    if let [only] = sides {
        return only.clone();
    }
    let texts = sides.iter().map(|side| match side.form {
        Form::Logic(own) if own != "NOT" && own != operator => side.operand(),
        _ => side.text.clone(),
    });
    let text = Vec::from_iter(texts).join(&format!(" {operator} "));
    let may_be_null = sides.iter().any(|side| side.may_be_null);
    Value { text, ty: Type::Bool, may_be_null, form: Form::Logic(operator) }
}

pub(super) fn not(inner: &Value) -> Value {
    let operand = if inner.form == Form::Operation { inner.text.clone() } else { inner.operand() };
    Value { text: format!("NOT {operand}"), form: Form::Logic("NOT"), ..inner.clone() }
}

pub(super) fn negative(inner: Value) -> Value {
    let ty = inner.ty.clone();
    Value::call("negate", &[&inner], ty)
}

pub(super) fn compare(left: &Value, operator: &str, right: &Value) -> Translated<Value> {
    let [left, right] = [left, right].map(lists::identities);
    let common = comparable(&left.ty, &right.ty)?;
    Ok(left.like(&common).infix(operator, &right.like(&common), Type::Bool))
}

/// The type in which two values are compared. Mismatched types are refused, because the engine
/// would silently convert one.
pub(super) fn comparable(left: &Type, right: &Type) -> Translated<Type> {
    let refuse = |hint| {
        let problem = format!("cannot compare {} with {}", left.noun(), right.noun());
        Err(QueryError::failed(problem, hint))
    };
    let holds_null = |ty: &Type| matches!(ty, Type::List(items) if items.may_be_null);
    let is_empty = |ty: &Type| *ty == Type::list(Type::Null, false, None);
    match (left, right, left.common(right)) {
        (Type::List(_), Type::List(_), _)
            if (holds_null(left) || holds_null(right)) && !is_empty(left) && !is_empty(right) =>
        {
            refuse("an item may be null: compare the items one by one, or wrap them in coalesce()")
        }
        (_, _, Some(common)) => Ok(common),
        (Type::Time, Type::Text, _) | (Type::Text, Type::Time, _) => Ok(Type::Time),
        (Type::Id, _, _) | (_, Type::Id, _) => {
            refuse("compare a property, such as `n.id` or `n.name`")
        }
        (Type::List(_), _, _) | (_, Type::List(_), _) => refuse("look in a list with `x IN list`"),
        _ => refuse("compare text with text; a parameter that looks like a number needs quotes"),
    }
}

fn binary(left: Value, operator: &str, right: Value) -> Translated<Value> {
    let is_list = |value: &Value| matches!(value.ty, Type::List(_) | Type::Edges);
    let ty = match (operator, &left.ty, &right.ty) {
        ("IN", ..) => return lists::membership(&left, right),
        ("STARTS WITH" | "ENDS WITH" | "CONTAINS" | "=~", ..) => {
            let [left, right] = [left, right].map(|side| side.expect(&[Type::Text], operator));
            return Ok(left?.infix(operator, &right?, Type::Bool));
        }
        (_, Type::Null, _) | (_, _, Type::Null) => Type::Null,
        ("+", ..) if is_list(&left) || is_list(&right) => return lists::join(left, right),
        ("+", Type::Text, Type::Unknown) | ("+", Type::Unknown, Type::Text) => Type::Text,
        ("+", Type::Text, _) | ("+", _, Type::Text) => {
            let [left, right] = [left, right].map(conversions::to_text);
            return Ok(left?.infix("+", &right?, Type::Text));
        }
        ("^", ..) => Type::Float,
        (_, Type::Integer, Type::Integer) => Type::Integer,
        (_, Type::Integer | Type::Float, Type::Integer | Type::Float) => Type::Float,
        ("+" | "-", Type::Time, Type::Unknown) => Type::Time,
        _ => Type::Unknown,
    };
    Ok(left.infix(operator, &right, ty))
}
