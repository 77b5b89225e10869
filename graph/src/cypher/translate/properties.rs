//! The labels and properties of nodes and edges, and the fields of maps.

use super::Translated;
use super::operators::logic;
use super::scope::quoted;
use super::value::{Form, Type, Value};
use crate::QueryError;
use crate::cypher::hints;
use crate::schema::{self, KEY, Property};

const TIME_PARTS: &[&str] = &["year", "quarter", "month", "day", "hour", "minute", "second"];

pub(super) fn property(owner: &Value, name: &str) -> Translated<Value> {
    let access = |name: &str, ty| Value::atom(format!("{}.{}", owner.operand(), quoted(name)), ty);
    match &owner.ty {
        Type::Null => Ok(Value::null()),
        Type::Unknown => Ok(access(name, Type::Unknown)),
        Type::Node(labels) | Type::Edge(labels) => {
            let find = |label| columns(label).find(|it| it.name.eq_ignore_ascii_case(name));
            let found = labels.iter().find_map(|label| find(label));
            let found = found.ok_or_else(|| hints::unknown_property(name, labels))?;
            let may_lack_it = labels.iter().any(|label| find(label).is_none());
            let value = access(found.name, Type::of_column(found.ty));
            Ok(value.or_null_if(owner.may_be_null || may_lack_it))
        }
        Type::Map(fields) => match fields.iter().find(|(key, _)| key == name) {
            Some((_, ty)) => Ok(access(name, ty.clone()).or_null_if(true)),
            None => Err(QueryError::failed(
                format!("the map has no key {name}"),
                format!("its keys are {}", names(owner).join(", ")),
            )),
        },
        Type::Time if TIME_PARTS.contains(&name) => {
            Ok(Value::call("date_part", &[&Value::string(name), owner], Type::Integer))
        }
        other => {
            let hint = match other {
                Type::Edges | Type::List(_) => {
                    format!("take it from each item: `[x IN list | x.{name}]`")
                }
                Type::Path => format!("take it from each node: `[n IN nodes(path) | n.{name}]`"),
                Type::Time => format!("a time has {}", TIME_PARTS.join(", ")),
                _ => "only nodes, edges and maps have properties".to_owned(),
            };
            Err(QueryError::failed(format!("{} has no property {name}", other.noun()), hint))
        }
    }
}

/// The properties that a node, edge or map can have.
pub(super) fn names(owner: &Value) -> Vec<String> {
    let mut names = Vec::new();
    match &owner.ty {
        Type::Node(labels) | Type::Edge(labels) => {
            for column in labels.iter().flat_map(|label| columns(label)) {
                if !names.iter().any(|name| name == column.name) {
                    names.push(column.name.to_owned());
                }
            }
        }
        Type::Map(fields) => names.extend(fields.iter().map(|(key, _)| key.clone())),
        _ => {}
    }
    names
}

/// `keys(owner)`. The engine's own would list the properties of every label that it might have.
pub(super) fn keys(owner: &Value) -> Translated<Value> {
    let listed = |names: Vec<&str>| {
        let names = Vec::from_iter(names.into_iter().map(|name| Value::string(name).text));
        Value::atom(
            format!("CAST([{}] AS STRING[])", names.join(", ")),
            Type::list(Type::Text, false, None),
        )
    };
    if let Type::Map(fields) = &owner.ty {
        return Ok(listed(fields.iter().map(|(key, _)| key.as_str()).collect()).unless_null(owner));
    }
    let label = label(owner)?;
    let (Type::Node(labels) | Type::Edge(labels)) = &owner.ty else {
        return Ok(Value::call("keys", &[owner], Type::Unknown));
    };
    let branches = labels.iter().map(|name| {
        let own = listed(columns(name).map(|it| it.name).filter(|&it| it != KEY.name).collect());
        format!("WHEN {} = '{name}' THEN {} ", label.text, own.text)
    });
    let text = format!("CASE {}END", String::from_iter(branches));
    Ok(Value::atom(text, Type::list(Type::Text, false, None)).or_null_if(owner.may_be_null))
}

/// `properties(owner)`
pub(super) fn as_map(owner: &Value) -> Translated<Value> {
    match &owner.ty {
        Type::Null | Type::Map(_) => Ok(owner.clone()),
        Type::Node(labels) | Type::Edge(labels) if labels.len() == 1 => {
            let names = names(owner).into_iter().filter(|name| name != KEY.name);
            let fields = names.map(|name| Ok((name.clone(), property(owner, &name)?)));
            Ok(map(fields.collect::<Translated<_>>()?)?.unless_null(owner))
        }
        _ => Err(QueryError::failed(
            "properties() takes a node or edge whose pattern names one label",
            "return the node itself, or `n.*`, for all of its properties",
        )),
    }
}

pub(super) fn map(fields: Vec<(String, Value)>) -> Translated<Value> {
    if fields.is_empty() {
        return Err(QueryError::failed("a map cannot be empty", "give it a key, or use null"));
    }
    let texts = fields.iter().map(|(key, value)| format!("{}: {}", quoted(key), value.storable()));
    let text = format!("{{{}}}", Vec::from_iter(texts).join(", "));
    Ok(Value::atom(text, Type::Map(fields.into_iter().map(|(key, it)| (key, it.ty)).collect())))
}

pub(super) fn label(owner: &Value) -> Translated<Value> {
    match owner.ty {
        // For a pattern with one label, the engine returns that label even if the node is null.
        Type::Node(_) | Type::Edge(_) if owner.form == Form::Bound => {
            Ok(Value::call("label", &[owner], Type::Text).unless_null(owner))
        }
        Type::Node(_) | Type::Edge(_) | Type::Unknown | Type::Null => {
            Ok(Value::call("struct_extract", &[owner, &Value::string("_LABEL")], Type::Text))
        }
        _ => Err(QueryError::failed(
            format!("{} has no label", owner.ty.noun()),
            "for a path, write `[e IN relationships(path) | type(e)]`",
        )),
    }
}

pub(super) fn has_label(owner: &Value, labels: &[String]) -> Translated<Value> {
    let own = label(owner)?;
    let mut tests = Vec::new();
    for label in labels {
        let table = schema::table(label).ok_or_else(|| hints::unknown_label(label))?;
        tests.push(own.infix("=", &Value::string(table.name), Type::Bool).like(&Type::Bool));
    }
    Ok(logic("OR", &tests))
}

fn columns(label: &str) -> impl Iterator<Item = &'static Property> + use<> {
    schema::table(label).into_iter().flat_map(schema::Table::properties)
}
