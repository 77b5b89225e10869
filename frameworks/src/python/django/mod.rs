//! Django and its REST framework.

mod application;
mod bases;
mod classes;
mod data;
mod hooks;
mod requests;
mod routes;
mod settings;
mod signals;
mod values;

use kg_model::SymbolKind;
use kg_resolvers::framework::{Code, Framework, Meaning, Output, Provisions, Type};

use self::classes::{Class, Kind};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "django",
    families: &["python"],
    packages: &["django", "rest_framework", "ninja"],
    types: include_str!("django.types"),
    entry_decorators: "receiver simple_tag simple_block_tag inclusion_tag",
    inert_decorators: "login_required login_not_required permission_required user_passes_test \
        staff_member_required require_GET require_POST require_safe require_http_methods \
        csrf_exempt csrf_protect ensure_csrf_cookie never_cache cache_page cache_control \
        vary_on_headers vary_on_cookie gzip_page xframe_options_* sensitive_variables \
        sensitive_post_parameters method_decorator atomic non_atomic_requests stringfilter \
        classproperty api_view permission_classes authentication_classes throttle_classes \
        renderer_classes parser_classes",
    bases: bases::BASES,
    provide,
    link,
    member: Some(member),
    bare_name: Some(data::flow::parameter),
    result: Some(|code, call| {
        data::factories::result(code, call).or_else(|| data::flow::result(code, call))
    }),
    ..Framework::BLANK
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for class in derived_classes(code) {
        class.provide(provisions);
        if class.kind == Some(Kind::Model) {
            data::models::provide(code, &class, provisions);
        }
    }
    data::declarations::provide(code, provisions);
    settings::provide(code, provisions);
    routes::provide(code, provisions);
    signals::provide(code, provisions);
    application::provide(code, provisions);
}

fn link(code: &mut Code, out: &mut Output) {
    for class in derived_classes(code) {
        bases::keep_unknown_hooks(code, &class, out);
        hooks::link_class(code, &class, out);
        data::declarations::link(code, &class, out);
        data::factories::link_class(code, class.symbol, out);
        if class.kind == Some(Kind::Model) {
            data::models::link(code, &class, out);
        }
    }
    for call in code.calls() {
        routes::link_call(code, &call, out);
        requests::link_call(code, &call, out);
        hooks::link_call(code, &call, out);
        signals::link_call(code, &call, out);
        application::link_call(code, &call, out);
        data::queries::link_call(code, &call, out);
        data::factories::link_call(code, &call, out);
    }
    routes::link_module(code, out);
    settings::link(code, out);
    application::link(code, out);
}

fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    match code.outside_class_of(receiver) {
        Some(outside) if outside == "settings" => settings::named(code, name).map(Meaning::symbol),
        _ => data::flow::member(code, receiver, name),
    }
}

fn derived_classes(code: &mut Code) -> Vec<Class> {
    let is_derived = |it: &kg_model::Symbol| it.kind == SymbolKind::Class && !it.bases.is_empty();
    let classes = Vec::from_iter(code.symbols().filter(|&it| is_derived(code.symbol(it))));
    classes.into_iter().map(|it| Class::of(code, it)).collect()
}
