//! Active Record: the methods that models and their relations have without a `def`.

pub(super) mod associations;
mod enums;
pub(super) mod factories;
mod forms;
pub(super) mod json;
pub(super) mod queries;
pub(super) mod schema;

use std::sync::LazyLock;

use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Meaning, Output, Type};
use rustc_hash::FxHashSet;

use super::classes::{derives_from, instance_method, methods_named, only_host};
use super::method_giving;

pub(super) const TYPES: &str = include_str!("active_record.types");
const RELATION: &str = "ActiveRecordRelation";

pub(super) fn link(code: &mut Code, out: &mut Output) {
    forms::link(code, out);
    for at in code.symbols() {
        match code.symbol(at).kind {
            SymbolKind::Class if is_model(code, at) => schema::link_model(code, at, out),
            SymbolKind::Column => schema::link_column(code, at, out),
            SymbolKind::Method => _ = associations::link(code, at, out),
            _ => {}
        }
    }
}

pub(super) fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let Some(class) = code.class_of(receiver) else { return relation_member(code, receiver, name) };
    let class = only_host(code, class).unwrap_or(class);
    if !is_model(code, class) {
        return None;
    }
    if receiver.is_class() {
        return class_member(code, class, name);
    }
    if name == "reload" {
        return Some(method_giving(code, Type::instance_of(class)));
    }
    if name == "errors" {
        let errors = code.outside_type("ActiveModelErrors", []);
        return Some(method_giving(code, errors));
    }
    // Within a concern, the model's own method comes before its column.
    instance_method(code, class, name)
        .map(Meaning::symbol)
        .or_else(|| schema::attribute(code, class, name))
        .or_else(|| associations::made_method(code, class, name))
        .or_else(|| enums::member(code, class, name, false))
}

pub(super) fn is_model(code: &mut Code, class: SymbolRef) -> bool {
    derives_from(code, class, "ActiveRecord.Base")
}

/// The model of a record, a relation or a model's class.
pub(super) fn model_of(code: &mut Code, ty: &Type) -> Option<SymbolRef> {
    let ty = ty.alternatives().into_iter().next()?;
    let class = code.class_of(&ty).or_else(|| model_of_relation(code, &ty))?;
    is_model(code, class).then_some(class)
}

fn relation(code: &mut Code, model: SymbolRef) -> Type {
    code.outside_type(RELATION, [Type::instance_of(model)])
}

fn model_of_relation(code: &Code, ty: &Type) -> Option<SymbolRef> {
    code.outside_class_of(ty).filter(|it| it == RELATION)?;
    code.class_of(ty.arguments().first()?)
}

fn class_member(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    if is_of_relation(name) {
        let relation = relation(code, model);
        return Some(Meaning::value(code.member(&relation, name).1));
    }
    if let Some(column) = name
        .strip_prefix("find_by_")
        .and_then(|it| schema::column(code, model, it.trim_end_matches('!')))
    {
        return Some(Meaning { symbol: Some(column), gives: Some(Type::instance_of(model)) });
    }
    // A scope in a concern's `included do … end` is the model's.
    for scope in methods_named(code, name).iter().map(|it| it.symbol) {
        let concern = code.parent(scope).filter(|_| code.symbol(scope).decorators == ["scope"]);
        if concern.is_some_and(|it| code.lineage(model).contains(&it)) {
            return Some(Meaning { symbol: Some(scope), gives: Some(relation(code, model)) });
        }
    }
    enums::member(code, model, name, true)
}

/// A relation hands on to its model's class what it lacks.
fn relation_member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let model = model_of_relation(code, receiver).filter(|_| !is_of_relation(name))?;
    match code.member(&Type::instance_of(model).class(), name) {
        (Some(method), _) if code.symbol(method).decorators == ["scope"] => {
            Some(Meaning { symbol: Some(method), gives: Some(receiver.clone()) })
        }
        (Some(method), _) if code.symbol(method).kind == SymbolKind::Method => {
            Some(Meaning::symbol(method))
        }
        // A plug-in of the project may have added the method in a way that kg does not follow.
        _ => class_member(code, model, name)
            .or_else(|| methods_named(code, name).first().map(|_| Meaning::value(Type::UNKNOWN))),
    }
}

fn is_of_relation(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let members = TYPES.lines().skip_while(|it| !it.contains(RELATION)).skip(1);
        let members = members.take_while(|it| it.starts_with(' '));
        members
            .filter_map(|it| it.split(['(', '<', '-', '@']).next())
            .flat_map(str::split_whitespace)
            .collect()
    });
    NAMES.contains(name)
}
