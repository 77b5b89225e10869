//! pydantic: the uses of a model's fields, and the methods that run when one is made or dumped.

use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, Framework, Output, OutsideBase, Provisions, Spot, Type, lists,
};

use super::model_fields::{is_model, link_constructor, link_keywords, link_names};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "pydantic",
    families: &["python"],
    packages: &["pydantic", "pydantic_settings", "sqlmodel"],
    types: include_str!("pydantic.types"),
    bases: &[OutsideBase { names: MODELS, calls: CALLED_METHODS, finds_subclasses: false }],
    provide,
    link,
    ..Framework::BLANK
};

const MODELS: &str = "BaseModel BaseSettings SQLModel";
const HOOKS: &str = "field_validator model_validator validator root_validator field_serializer \
    model_serializer computed_field";
/// All that the three classes declare, in versions 1 and 2.
const CALLED_METHODS: &str = "model_* dict json copy construct schema schema_json validate parse_* \
    from_orm update_forward_refs sqlmodel_update settings_customise_sources _settings_* _iter \
    _copy_and_set_values _get_value _calculate_keys _build_values _decompose_class \
    _enforce_dict_if_root _init_private_attributes _setattr_handler";

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for model in models(code) {
        for field in code.children(model) {
            if code.symbol(field).kind == SymbolKind::Field {
                provisions.add(("pydantic field", code.symbol(field).name.as_str()), model);
            }
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for hook in code.annotations().filter(|it| lists(HOOKS, it.call.name)) {
        let class = code.parent(hook.on).filter(|&it| code.symbol(it).kind.is_type());
        if let Some(class) = class {
            out.call(Spot { from: class, ..hook.spot }, hook.on);
            for name in hook.call.positional() {
                link_names(code, out, name, &Type::instance_of(class), ReferenceKind::Read);
            }
        }
    }
    // A model may take a field from the property of any object, as with `from_attributes=True`.
    for property in code.symbols().filter(|&it| code.symbol(it).is_property) {
        let readers = code.provided(("pydantic field", code.symbol(property).name.as_str()));
        if let Some(class) = code.parent(property).filter(|_| !readers.is_empty()) {
            out.keep(class, property);
        }
    }
    for call in code.calls() {
        link_constructor(code, out, &call, MODELS);
        link_method(code, out, &call);
    }
}

/// `user.model_copy(update={"name": name})`, or `user.model_dump(exclude={"password"})`.
fn link_method(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let is_listed = call.name.starts_with("model_")
        || matches!(call.name, "sqlmodel_update" | "copy" | "dict" | "json" | "construct");
    let receiver = call.receiver.filter(|_| is_listed && call.keywords().next().is_some())?;
    let model = Some(code.type_of(receiver)).filter(|it| is_model(code, it, MODELS))?;
    if call.name.ends_with("construct") {
        link_keywords(code, out, call, &model, ReferenceKind::Write);
    }
    use ReferenceKind::{Read, Write};
    for (keyword, kind) in [("update", Write), ("include", Read), ("exclude", Read)] {
        if let Some(names) = call.keyword(keyword) {
            link_names(code, out, names, &model, kind);
        }
    }
    Some(())
}

fn models(code: &mut Code) -> Vec<SymbolRef> {
    let derived = Vec::from_iter(code.symbols().filter(|&it| !code.symbol(it).bases.is_empty()));
    derived.into_iter().filter(|&it| code.derives_from(it, MODELS)).collect()
}
