//! The rows that tests make with Model Bakery and factory_boy.

use kg_model::ReferenceKind::Write;
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Output, Type};

use super::lookups::Lookups;
use super::models;
use crate::python::django::classes::option;

const FACTORY_BASES: &str = "DjangoModelFactory";

/// The keywords of `baker.make(Cart, total=3)` and `CartFactory(total=3)` set fields.
pub(crate) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    if call.keywords().next().is_some()
        && let Some(model) = made_by(code, call)
    {
        Lookups { model: &model, kind: Write, from: None }.keywords(code, call, out);
    }
}

/// A factory sets each field that it has an attribute for, whenever it is used.
pub(crate) fn link_class(code: &mut Code, class: SymbolRef, out: &mut Output) -> Option<()> {
    let model = model_of(code, class)?;
    let lookups = Lookups { model: &model, kind: Write, from: Some(class) };
    for member in code.children(class) {
        let symbol = code.symbol(member);
        if symbol.kind != SymbolKind::Class {
            lookups.path(code, &symbol.name, code.spot_of(member), "__", out);
        }
    }
    Some(())
}

pub(crate) fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let model = made_by(code, call)?;
    let is_many = call.name.ends_with("_batch") || call.keyword("_quantity").is_some();
    Some(if is_many { code.outside_type("list", [model]) } else { model })
}

fn made_by(code: &mut Code, call: &Call) -> Option<Type> {
    let factory = match call.name {
        "make" | "prepare" => {
            let path = code.import_path(call.callee)?;
            let is_baker = path.starts_with("model_bakery.") || path.starts_with("model_mommy.");
            return models::given(code, call.nth(0).filter(|_| is_baker)?);
        }
        "create" | "build" | "create_batch" | "build_batch" => call.receiver?,
        _ => call.callee,
    };
    code.facts_of(factory.0).spelled_name(factory.1).filter(|it| it.ends_with("Factory"))?;
    let class = code.target(factory)?;
    model_of(code, class)
}

fn model_of(code: &mut Code, factory: SymbolRef) -> Option<Type> {
    if !code.symbol(factory).name.ends_with("Factory") || !code.derives_from(factory, FACTORY_BASES)
    {
        return None;
    }
    let model = option(code, factory, "model")?;
    models::given(code, model)
}
