//! Laravel: its routes, its container, what it dispatches, Eloquent and its views.

mod application;
mod container;
mod dispatch;
mod eloquent;
mod liveness;
mod policies;
mod routes;
mod views;

use kg_resolvers::framework::{Code, Framework, Output, Provisions};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "laravel",
    families: &["php"],
    packages: &[application::PACKAGE, "Illuminate.Foundation", "Illuminate.Support.Facades"],
    types: include_str!("laravel.types"),
    inert_decorators: "ObservedBy ScopedBy CollectedBy UseFactory UsePolicy",
    bases: liveness::BASES,
    provide,
    link,
    member: Some(|code, receiver, name| {
        eloquent::member(code, receiver, name)
            .or_else(|| container::facade_member(code, receiver, name))
    }),
    bare_name: Some(views::variable),
    result: Some(|code, call| {
        eloquent::result(code, call).or_else(|| container::result(code, call))
    }),
    ..Framework::BLANK
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    container::provide(code, provisions);
    dispatch::provide(code, provisions);
    eloquent::provide(code, provisions);
    policies::provide(code, provisions);
    routes::provide(code, provisions);
    views::provide(code, provisions);
}

fn link(code: &mut Code, out: &mut Output) {
    container::link(code, out);
    dispatch::link(code, out);
    eloquent::link(code, out);
    liveness::link(code, out);
    policies::link(code, out);
    routes::link(code, out);
    views::link(code, out);
}
