//! Aggregates and functions. Those that only Kuzu has go to it as they are.

use super::lists::{as_list, item};
use super::scope::quoted;
use super::value::{Form, Type, Value};
use super::{Translated, Translator, conversions, lists, properties};
use crate::QueryError;
use crate::cypher::ast::Expr;

const WITH_LAMBDA: &[&str] =
    &["all", "any", "none", "single", "list_filter", "list_reduce", "list_transform"];
/// Kuzu's own functions, by what they give.
#[rustfmt::skip]
const GIVE_TEXT: &[&str] = &[
    "concat", "list_to_string", "regexp_extract", "regexp_replace", "split_part", "substr",
];
const GIVE_TEXTS: &[&str] = &["regexp_extract_all", "regexp_split_to_array", "string_split"];
const REORDER: &[&str] =
    &["list_distinct", "list_reverse", "list_reverse_sort", "list_slice", "list_sort"];
const DURATION_UNITS: &[&str] = &["years", "months", "days", "hours", "minutes", "seconds"];

impl Translator<'_> {
    pub(super) fn aggregate(
        &mut self,
        name: &str,
        is_distinct: bool,
        arguments: &[Expr],
    ) -> Translated<Value> {
        if !self.scope.may_aggregate || self.scope.is_per_item {
            return Err(QueryError::failed(
                format!("{name}() cannot stand here"),
                "aggregate in a WITH first, as in `WITH s, count(*) AS n WHERE n > 1`",
            ));
        }
        self.scope.may_aggregate = false;
        let arguments = self.expressions(arguments);
        self.scope.may_aggregate = true;
        let value = match arguments?.as_slice() {
            [] if name == "count" => return Ok(Value::atom("count(*)", Type::Integer)),
            [only] if matches!(name, "avg" | "sum") => only.clone().expect(Type::NUMBERS, name)?,
            [only] => only.clone(),
            _ => {
                return Err(QueryError::failed(format!("{name}() takes one value"), "give it one"));
            }
        };
        let call = |is_distinct| {
            format!("{name}({}{})", if is_distinct { "DISTINCT " } else { "" }, value.storable())
        };
        let text = call(is_distinct);
        Ok(match (name, &value.ty) {
            ("count", _) => Value::atom(text, Type::Integer),
            // The engine adds whole numbers in 128 bits, which few of its functions take.
            ("sum", Type::Integer | Type::Null) => {
                Value::atom(format!("CAST({text} AS INT64)"), Type::Integer)
            }
            ("sum", ty) => Value::atom(text, ty.clone()),
            ("avg", _) => Value::atom(text, Type::Float).or_null_if(true),
            ("collect", ty) => {
                // The engine's DISTINCT forgets the order of the rows.
                let keeps_order = is_distinct && self.has_order;
                let text =
                    if keeps_order { format!("list_distinct({})", call(false)) } else { text };
                Value::atom(text, Type::list(ty.clone(), false, None))
            }
            // The result is always null, but the call must stay so that the rows are still grouped.
            (_, Type::Null) => Value { text, ..Value::null() },
            (_, ty) => Value::atom(text, ty.clone()).or_null_if(true),
        })
    }

    pub(super) fn function(&mut self, name: &str, arguments: &[Expr]) -> Translated<Value> {
        match (name, arguments) {
            (_, [list, Expr::Lambda(names, body)]) if WITH_LAMBDA.contains(&name) => {
                let list = self.expression(list)?;
                return self.over_items(name, list, names, body);
            }
            ("size", [Expr::Pattern(only)]) => {
                return self.subquery("COUNT", std::slice::from_ref(only), Type::Integer);
            }
            ("exists", [pattern @ Expr::Pattern(_)]) => return self.expression(pattern),
            ("duration", [Expr::Map(parts)]) => return self.duration(parts),
            ("properties", [list, Expr::Text(key)]) => {
                let (list, items) = as_list(self.expression(list)?, "properties()")?;
                let each = properties::property(&Value::atom("item", items.ty), key)?;
                let ty = Type::list(each.ty, true, Some(1));
                return Ok(Value::call(name, &[&list, &Value::string(key)], ty));
            }
            _ => {}
        }
        let values = self.expressions(arguments)?;
        for translate in [graph_function, list_function, text_function, number_function] {
            if let Some(value) = translate(name, &values)? {
                return Ok(value);
            }
        }
        other_function(name, values)
    }

    fn duration(&mut self, parts: &[(String, Expr)]) -> Translated<Value> {
        let mut total = Value::call("to_days", &[&Value::integer(0)], Type::Unknown);
        for (unit, amount) in parts {
            let mut amount = self.expression(amount)?.expect(&[Type::Integer], "duration()")?;
            let mut unit = unit.as_str();
            if unit == "weeks" {
                (unit, amount) = ("days", amount.infix("*", &Value::integer(7), Type::Integer));
            } else if !DURATION_UNITS.contains(&unit) {
                let hint = format!("use weeks, {}", DURATION_UNITS.join(", "));
                return Err(QueryError::failed(format!("a duration has no {unit}"), hint));
            }
            let part = Value::call(&format!("to_{unit}"), &[&amount], Type::Unknown);
            total = total.infix("+", &part, Type::Unknown);
        }
        Ok(total)
    }
}

fn graph_function(name: &str, values: &[Value]) -> Translated<Option<Value>> {
    let [value] = values else { return Ok(None) };
    let edges = |first| Value::call("rels", &[value], Type::list(Type::any_edge(), false, first));
    Ok(Some(match (name, &value.ty) {
        ("label" | "type", _) => properties::label(value)?,
        ("labels", _) => {
            let list = lists::literal(&[properties::label(value)?])?;
            Value { ty: Type::list(Type::Text, false, Some(0)), ..list }.unless_null(value)
        }
        ("id" | "elementid", Type::Node(_) | Type::Edge(_) | Type::Null) => value.identity(),
        ("keys", _) => properties::keys(value)?,
        ("properties", _) => properties::as_map(value)?,
        ("exists", _) => value.test_null("IS NOT NULL"),
        ("nodes", _) => Value::call(name, &[value], Type::list(Type::any_node(), false, None)),
        ("relationships", _) => edges(None),
        ("rels", _) => edges(Some(1)),
        // `length()` avoids loading the path's properties, but the engine accepts it only on a
        // variable that a pattern bound.
        ("length" | "size", Type::Edges) | ("length", Type::Path)
            if value.form == Form::Bound && (value.ty == Type::Edges || !value.may_be_null) =>
        {
            Value::call("length", &[value], Type::Integer)
        }
        ("length", Type::Path | Type::Edges | Type::Unknown | Type::Null) => {
            Value::call("size", &[&edges(None)], Type::Integer)
        }
        ("length", _) => {
            return Err(QueryError::failed(
                "length() measures a path",
                "use size() for text and lists",
            ));
        }
        ("startnode" | "endnode" | "start_node" | "end_node", _) => {
            return Err(QueryError::failed(
                "kg cannot go from an edge to its ends",
                "name them in a pattern, as in `MATCH (a)-[e]->(b)`",
            ));
        }
        _ => return Ok(None),
    }))
}

fn list_function(name: &str, values: &[Value]) -> Translated<Option<Value>> {
    let list = |value: &Value| as_list(value.clone(), &format!("{name}()"));
    let size = |value: &Value| -> Translated<Value> {
        let sized = if value.ty == Type::Text { value.clone() } else { list(value)?.0 };
        Ok(Value::call("size", &[&sized], Type::Integer))
    };
    Ok(Some(match (name, values) {
        ("size", [value]) => size(value)?,
        ("isempty", [value]) => size(value)?.infix("=", &Value::integer(0), Type::Bool),
        ("head" | "last", [value]) => {
            let (list, items) = list(value)?;
            item(&list, items, &Value::integer(if name == "head" { 1 } else { -1 }))
        }
        ("list_extract", [value, position]) if value.ty != Type::Text => {
            let (list, items) = list(value)?;
            item(&list, items, position)
        }
        ("tail", [value]) => {
            let (list, items) = list(value)?;
            let ty = Type::list(items.ty, items.may_be_null, Some(0));
            Value::call("list_slice", &[&list, &Value::integer(2), &Value::integer(-1)], ty)
        }
        ("reverse", [value]) if !matches!(value.ty, Type::Text | Type::Unknown) => {
            let (list, items) = list(value)?;
            Value::call("list_reverse", &[&list], Type::list(items.ty, items.may_be_null, Some(0)))
        }
        ("range", [_, _] | [_, _, _]) => {
            let bounds = checked(name, values, &[&[Type::Integer][..]; 3])?;
            Value::call(name, &Vec::from_iter(&bounds), Type::list(Type::Integer, false, None))
        }
        (_, [value, rest @ ..]) if REORDER.contains(&name) && value.ty != Type::Text => {
            let (list, items) = list(value)?;
            let ty = Type::list(items.ty, items.may_be_null, Some(1));
            Value::call(name, &Vec::from_iter([&list].into_iter().chain(rest)), ty)
        }
        _ => return Ok(None),
    }))
}

fn text_function(name: &str, values: &[Value]) -> Translated<Option<Value>> {
    const TEXT: &[Type] = &[Type::Text];
    const COUNT: &[Type] = &[Type::Integer];
    let texts = Type::list(Type::Text, false, Some(0));
    let as_it_is = |wanted| -> Translated<Value> {
        Ok(Value::call(name, &Vec::from_iter(&checked(name, values, wanted)?), Type::Text))
    };
    Ok(Some(match (name, values) {
        ("lower" | "tolower" | "upper" | "toupper" | "trim" | "ltrim" | "rtrim", [_]) => {
            as_it_is(&[TEXT])?
        }
        ("reverse", [value]) if value.ty == Type::Text => as_it_is(&[TEXT])?,
        ("left" | "right", [_, _]) => as_it_is(&[TEXT, COUNT])?,
        ("substring", [text, start, length @ ..]) if length.len() < 2 => {
            checked(name, values, &[TEXT, COUNT, COUNT])?;
            if values[1..].iter().any(|it| it.text.starts_with('-')) {
                let hint = "take the end of a text with `right(text, n)`";
                return Err(QueryError::failed("substring() takes no negative number", hint));
            }
            let start = start.infix("+", &Value::integer(1), Type::Integer);
            let all = Value::integer(i32::MAX.into());
            Value::call("substr", &[text, &start, length.first().unwrap_or(&all)], Type::Text)
        }
        ("split", [text, separator]) => {
            checked(name, values, &[TEXT, TEXT])?;
            Value::call("string_split", &[text, separator], texts)
        }
        ("replace", [text, old, new]) => {
            checked(name, values, &[TEXT, TEXT, TEXT])?;
            let parts = Value::call("string_split", &[text, old], texts);
            Value::call("list_to_string", &[new, &parts], Type::Text)
        }
        ("tostring", [value]) => conversions::to_text(value.clone())?,
        ("tointeger", [value]) => conversions::to_integer(value.clone())?,
        ("tofloat", [value]) => conversions::to_float(value.clone())?,
        ("toboolean", [value]) => conversions::to_boolean(value.clone())?,
        _ => return Ok(None),
    }))
}

fn number_function(name: &str, values: &[Value]) -> Translated<Option<Value>> {
    let number = || values[0].clone().expect(Type::NUMBERS, &format!("{name}()"));
    let float = |function, value: &Value| match value.ty {
        Type::Null => Value::null(),
        _ => Value::call(function, &[&value.cast(Type::Float)], Type::Float),
    };
    let e = Value::atom(std::f64::consts::E.to_string(), Type::Float);
    Ok(Some(match (name, values) {
        ("abs", [value]) => Value::call(name, &[&number()?], value.ty.clone()),
        ("sign", [_]) => Value::call(name, &[&number()?], Type::Integer),
        ("ceil" | "floor" | "sqrt" | "log10" | "sin" | "cos" | "tan", [_]) => {
            float(name, &number()?)
        }
        ("log", [_]) => float("ln", &number()?),
        ("exp", [_]) => e.infix("^", &number()?, Type::Float),
        ("e", []) => e,
        ("pi", []) => Value::call(name, &[], Type::Float),
        // As in Neo4j, halves round up, so `round(-2.5)` is -2.
        ("round", [_]) => {
            float("floor", &number()?.infix("+", &Value::atom("0.5", Type::Float), Type::Float))
        }
        // In floating point, `1.005 * 100` is 100.49999999999999. Rounding to nine places first
        // restores 100.5.
        ("round", [_, places]) => {
            let scale = Value::integer(10).infix("^", places, Type::Float);
            let round = |value: &Value, places| {
                Value::call("round", &[value, &Value::integer(places)], Type::Float)
            };
            let scaled = number()?.infix("*", &scale, Type::Float);
            round(&round(&scaled, 9), 0).infix("/", &scale, Type::Float)
        }
        _ => return Ok(None),
    }))
}

fn other_function(name: &str, values: Vec<Value>) -> Translated<Value> {
    let (name, ty) = match (name, &values[..]) {
        ("coalesce" | "nullif", [_, ..]) => (name, Type::of_all(&values, &format!("{name}()"))?),
        ("datetime", []) => ("current_timestamp", Type::Time),
        ("datetime" | "date", [time]) if time.ty == Type::Time => {
            let cast = Value::atom(format!("CAST({} AS DATE)", time.text), Type::Unknown);
            return Ok(if name == "date" { cast } else { time.clone() });
        }
        ("datetime", [text]) => {
            text.clone().expect(&[Type::Text], "datetime()")?;
            ("timestamp", Type::Time)
        }
        ("date", []) => ("current_date", Type::Unknown),
        _ if GIVE_TEXT.contains(&name) => (name, Type::Text),
        _ if GIVE_TEXTS.contains(&name) => (name, Type::list(Type::Text, false, Some(1))),
        _ => (name, Type::Unknown),
    };
    let is_choice = matches!(name, "coalesce" | "nullif");
    let texts = values.iter().map(|it| if is_choice { it.like(&ty).text } else { it.text.clone() });
    let arguments = Vec::from_iter(texts).join(", ");
    let may_be_null = match name {
        "coalesce" => values.iter().all(|it| it.may_be_null),
        _ => name == "nullif" || values.iter().any(|it| it.may_be_null),
    };
    let name = if name == "cast" { "CAST".to_owned() } else { quoted(name) };
    Ok(Value::atom(format!("{name}({arguments})"), ty).or_null_if(may_be_null))
}

fn checked(function: &str, values: &[Value], wanted: &[&[Type]]) -> Translated<Vec<Value>> {
    let user = format!("{function}()");
    values.iter().zip(wanted).map(|(value, types)| value.clone().expect(types, &user)).collect()
}
