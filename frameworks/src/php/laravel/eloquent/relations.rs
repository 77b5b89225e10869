//! A method such as `function posts() { return $this->hasMany(Post::class); }` gives a query when it
//! is called, and its results when it is read as a property.

use kg_model::SymbolRef;
use kg_resolvers::framework::{Call, Code, Meaning, Type, lists};

use super::{nearest, query_of};
use crate::php::spelling::{chain, class_at};

const TO_ONE: &str = "hasOne belongsTo morphOne morphTo hasOneThrough";
const TO_MANY: &str = "hasMany belongsToMany morphMany morphToMany morphedByMany hasManyThrough";

/// The `hasMany(…)` that the method returns, with or without further conditions.
pub(super) fn declaring_call<'w>(code: &Code<'_, 'w>, function: SymbolRef) -> Option<Call<'w>> {
    let last = code.call(*code.results(function).first()?)?;
    chain(code, last).pop().filter(|it| is_declarer(it.name))
}

pub(super) fn as_property(code: &mut Code, class: SymbolRef, name: &str) -> Option<Meaning> {
    let relation = named(code, class, name)?;
    let call = declaring_call(code, relation)?;
    let one = related_by(code, &call).map_or(Type::UNKNOWN, Type::instance_of);
    let gives = if lists(TO_ONE, call.name) { one } else { code.outside_type("Collection", [one]) };
    Some(Meaning { symbol: Some(relation), gives: Some(gives) })
}

pub(super) fn named(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    nearest(code, class, code.provided(("relation", name)))
}

/// The model at the other end.
pub(super) fn related(code: &mut Code, relation: SymbolRef) -> Option<SymbolRef> {
    declaring_call(code, relation).and_then(|it| related_by(code, &it))
}

/// A relation's declared type, such as `HasMany`, does not name its model.
pub(super) fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let model = match call.receiver? {
        _ if is_declarer(call.name) => related_by(code, call)?,
        _ if code.provided(("relation", call.name)).is_empty() => return None,
        _ => code.target(call.callee).and_then(|it| related(code, it))?,
    };
    Some(query_of(code, model))
}

fn is_declarer(name: &str) -> bool {
    name.starts_with(['h', 'b', 'm']) && (lists(TO_ONE, name) || lists(TO_MANY, name))
}

fn related_by(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    class_at(code, call.argument(0, "related").filter(|_| call.name != "morphTo")?)
}
