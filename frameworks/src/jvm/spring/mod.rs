//! Spring: its web layer, its container, its events and Spring Data.

mod application;
mod beans;
mod binding;
mod data;
mod events;
mod filters;
mod functional;
mod handlers;
mod liveness;
mod mappers;
mod prefixes;
mod requests;
mod routes;
mod security;
mod urls;

use kg_resolvers::framework::{Code, Framework, Output, OutsideBase, Provisions};

use self::application::Application;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "spring",
    families: &["java"],
    packages: &["org.springframework"],
    types: include_str!("spring.types"),
    entry_decorators: liveness::ENTRIES,
    inert_decorators: liveness::INERT,
    bases: &[OutsideBase {
        names: data::REPOSITORIES,
        calls: data::INHERITED,
        finds_subclasses: true,
    }],
    provide,
    link,
    ..Framework::BLANK
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    application::provide(code, provisions);
    beans::provide(code, provisions);
    data::provide(code, provisions);
    events::provide(code, provisions);
    filters::provide(code, provisions);
    handlers::provide(code, provisions);
    prefixes::provide(code, provisions);
    security::provide(code, provisions);
}

fn link(code: &mut Code, out: &mut Output) {
    let application = Application::of(code, code.file());
    for class in code.symbols() {
        if code.symbol(class).kind.is_type() {
            routes::link(code, &application, class, out);
            requests::link_declared(code, &application, class, out);
            beans::link(code, &application, class, out);
            data::link(code, class, out);
            liveness::link(code, &application, class, out);
        }
    }
    application.link(code, out);
    beans::link_expressions(code, &application, out);
    binding::link_validators(code, out);
    events::link(code, out);
    functional::link(code, &application, out);
    mappers::link(code, out);
    requests::link(code, &application, out);
    routes::link_views(code, &application, out);
    security::link(code, &application, out);
}
