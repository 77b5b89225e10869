//! The arguments of queries and of models' constructors, as uses of fields.

use kg_model::ReferenceKind::{Read, Write};
use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, Output, Type};

use super::flow;
use super::lookups::Lookups;
use crate::python::django::classes::{Kind, class_around, kind_of};

/// What the arguments of a queryset's method are.
#[derive(Clone, Copy, PartialEq)]
enum Arguments {
    Conditions,
    Assignments,
    /// Fields by position, and new names by keyword.
    Names,
}

pub(crate) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    let arguments = match call.name {
        "filter" | "exclude" | "get" | "aget" | "get_or_create" | "aget_or_create"
        | "update_or_create" | "aupdate_or_create" => Arguments::Conditions,
        "create" | "acreate" | "update" | "aupdate" | "create_user" | "create_superuser" => {
            Arguments::Assignments
        }
        "order_by" | "values" | "values_list" | "only" | "defer" | "distinct"
        | "select_related" | "prefetch_related" | "latest" | "earliest" | "annotate" | "alias"
        | "aggregate" | "aaggregate" => Arguments::Names,
        _ => return link_other(code, call, out).unwrap_or_default(),
    };
    let model = match flow::receiving_rows(code, call) {
        Some(rows) => rows.model,
        None if is_likely_query(code, call) => Type::UNKNOWN,
        None => return,
    };
    let reading = Lookups { model: &model, kind: Read, from: None };
    match arguments {
        Arguments::Conditions => {
            reading.keywords(code, call, out);
            call.positional().for_each(|it| reading.expression(code, it, out));
        }
        Arguments::Assignments => Lookups { kind: Write, ..reading }.keywords(code, call, out),
        Arguments::Names => {
            call.positional().for_each(|it| reading.names(code, it, out));
            call.keywords().for_each(|it| reading.expression(code, it.1, out));
        }
    }
}

/// Few methods but a queryset's have these names. A migration queries the models of its own time.
fn is_likely_query(code: &mut Code, call: &Call) -> bool {
    matches!(
        call.name,
        "filter"
            | "exclude"
            | "order_by"
            | "values_list"
            | "select_related"
            | "prefetch_related"
            | "annotate"
    ) && code.path().folder().file_name() != "migrations"
        && call.receiver.is_some_and(|it| !code.type_of(it).is_known())
}

fn link_other(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    match call.name {
        "get_object_or_404" | "aget_object_or_404" | "get_list_or_404" => {
            let model = flow::queried(code, call.nth(0)?)?;
            let lookups = Lookups { model: &model, kind: Read, from: None };
            lookups.keywords(code, call, out);
            call.positional().skip(1).for_each(|it| lookups.expression(code, it, out));
        }
        "bulk_update" | "abulk_update" => {
            let model = flow::receiving_rows(code, call)?.model;
            Lookups { model: &model, kind: Write, from: None }.names(
                code,
                call.argument(1, "fields")?,
                out,
            );
        }
        "save" | "asave" | "refresh_from_db" => {
            let (fields, receiver) =
                (call.keyword("update_fields").or(call.keyword("fields"))?, call.receiver?);
            let model = match code.expr(receiver) {
                Expr::Super(_) => Type::instance_of(class_around(code, call.at)?),
                _ => code.type_of(receiver),
            };
            Lookups { model: &model, kind: Write, from: None }.names(code, fields, out);
        }
        name if name.starts_with(char::is_uppercase) || name == "cls" || name == "model" => {
            call.keywords().next()?;
            let callee = Some(code.type_of(call.callee)).filter(Type::is_class)?;
            let class =
                code.class_of(&callee).filter(|&it| kind_of(code, it) == Some(Kind::Model))?;
            Lookups { model: &Type::instance_of(class), kind: Write, from: None }
                .keywords(code, call, out);
        }
        _ => {}
    }
    Some(())
}
