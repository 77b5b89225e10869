//! Which fixture a name means: that of the class, of the file, of a `conftest.py` above, or of a plug-in.

use kg_languages::python::layout::PythonProject;
use kg_model::facts::{Literal, ParameterKind, Projection};
use kg_model::{FileIx, Flag, Role, Symbol, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Provisions, Type};

use super::parameters;
use crate::python::origins::{Parameter, produced};

pub(super) const SHARED_FILE: &str = "conftest.py";

/// The fixture that pytest passes for a parameter.
pub(in crate::python) fn given_for(code: &mut Code, parameter: Parameter) -> Option<SymbolRef> {
    let Parameter { function, place, name } = parameter;
    let callable = &code.facts_of(function.file)[*code.symbol(function).callables.last()?];
    if !can_ask(code, function) || callable.parameters[place].kind != ParameterKind::Required {
        return None;
    }
    let fixture = named(code, function, name)?;
    (!parameters::is_given(code, function, name)).then_some(fixture)
}

/// The parameters of a test or a fixture that name fixtures.
pub(super) fn asked_by<'w>(code: &mut Code<'_, 'w>, function: SymbolRef) -> Vec<&'w str> {
    let (facts, callable) = (code.facts_of(function.file), code.symbol(function).callables.last());
    let all = callable.into_iter().flat_map(|&it| &facts[it].parameters);
    let names = all.filter(|it| it.kind == ParameterKind::Required).map(|it| it.name.as_str());
    let is_fixture = |name: &&str| {
        all_named(code, name).next().is_some() && !parameters::is_given(code, function, name)
    };
    names.filter(is_fixture).collect()
}

/// What a function yields or returns, once that is awaited.
pub(in crate::python) fn value_of(code: &mut Code, function: SymbolRef) -> Type {
    let (given, itself) = (produced(code, function), code.type_of_symbol(function));
    let result = code.result_of(&itself);
    let declared = match given == code.results(function) {
        true => code.project(&result, Projection::Await),
        false => code.project(&result, Projection::Element),
    };
    // A generator is often declared as just `Generator`.
    match declared.is_known() {
        true => declared,
        false => Type::either(Vec::from_iter(given.into_iter().map(|it| code.type_of(it)))),
    }
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    // A `pytest11` entry point names a whole module, where most others name something in one.
    let entry_points = code.layout().all::<PythonProject>().iter().flat_map(|it| &it.entry_points);
    let stem = code.path().stem();
    let mut modules =
        entry_points.filter(|it| !it.contains(':') && (it.ends_with(stem) || stem == "__init__"));
    if modules.any(|it| code.module_named(it) == Some(code.module())) {
        provisions.add("pytest plug-in", code.module());
    }
    for at in code.symbols() {
        let symbol = code.symbol(at);
        if symbol.name == "pytest_plugins" {
            let names = code.initialiser(at).map_or_else(Vec::new, |it| code.texts(it));
            for plugin in names.iter().filter_map(|it| code.module_named(it)) {
                provisions.add("pytest plug-in", plugin);
            }
        } else if symbol.flags.has(Flag::Fixture) {
            provisions.add(("fixture", name_of(code, at).as_str()), at);
            if option(code, at, "autouse").is_some_and(|it| !is_false(code, it)) {
                provisions.add("automatic fixture", at);
            }
        } else if symbol.kind == SymbolKind::Function && symbol.name.starts_with("pytest_") {
            provisions.add(("pytest hook", code.module()), at);
        }
    }
}

/// Whether it is a test or a fixture. A base class outside the test files may declare tests too.
pub(super) fn can_ask(code: &Code, at: SymbolRef) -> bool {
    let is_collected = || match code.parent(at).map(|it| code.symbol(it).kind) {
        Some(SymbolKind::Module) => holds_tests(code, at.file),
        Some(SymbolKind::Class) => {
            holds_tests(code, at.file) || code.role_of(at.file) == Role::Test
        }
        _ => false,
    };
    let symbol = code.symbol(at);
    symbol.flags.has(Flag::Fixture) || is_named_as_test(symbol) && is_collected()
}

pub(super) fn is_named_as_test(symbol: &Symbol) -> bool {
    symbol.kind.is_function() && symbol.name.starts_with("test") && !symbol.flags.has(Flag::Fixture)
}

pub(super) fn holds_tests(code: &Code, file: FileIx) -> bool {
    let stem = code.path_of(file).stem();
    stem.starts_with("test") || stem.ends_with("_test") || stem.ends_with("_tests")
}

/// The `pytest_…` functions that run for this file's tests.
pub(super) fn hooks(code: &mut Code) -> Vec<SymbolRef> {
    let holders = holders(code, code.module()).into_iter();
    holders.flat_map(|it| code.provided(("pytest hook", it))).map(|it| it.symbol).collect()
}

pub(super) fn all_named<'w>(
    code: &Code<'_, 'w>,
    name: &str,
) -> impl Iterator<Item = SymbolRef> + use<'w> {
    code.provided(("fixture", name)).iter().map(|it| it.symbol)
}

/// The fixture of this name that `user` sees. One that asks for its own name gets the one it hides.
pub(in crate::python) fn named(code: &mut Code, user: SymbolRef, name: &str) -> Option<SymbolRef> {
    let candidates = Vec::from_iter(all_named(code, name).filter(|&it| it != user));
    let mut functions = Vec::from_iter(candidates.iter().map(|&it| &code.symbol(it).name));
    functions.sort();
    functions.dedup();
    functions.first()?;
    holders(code, user).into_iter().find_map(|holder| {
        let mut seen = functions.iter().filter_map(|it| code.member_of(holder, it));
        seen.find(|it| candidates.contains(it))
    })
}

/// The fixtures that `autouse=True` gives to a test.
pub(super) fn automatic(code: &mut Code, test: SymbolRef) -> Vec<SymbolRef> {
    let (all, holders) = (code.provided("automatic fixture"), holders(code, test));
    let mut found = Vec::new();
    for fixture in all.iter().map(|it| it.symbol) {
        let function = &code.symbol(fixture).name;
        if holders.iter().any(|&it| code.member_of(it, function) == Some(fixture)) {
            let name = name_of(code, fixture);
            found.extend(named(code, test, &name));
        }
    }
    found
}

/// The marks of this name on a test, on its classes, and in a `pytestmark`.
pub(super) fn marks<'w>(code: &mut Code<'_, 'w>, test: SymbolRef, name: &str) -> Vec<Call<'w>> {
    let (classes, mut written) = (classes_around(code, test), Vec::new());
    for &holder in [test].iter().chain(&classes) {
        written.extend(code.annotations_of(holder).map(|it| it.call.at));
    }
    for holder in classes.into_iter().chain([SymbolRef::module_of(test.file)]) {
        let list = code.member_of(holder, "pytestmark").and_then(|it| code.initialiser(it));
        written.extend(list.map_or_else(Vec::new, |it| code.items(it)));
    }
    // After `needs_db = pytest.mark.usefixtures("db")`, the mark is written as `@needs_db`.
    let mark = |at| code.call(at).or_else(|| Some(code.follow(at)).and_then(|it| code.call(it)));
    written.into_iter().filter_map(mark).filter(|it| it.name == name).collect()
}

/// The classes and modules whose fixtures `user` sees, nearest first.
fn holders(code: &mut Code, user: SymbolRef) -> Vec<SymbolRef> {
    let mut holders = classes_around(code, user);
    let shared = code.path_of(user.file).ancestors().filter_map(|it| it.join(SHARED_FILE));
    let files = [user.file].into_iter().chain(shared.filter_map(|it| code.file_at(&it)));
    holders.extend(files.map(SymbolRef::module_of));
    holders.extend(code.provided("pytest plug-in").iter().map(|it| it.symbol));
    holders
}

/// With their bases, and with `user` if that is a class.
fn classes_around(code: &mut Code, user: SymbolRef) -> Vec<SymbolRef> {
    let around = std::iter::successors(Some(user), |&it| code.parent(it));
    let classes = Vec::from_iter(around.filter(|&it| code.symbol(it).kind == SymbolKind::Class));
    classes.into_iter().flat_map(|it| code.lineage(it)).collect()
}

fn name_of(code: &mut Code, fixture: SymbolRef) -> String {
    let given = option(code, fixture, "name").and_then(|it| code.text(it));
    given.unwrap_or_else(|| code.symbol(fixture).name.to_string())
}

pub(super) fn option(code: &Code, fixture: SymbolRef, keyword: &str) -> Option<ExprRef> {
    let mut all = code.annotations_of(fixture);
    all.find(|it| it.call.name.ends_with("fixture"))?.call.keyword(keyword)
}

pub(super) fn is_false(code: &Code, at: ExprRef) -> bool {
    code.expr(at).literal() == Some(Literal::Boolean)
        && code.facts_of(at.0).true_literals.binary_search(&at.1).is_err()
}
