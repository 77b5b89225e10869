//! `belongs_to`, `has_many` and their kin. The walk makes each a method that returns the macro's call.

use kg_languages::ruby::inflection::{plural, singular};
use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Meaning, Output, Type};

use super::{is_model, relation, schema};
use crate::ruby::rails::arguments::{option, word};
use crate::ruby::rails::classes::{class_near, instance_method};

/// How many `through:` are followed.
const MAX_THROUGH: usize = 6;

pub fn result(code: &mut Code, call: &Call) -> Option<Type> {
    if !is_macro(call.name) {
        return None;
    }
    Some(match target(code, code.spot(call.at).from, MAX_THROUGH) {
        Some(model) if call.name.ends_with("many") => relation(code, model),
        Some(model) => Type::instance_of(model),
        None => Type::UNKNOWN,
    })
}

/// An association depends on the other model, on its foreign key, and on what it goes through.
pub(super) fn link(code: &mut Code, method: SymbolRef, out: &mut Output) -> Option<()> {
    let (call, owner) = (declaration(code, method)?, code.parent(method)?);
    let (name, model) = (&code.symbol(method).name, target(code, method, MAX_THROUGH));
    let at = |code: &Code, key| code.spot(call.keyword(key).unwrap_or(call.at));
    model.into_iter().for_each(|it| out.reference(at(code, "class_name"), it, ReferenceKind::Type));
    for (key, class) in [("through", Some(owner)), ("inverse_of", model)] {
        let named =
            class.zip(option(code, &call, key)).and_then(|it| instance_method(code, it.0, it.1));
        named.into_iter().for_each(|it| out.reference(at(code, key), it, ReferenceKind::Value));
    }
    let key = option(code, &call, "foreign_key");
    let column = match call.name {
        "belongs_to" => schema::column(code, owner, key.unwrap_or(&format!("{name}_id")))?,
        _ => schema::column(code, model?, key?)?,
    };
    out.reference(at(code, "foreign_key"), column, ReferenceKind::Read);
    Some(())
}

/// `user=`, `build_user`, `create_user!` and `tag_ids`.
pub(super) fn made_method(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    let plain = name.trim_end_matches(['=', '!']);
    let maker = ["build_", "create_", "reload_"].iter().find_map(|it| plain.strip_prefix(it));
    let own = plain.strip_suffix("_ids").map(plural).unwrap_or(maker.unwrap_or(plain).to_owned());
    let method =
        instance_method(code, model, &own).filter(|&it| declaration(code, it).is_some())?;
    let made = maker.and_then(|_| target(code, method, MAX_THROUGH)).map(Type::instance_of);
    Some(Meaning { symbol: Some(method), gives: Some(made.unwrap_or(Type::UNKNOWN)) })
}

/// The model at the other end, if `method` is an association.
pub(super) fn model_behind(code: &mut Code, method: SymbolRef) -> Option<SymbolRef> {
    target(code, method, MAX_THROUGH)
}

fn is_macro(name: &str) -> bool {
    matches!(name, "belongs_to" | "has_one" | "has_many" | "has_and_belongs_to_many")
}

fn declaration<'w>(code: &Code<'_, 'w>, method: SymbolRef) -> Option<Call<'w>> {
    code.symbol(method).decorators.first().filter(|it| is_macro(it))?;
    code.call(*code.results(method).first()?)
}

fn target(code: &mut Code, method: SymbolRef, hops: usize) -> Option<SymbolRef> {
    let (call, owner) = (declaration(code, method)?, code.parent(method)?);
    if call.keyword("polymorphic").is_some()
        || code.symbol(owner).kind == SymbolKind::Class && !is_model(code, owner)
    {
        return None;
    }
    if let Some(given) = call.keyword("class_name").or(call.keyword("source_type")) {
        return class_near(code, owner, word(code, given)?);
    }
    let name = code.symbol(method).name.as_str();
    let Some(through) = option(code, &call, "through") else {
        let name = if call.name.ends_with("many") { singular(name) } else { name.to_owned() };
        return class_near(code, owner, &name).filter(|&it| is_model(code, it));
    };
    let (hops, through) = (hops.checked_sub(1)?, instance_method(code, owner, through)?);
    let (between, source) =
        (target(code, through, hops)?, option(code, &call, "source").unwrap_or(name));
    let source = instance_method(code, between, &singular(source))
        .or_else(|| instance_method(code, between, source))?;
    target(code, source, hops)
}
