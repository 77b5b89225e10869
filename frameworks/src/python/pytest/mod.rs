//! pytest: a test calls the fixtures that it gets, and its parameters have their values.

pub(super) mod fixtures;
mod parameters;
mod requests;

use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, Meaning, Type};

use super::origins::parameter_at;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "pytest",
    families: &["python"],
    packages: &["pytest", "pytest_asyncio"],
    is_shown_by: |files, _| files.iter().any(|it| it.path.file_name() == fixtures::SHARED_FILE),
    provide: fixtures::provide,
    link: requests::link,
    bare_name: Some(parameter_value),
    result: Some(requested_value),
    ..Framework::BLANK
};

fn parameter_value(code: &mut Code, at: ExprRef, _: &str) -> Option<Meaning> {
    let parameter = parameter_at(code, at).filter(|it| fixtures::can_ask(code, it.function))?;
    let value = match fixtures::given_for(code, parameter) {
        Some(fixture) => fixtures::value_of(code, fixture),
        // In `class Fake(base)`, each run has one base, and the class would seem to have them all.
        None if is_base(code, at) => return None,
        None => parameters::type_of(code, parameter),
    };
    value.is_known().then(|| Meaning::value(value))
}

fn is_base(code: &Code, at: ExprRef) -> bool {
    let facts = code.facts_of(at.0);
    let Expr::Name { scope, .. } = facts[at.1] else { return false };
    // The walk numbers a class after the function around it, and a base is evaluated in that function.
    let later = facts.symbols[facts[scope].owner.index()..].iter();
    let inside = later.take_while(|it| it.start_line <= facts[facts[scope].owner].end_line);
    inside.flat_map(|it| &it.bases).any(|base| base.ty == at.1)
}

/// What `request.getfixturevalue("cart")` gives.
fn requested_value(code: &mut Code, call: &Call) -> Option<Type> {
    let name = call.argument(0, "argname").filter(|_| call.name == "getfixturevalue")?;
    let (name, user) = (code.text(name)?, code.spot(call.at).from);
    let fixture = fixtures::named(code, user, &name)?;
    Some(fixtures::value_of(code, fixture)).filter(Type::is_known)
}
