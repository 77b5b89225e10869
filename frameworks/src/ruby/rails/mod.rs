//! Ruby on Rails. Most of it is convention: one name leads to another, which no code spells.

mod arguments;
mod callbacks;
mod classes;
mod filters;
mod jobs;
mod liveness;
mod records;
mod requests;
mod routes;
mod views;

use kg_model::{Layout, Role, SourceFile};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, Meaning, Output, Provisions, Type};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "rails",
    families: &["ruby"],
    packages: &["rails"],
    is_shown_by,
    types: records::TYPES,
    inert_decorators: "scope",
    bases: liveness::BASES,
    provide,
    link,
    member: Some(member),
    bare_name: Some(bare_name),
    result: Some(result),
    ..Framework::BLANK
};

fn is_shown_by(files: &[SourceFile], _: &Layout) -> bool {
    let signs = ["config/routes.rb", "application_controller.rb", "application_record.rb"];
    files.iter().any(|file| signs.iter().any(|it| file.path.as_str().ends_with(it)))
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    classes::provide(code, provisions);
    records::schema::provide(code, provisions);
    records::factories::provide(code, provisions);
    routes::provide(code, provisions);
    views::provide(code, provisions);
}

fn link(code: &mut Code, out: &mut Output) {
    routes::link(code, out);
    requests::link(code, out);
    records::link(code, out);
    jobs::link(code, out);
    liveness::link(code, out);
    for call in code.calls() {
        callbacks::link(code, &call, out);
        records::queries::link(code, &call, out);
        records::json::link(code, &call, out);
        views::link(code, &call, out);
    }
}

fn bare_name(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    // Left unresolved, a test's `create(:story)` might mean each controller's `create`.
    let is_of_tests = (requests::is_test_verb(name) || records::factories::is_strategy(code, name))
        && code.role_of(at.0) == Role::Test
        && code.binding(at).is_none();
    if is_of_tests {
        return Some(method_giving(code, Type::UNKNOWN));
    }
    views::context::bare_name(code, at, name)
}

fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    records::member(code, receiver, name)
        .or_else(|| jobs::member(code, receiver, name))
        .or_else(|| views::context::member(code, receiver, name))
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    records::associations::result(code, call).or_else(|| records::factories::result(code, call))
}

/// A method that has no symbol, and gives this.
fn method_giving(code: &mut Code, result: Type) -> Meaning {
    let holder = code.outside_type("RailsGetter", [result]);
    Meaning::value(code.member(&holder, "get").1)
}
