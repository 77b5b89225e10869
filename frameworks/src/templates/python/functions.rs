//! The filters, tags and global functions that Python code registers for its templates.

use kg_model::SymbolRef;
use kg_resolvers::framework::{Call, Code, Provisions};

use crate::templates::engine::{Engine, Registered, entries_in};

pub(super) fn provide(code: &mut Code, engine: &Engine, provisions: &mut Provisions) {
    let mut register = |code: &mut Code, call: &Call, kind, function: SymbolRef| {
        // The first argument of `inclusion_tag` is a template.
        let mut given = call.keyword("name").into_iter().chain(call.positional().take(2));
        let name = match call.name {
            "inclusion_tag" => call.keyword("name").and_then(|it| code.text(it)),
            _ => given.find_map(|it| code.text(it)),
        };
        let name = name.as_deref().unwrap_or(&code.symbol(function).name);
        engine.register(provisions, kind, name, function);
    };
    for annotation in code.annotations() {
        if let Some(kind) = kind_of(code, engine, &annotation.call) {
            register(code, &annotation.call, kind, annotation.on);
        }
    }
    // `register.filter("money", money)`, and `app.add_template_filter(money)`.
    for call in code.calls() {
        if let Some(kind) = kind_of(code, engine, &call)
            && let Some(function) = call.positional().take(2).find_map(|it| code.function(it))
        {
            register(code, &call, kind, function);
        }
    }
    // `environment.filters["money"] = money`.
    for (map, name, value) in entries_in(code, code.file()).filter(|_| !engine.needs_load) {
        let kind = match code.facts().spelled_name(map) {
            Some("filters") => Registered::Filter,
            Some("globals") => Registered::Global,
            _ => continue,
        };
        if let Some(function) = code.function(value) {
            engine.register(provisions, kind, name, function);
        }
    }
}

fn kind_of(code: &mut Code, engine: &Engine, call: &Call) -> Option<Registered> {
    if !engine.needs_load {
        return match call.name.trim_start_matches("add_").trim_start_matches("app_") {
            "template_filter" => Some(Registered::Filter),
            "template_global" => Some(Registered::Global),
            _ => None,
        };
    }
    let kind = match call.name {
        "filter" => Registered::Filter,
        "tag" | "simple_tag" | "simple_block_tag" | "inclusion_tag" => Registered::Tag,
        _ => return None,
    };
    // `filter` is also the commonest method of a query.
    code.path().as_str().contains("templatetags").then_some(())?;
    let library = code.follow(call.receiver?);
    (code.call(library)?.name == "Library").then_some(kind)
}
