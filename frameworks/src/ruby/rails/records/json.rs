//! What writing a record as JSON reads: `render json: story`, `to_json` and `as_json`.

use kg_model::facts::{Expr, Projection};
use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Spot, Type};

use super::{model_of, queries, schema};
use crate::ruby::rails::arguments::{all_texts, is_super, keywords, pairs, receiver_type};
use crate::ruby::rails::classes::{class_named, instance_method};

/// Each of these calls the next, and the last reads the columns.
const STEPS: [&str; 3] = ["to_json", "as_json", "serializable_hash"];
/// How deep the hashes of `render json: { data: { story: story } }` are followed.
const MAX_NESTING: usize = 4;

pub fn link(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    if call.name == "render" {
        let value = call.keyword("json")?;
        let has_serializer = call.keywords().any(|it| it.0.ends_with("serializer"));
        return (!has_serializer).then(|| link_rendered(code, call, value, MAX_NESTING, out));
    }
    let step = STEPS.iter().position(|&it| it == call.name)?;
    if code.called(call).is_some() {
        return None;
    }
    let at = code.spot(call.at);
    let (receiver, step) = match is_super(code, call) {
        true => (Type::instance_of(code.parent(at.from)?), step + 1),
        false => (receiver_type(code, call), step),
    };
    let model = model_in(code, &receiver)?;
    let hash = call.nth(0);
    // `super(options.merge(…))` may leave out any column.
    let is_sure = hash.is_none_or(|it| matches!(code.expr(it), Expr::Instance(_)));
    let mut options = keywords(call);
    options.extend(hash.map(|it| pairs(code, it)).unwrap_or_default());
    link_record(code, at, model, step, &options, is_sure, out);
    Some(())
}

fn link_rendered(code: &mut Code, render: &Call, value: ExprRef, depth: usize, out: &mut Output) {
    let ty = code.type_of(value);
    if let Some(model) = model_in(code, &ty) {
        // With ActiveModel::Serializers, a class of this name decides what is written.
        let serializer = format!("{}Serializer", code.symbol(model).qualified_name);
        let is_sure = class_named(code, &serializer).is_none();
        link_record(code, code.spot(render.at), model, 0, &keywords(render), is_sure, out);
    } else if depth > 0 {
        for (_, _, inner) in pairs(code, value) {
            link_rendered(code, render, inner, depth - 1, out);
        }
    }
}

/// Links the model's own method for the first step that it overrides, or else its columns.
fn link_record(
    code: &mut Code,
    at: Spot,
    model: SymbolRef,
    step: usize,
    options: &[(&str, ExprRef, ExprRef)],
    mut is_sure: bool,
    out: &mut Output,
) {
    let option = |key| options.iter().find(|it| it.0 == key).map(|it| it.2);
    for list in ["methods", "include"].into_iter().filter_map(option) {
        let keys = pairs(code, list).into_iter().map(|it| it.1);
        for name in keys.chain(code.items(list)).filter(|it| it.0 == at.from.file) {
            queries::use_attribute(code, model, name, ReferenceKind::Read, out);
        }
    }
    if let Some(own) = STEPS[step..].iter().find_map(|it| instance_method(code, model, it)) {
        return out.edge(at, own, EdgeKind::Calls, is_sure);
    }
    let [only, except] = ["only", "except"].map(|key| {
        let names = all_texts(code, option(key)?);
        is_sure &= names.is_some();
        names
    });
    let columns = schema::table(code, model).map(|it| code.children(it)).unwrap_or_default();
    for column in columns.into_iter().filter(|&it| code.symbol(it).kind == SymbolKind::Column) {
        let has = |names: &Vec<String>| names.iter().any(|it| *it == code.symbol(column).name);
        if only.as_ref().map_or(!except.as_ref().is_some_and(has), has) {
            out.edge(at, column, EdgeKind::References(ReferenceKind::Read), is_sure);
        }
    }
}

/// The model of a record, or of a relation's or an array's items.
fn model_in(code: &mut Code, ty: &Type) -> Option<SymbolRef> {
    model_of(code, ty).or_else(|| {
        let item = code.project(ty, Projection::Element);
        model_of(code, &item)
    })
}
