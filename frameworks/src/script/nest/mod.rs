//! NestJS: controllers, their guards, injection, messages and queues.

mod application;
mod configuration;
mod decorators;
mod enhancers;
mod injection;
mod liveness;
mod messages;
mod queues;
mod routes;

use kg_model::Role;
use kg_resolvers::framework::{Code, Framework, Output, Provisions};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "nestjs",
    families: &["typescript"],
    packages: &["@nestjs"],
    entry_decorators: liveness::ENTRY_DECORATORS,
    inert_decorators: liveness::INERT_DECORATORS,
    bases: liveness::BASES,
    provide,
    link,
    ..Framework::BLANK
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    // What a test sets up holds for that test alone.
    if code.role() != Role::Test {
        application::provide(code, provisions);
        configuration::provide(code, provisions);
        injection::provide(code, provisions);
        messages::provide(code, provisions);
        queues::provide(code, provisions);
    }
}

fn link(code: &mut Code, out: &mut Output) {
    routes::link(code, out);
    injection::link(code, out);
    messages::link(code, out);
    queues::link(code, out);
    liveness::link(code, out);
}
