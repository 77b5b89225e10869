//! Lists: making, indexing and searching them, and the expressions that bind each item.

use super::operators::comparable;
use super::value::{Items, Type, Value};
use super::{Translated, Translator, properties};
use crate::QueryError;
use crate::cypher::ast::{Comprehension, Expr, Reduce, Slice};

impl Translator<'_> {
    pub(super) fn index(&mut self, list: &Expr, index: &Expr) -> Translated<Value> {
        let owner = self.expression(list)?;
        if let Expr::Text(key) = index {
            return properties::property(&owner, key);
        }
        let index = self.expression(index)?.expect(&[Type::Integer], "an index")?;
        if owner.ty == Type::Text {
            return Ok(Value::call("list_extract", &[&owner, &index], Type::Text));
        }
        let (list, items) = as_list(owner, "an index")?;
        let position = match (index.text.parse::<i64>(), items.first) {
            (Ok(..=0), _) | (_, Some(0)) => counted_from_one(&index),
            (_, Some(_)) => index,
            (_, None) if index.ty == Type::Null => index,
            (_, None) => {
                return Err(QueryError::failed(
                    "this index is ambiguous, since Neo4j counts from 0 and Kuzu from 1",
                    "write `list[0]` for the first item and `list[-1]` for the last; for any other, \
                     `list_extract(list, n)` counts from 1 and `list[n..][0]` from 0",
                ));
            }
        };
        Ok(item(&list, items, &position))
    }

    pub(super) fn slice(&mut self, slice: &Slice) -> Translated<Value> {
        let owner = self.expression(&slice.list)?;
        let mut bound = |bound: &Option<Expr>| {
            let value =
                bound.as_ref().map(|it| self.expression(it)?.expect(&[Type::Integer], "a slice"));
            value.transpose()
        };
        let (mut from, mut to) = (bound(&slice.from)?, bound(&slice.to)?);
        if !slice.has_colon {
            from = from.map(|from| counted_from_one(&from));
            to = to.map(|to| by_sign(&to, -1, 0));
        }
        let (from, to) = (from.unwrap_or(Value::integer(1)), to.unwrap_or(Value::integer(-1)));
        let (owner, ty) = match owner.ty {
            Type::Text if slice.has_colon => (owner, Type::Text),
            _ => {
                let (list, items) = as_list(owner, "a slice")?;
                (list, Type::list(items.ty, items.may_be_null, Some(slice.has_colon.into())))
            }
        };
        Ok(Value::call("list_slice", &[&owner, &from, &to], ty))
    }

    pub(super) fn comprehension(&mut self, it: &Comprehension) -> Translated<Value> {
        let mut list = self.expression(&it.list)?;
        let names = std::slice::from_ref(&it.name);
        for (function, body) in [("list_filter", &it.condition), ("list_transform", &it.value)] {
            if let Some(body) = body {
                list = self.over_items(function, list, names, body)?;
            }
        }
        let (list, items) = as_list(list, "a list comprehension")?;
        Ok(retyped(list, Items { first: Some(0), ..items }))
    }

    /// A quantifier, or one of the engine's functions with a lambda.
    pub(super) fn over_items(
        &mut self,
        function: &str,
        list: Value,
        names: &[String],
        body: &Expr,
    ) -> Translated<Value> {
        let (list, items) = as_list(list, function)?;
        let variables = Vec::from_iter(names.iter().map(|name| self.scope.fresh(name)));
        let values = variables.iter().map(|it| Value::atom(it, items.ty.clone()));
        let values = Vec::from_iter(values.map(|it| it.or_null_if(items.may_be_null)));
        let bound = Vec::from_iter(names.iter().map(String::as_str).zip(&values));
        let is_test = !matches!(function, "list_transform" | "list_reduce");
        let body =
            self.per_item(
                &bound,
                |it| if is_test { it.condition(body) } else { it.expression(body) },
            )?;
        let variables = variables.join(", ");
        let lambda = Value::atom(format!("({variables}) -> {}", body.storable()), Type::Bool);
        let call = |ty| Value::call(function, &[&list, &lambda], ty);
        Ok(match function {
            "list_filter" => call(Type::list(items.ty, items.may_be_null, Some(1))),
            "list_transform" => call(Type::list(body.ty, body.may_be_null, Some(1))),
            "list_reduce" => call(items.ty).or_null_if(true),
            _ if list.ty == Type::Null => Value::null(),
            _ => {
                let text = format!("{function}({variables} IN {} WHERE {})", list.text, body.text);
                Value::atom(text, Type::Bool).or_null_if(list.may_be_null || body.may_be_null)
            }
        })
    }

    /// The engine's `list_reduce` takes no starting value, so each item is paired with one and the
    /// pairs are folded.
    pub(super) fn reduce(&mut self, it: &Reduce) -> Translated<Value> {
        let (list, items) = as_list(self.expression(&it.list)?, "reduce")?;
        let start = self.expression(&it.start)?;
        let [each, before, next] = ["item", "before", "next"].map(|name| self.scope.fresh(name));
        let current =
            Value::atom(format!("{next}.item"), items.ty.clone()).or_null_if(items.may_be_null);
        let step_from = |translator: &mut Self, ty: &Type| {
            let total = Value::atom(format!("{before}.total"), ty.clone()).or_null_if(true);
            let bound = [(it.total.as_str(), &total), (it.name.as_str(), &current)];
            translator.per_item(&bound, |translator| translator.expression(&it.step))
        };
        let mut step = step_from(self, &start.ty)?;
        let ty = Type::of_all([&start, &step], "the total of reduce")?;
        if start.ty.differs_in_storage(&ty) {
            step = step_from(self, &ty)?;
        }
        if list.ty == Type::Null || ty == Type::Null {
            return Ok(Value::null());
        }
        let (start, step, list) =
            (start.cast(ty.clone()).text, step.cast(ty.clone()).text, &list.text);
        let first = format!("[{{total: {start}, item: list_extract({list}, 1)}}]");
        let rest = format!("list_transform({list}, {each} -> {{total: {start}, item: {each}}})");
        let fold = format!("({before}, {next}) -> {{total: {step}, item: {next}.item}}");
        Ok(Value::atom(format!("list_reduce({first} + {rest}, {fold}).total"), ty).or_null_if(true))
    }
}

pub(super) fn literal(items: &[Value]) -> Translated<Value> {
    let ty = Type::of_all(items, "a list")?;
    let text = format!("[{}]", Vec::from_iter(items.iter().map(|it| it.like(&ty).text)).join(", "));
    Ok(Value::atom(text, Type::list(ty, items.iter().any(|it| it.may_be_null), None)))
}

/// `value` as the engine's list, and what is known of its items.
pub(super) fn as_list(value: Value, user: &str) -> Translated<(Value, Items)> {
    let items = match &value.ty {
        Type::List(items) => (**items).clone(),
        Type::Null => Items { ty: Type::Null, may_be_null: true, first: Some(0) },
        Type::Unknown => Items { ty: Type::Unknown, may_be_null: true, first: Some(1) },
        Type::Edges => {
            let ty = Type::list(Type::any_edge(), false, Some(0));
            return as_list(Value::call("rels", &[&value], ty), user);
        }
        other => {
            let hint = match other {
                Type::Path => "take `nodes(path)` or `relationships(path)`",
                Type::Text => "use substring(), split() or CONTAINS on text",
                _ => "put a single value in brackets: `[x]`",
            };
            return Err(QueryError::failed(
                format!("{user} takes a list, not {}", other.noun()),
                hint,
            ));
        }
    };
    Ok((value, items))
}

/// `position` counts from 1, or back from -1.
pub(super) fn item(list: &Value, items: Items, position: &Value) -> Value {
    Value::call("list_extract", &[list, position], items.ty).or_null_if(true)
}

/// A node or edge as its id, and a list of them as a list of ids.
pub(super) fn identities(value: &Value) -> Value {
    let ids = |may_be_null| Type::list(Type::Id, may_be_null, None);
    match as_list(value.clone(), "") {
        Ok((list, Items { ty: Type::Node(_) | Type::Edge(_), may_be_null, .. })) => {
            let (function, how) = match may_be_null {
                true => ("list_transform", "_item -> id(_item)"),
                false => ("properties", "'_ID'"),
            };
            Value::call(function, &[&list, &Value::atom(how, Type::Text)], ids(may_be_null))
        }
        _ => value.identity(),
    }
}

pub(super) fn membership(value: &Value, list: Value) -> Translated<Value> {
    let (list, items) = as_list(identities(&as_list(list, "IN")?.0), "IN")?;
    let value = identities(value);
    let common = match comparable(&value.ty, &items.ty)? {
        Type::Null => Type::Integer,
        common => common,
    };
    let list = match items.ty {
        // A comparison with a time converts text to a time, so `IN` does the same.
        Type::Text if common == Type::Time => {
            list.cast(Type::list(Type::Time, items.may_be_null, None))
        }
        _ if list.ty == Type::Null => list,
        _ => list.like(&Type::list(common.clone(), true, None)),
    };
    Ok(value.like(&common).infix("IN", &list, Type::Bool).or_null_if(items.may_be_null))
}

/// `+` with a list on one side or both.
pub(super) fn join(left: Value, right: Value) -> Translated<Value> {
    let listed = |side: Value| match side.ty {
        Type::List(_) | Type::Edges | Type::Unknown => Ok(as_list(side, "+")?.0),
        _ => Ok(literal(std::slice::from_ref(&side))?.unless_null(&side)),
    };
    let (left, right): (Translated<_>, Translated<_>) = (listed(left), listed(right));
    let (left, right) = (left?, right?);
    let ty = Type::of_all([&left, &right], "a list")?;
    let [left, right] = [left, right].map(|side| side.cast(ty.clone()));
    Ok(Value::call("list_concat", &[&left, &right], ty))
}

fn retyped(list: Value, items: Items) -> Value {
    match list.ty {
        Type::Null => list,
        _ => Value { ty: Type::List(items.into()), ..list },
    }
}

/// Converts an index that counts from 0 into one that counts from 1. Negative indices count from
/// the end in both.
fn counted_from_one(index: &Value) -> Value {
    by_sign(index, 0, 1)
}

/// Adds `if_negative` or `otherwise` to `number`, depending on its sign.
fn by_sign(number: &Value, if_negative: i64, otherwise: i64) -> Value {
    if let Ok(known) = number.text.parse::<i64>() {
        return Value::integer(known.saturating_add(if known < 0 {
            if_negative
        } else {
            otherwise
        }));
    }
    let plus = |amount| number.infix("+", &Value::integer(amount), Type::Integer);
    plus(if_negative).when(&number.infix("<", &Value::integer(0), Type::Bool), &plus(otherwise))
}
