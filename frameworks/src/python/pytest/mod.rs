//! pytest: a test calls the fixtures that it asks for, and its parameters have their values.

pub(super) mod fixtures;

use kg_model::facts::ParameterKind;
use kg_model::{EdgeKind, Flag, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Framework, Meaning, Output};

use super::origins::{Parameter, parameter_at};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "pytest",
    families: &["python"],
    packages: &["pytest", "pytest_asyncio"],
    is_shown_by: |files, _| files.iter().any(|it| it.path.file_name() == fixtures::SHARED_FILE),
    provide: fixtures::provide,
    link,
    bare_name: Some(parameter_value),
    ..Framework::BLANK
};

/// A name that more fixtures have than this says too little for possible edges.
const MAX_OVERRIDES: usize = 16;

fn link(code: &mut Code, out: &mut Output) {
    let users = Vec::from_iter(code.symbols().filter(|&it| fixtures::can_ask(code, it)));
    if users.is_empty() {
        return;
    }
    let mut automatic = (None, Vec::new());
    for user in users {
        link_parameters(code, out, user);
        if code.symbol(user).flags.has(Flag::Fixture) {
            continue;
        }
        if automatic.0 != code.parent(user) {
            automatic = (code.parent(user), fixtures::automatic(code, user));
        }
        automatic.1.iter().for_each(|&fixture| out.call(code.spot_of(user), fixture));
        for name in fixtures::marks(code, user, "usefixtures").iter().flat_map(|it| it.positional())
        {
            link_name(code, out, user, name);
        }
    }
    for call in code.calls().filter(|it| matches!(it.name, "getfixturevalue" | "lazy_fixture")) {
        if let Some(name) = call.nth(0) {
            link_name(code, out, code.spot(call.at).from, name);
        }
    }
}

fn link_parameters(code: &mut Code, out: &mut Output, function: SymbolRef) {
    let (facts, at) = (code.facts(), code.spot_of(function));
    let callable = code.symbol(function).callables.last();
    for (place, written) in callable.iter().flat_map(|&&it| &facts[it].parameters).enumerate() {
        let given = fixtures::given_for(code, Parameter { function, place, name: &written.name });
        given.into_iter().for_each(|fixture| out.call(at, fixture));
        // A shared fixture gets what the running test sees, which a file below may define anew.
        let is_shared = code.path().file_name() == fixtures::SHARED_FILE;
        if is_shared && written.kind == ParameterKind::Required {
            let (folder, all) = (code.path().folder(), fixtures::all_named(code, &written.name));
            let is_other = |it: &SymbolRef| Some(*it) != given && it.file != function.file;
            let below = all.filter(|it| is_other(it) && code.path_of(it.file).is_within(&folder));
            let below = Vec::from_iter(below);
            for &other in below.iter().filter(|_| below.len() <= MAX_OVERRIDES) {
                out.edge(at, other, EdgeKind::Calls, false);
            }
        }
    }
}

/// The string `name` names a fixture for `user`. It may stand at the class, or in `pytestmark`.
fn link_name(code: &mut Code, out: &mut Output, user: SymbolRef, name: ExprRef) {
    let Some(fixture) = code.text(name).and_then(|it| fixtures::named(code, user, &it)) else {
        return;
    };
    let written = code.spot(name);
    if written.from.file == user.file {
        out.call(written, fixture);
    }
    if written.from != user {
        out.call(code.spot_of(user), fixture);
    }
}

fn parameter_value(code: &mut Code, at: ExprRef, _: &str) -> Option<Meaning> {
    let parameter = parameter_at(code, at)?;
    let fixture = fixtures::given_for(code, parameter)?;
    Some(fixtures::value_of(code, fixture)).filter(|it| it.is_known()).map(Meaning::value)
}
