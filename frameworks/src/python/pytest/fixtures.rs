//! Which fixture a name means: that of the class, of the file, of a `conftest.py` above, or of a plug-in.

use kg_model::facts::{Literal, ParameterKind, Projection};
use kg_model::{Flag, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Provisions, Type};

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
    let is_given = marks(code, function, "parametrize").into_iter().any(|mark| {
        let names = mark.argument(0, "argnames").map_or_else(Vec::new, |it| code.texts(it));
        let is_named = names.iter().flat_map(|it| it.split(',')).any(|it| it.trim() == name);
        is_named && mark.keyword("indirect").is_none_or(|it| is_false(code, it))
    });
    (!is_given).then_some(fixture)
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
    for at in code.symbols() {
        if code.symbol(at).name == "pytest_plugins" {
            let names = code.initialiser(at).map_or_else(Vec::new, |it| code.texts(it));
            for plugin in names.iter().filter_map(|it| code.module_named(it)) {
                provisions.add("pytest plug-in", plugin);
            }
        } else if code.symbol(at).flags.has(Flag::Fixture) {
            provisions.add(("fixture", name_of(code, at).as_str()), at);
            if option(code, at, "autouse").is_some_and(|it| !is_false(code, it)) {
                provisions.add("automatic fixture", at);
            }
        }
    }
}

/// Whether it is a test or a fixture.
pub(super) fn can_ask(code: &Code, at: SymbolRef) -> bool {
    let symbol = code.symbol(at);
    let is_collected = || {
        let (stem, holder) = (code.path_of(at.file).stem(), code.parent(at));
        (stem.starts_with("test") || stem.ends_with("_test") || stem.ends_with("_tests"))
            && holder.is_some_and(|it| !code.symbol(it).kind.is_function())
    };
    symbol.flags.has(Flag::Fixture)
        || symbol.kind.is_function() && symbol.name.starts_with("test") && is_collected()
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
    let (classes, mut marks) = (classes_around(code, test), Vec::new());
    for &holder in [test].iter().chain(&classes) {
        marks.extend(code.annotations_of(holder).map(|it| it.call));
    }
    for holder in classes.into_iter().chain([SymbolRef::module_of(test.file)]) {
        let list = code.member_of(holder, "pytestmark").and_then(|it| code.initialiser(it));
        let items = list.map_or_else(Vec::new, |it| code.items(it));
        marks.extend(items.into_iter().filter_map(|it| code.call(it)));
    }
    marks.retain(|it| it.name == name);
    marks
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

/// With their bases.
fn classes_around(code: &mut Code, user: SymbolRef) -> Vec<SymbolRef> {
    let around = std::iter::successors(code.parent(user), |&it| code.parent(it));
    let classes = Vec::from_iter(around.filter(|&it| code.symbol(it).kind == SymbolKind::Class));
    classes.into_iter().flat_map(|it| code.lineage(it)).collect()
}

fn name_of(code: &mut Code, fixture: SymbolRef) -> String {
    let given = option(code, fixture, "name").and_then(|it| code.text(it));
    given.unwrap_or_else(|| code.symbol(fixture).name.to_string())
}

fn option(code: &Code, fixture: SymbolRef, keyword: &str) -> Option<ExprRef> {
    let mut all = code.annotations_of(fixture);
    all.find(|it| it.call.name == "fixture")?.call.keyword(keyword)
}

fn is_false(code: &Code, at: ExprRef) -> bool {
    code.expr(at).literal() == Some(Literal::Boolean)
        && code.facts_of(at.0).true_literals.binary_search(&at.1).is_err()
}
