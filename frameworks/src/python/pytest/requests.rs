//! An edge for each way in which a test gets a fixture.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, Flag, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In, Output, Spot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{fixtures, parameters};
use crate::python::origins::parameter_at;

/// A name that more fixtures have than this says too little for possible edges.
const MAX_NAMESAKES: usize = 16;

pub(super) fn link(code: &mut Code, out: &mut Output) {
    link_requests_by_name(code, out);
    let (mut views, mut has_tests) = (FxHashMap::<_, View>::default(), false);
    for at in code.symbols() {
        let symbol = code.symbol(at);
        if symbol.flags.has(Flag::Fixture) {
            for name in fixtures::asked_by(code, at) {
                let fixture = fixtures::named(code, at, name);
                link_fixture(code, out, code.spot_of(at), name, fixture);
            }
        } else if let Some(holder) = code.parent(at).filter(|_| fixtures::can_ask(code, at)) {
            let view = views.entry(holder).or_insert_with(|| View::from(code, at));
            view.link_test(code, out, at, at);
            has_tests = true;
        } else if symbol.kind == SymbolKind::Class && fixtures::holds_tests(code, at.file) {
            // An inherited test has no symbol here, and gets what this class sees.
            let inherited = inherited_tests(code, at);
            if !inherited.is_empty() {
                let view = views.entry(at).or_insert_with(|| View::from(code, at));
                inherited.into_iter().for_each(|test| view.link_test(code, out, test, at));
                has_tests = true;
            }
        }
    }
    if has_tests {
        let module = code.spot_of(code.module());
        fixtures::hooks(code).into_iter().for_each(|hook| out.call(module, hook));
    }
}

/// The fixtures that the tests of one class or module see.
struct View<'w> {
    /// One of those tests, or the class.
    user: SymbolRef,
    automatic: Vec<SymbolRef>,
    by_name: FxHashMap<&'w str, Option<SymbolRef>>,
    /// For each fixture, the names that it asks for, each with the fixture that it sees itself.
    asked: FxHashMap<SymbolRef, Vec<(&'w str, Option<SymbolRef>)>>,
}

impl<'w> View<'w> {
    fn from(code: &mut Code<'_, 'w>, user: SymbolRef) -> Self {
        let automatic = fixtures::automatic(code, user);
        Self { user, automatic, by_name: FxHashMap::default(), asked: FxHashMap::default() }
    }

    /// The edges start at `from`, which is the test or a class that inherits it.
    fn link_test(
        &mut self,
        code: &mut Code<'_, 'w>,
        out: &mut Output,
        test: SymbolRef,
        from: SymbolRef,
    ) {
        let (at, mut given) = (code.spot_of(from), self.automatic.clone());
        for name in fixtures::asked_by(code, test) {
            let fixture = self.named(code, name);
            link_fixture(code, out, at, name, fixture);
            given.extend(fixture);
        }
        let mut marks = fixtures::marks(code, test, "usefixtures");
        if from != test {
            marks.extend(fixtures::marks(code, from, "usefixtures"));
        }
        for written in marks.iter().flat_map(|it| it.positional()) {
            for name in strings(code, written) {
                let Some(text) = code.text(name) else { continue };
                let fixture = fixtures::named(code, self.user, &text);
                // The mark may stand at the class, in `pytestmark`, or in another file.
                let spot =
                    Some(code.spot(name)).filter(|it| name == written && it.from.file == from.file);
                let own = Some(at).filter(|_| spot.is_none_or(|it| it.from != from));
                for spot in spot.into_iter().chain(own) {
                    link_fixture(code, out, spot, &text, fixture);
                }
                given.extend(fixture);
            }
        }
        let overrides = self.overrides(code, given);
        self.automatic.iter().chain(&overrides).for_each(|&fixture| out.call(at, fixture));
    }

    /// A fixture gets what the running test sees. So a test's file may define `user` anew for the
    /// `cart(user)` of a `conftest.py`, which has an edge only to the `user` that it sees itself.
    fn overrides(
        &mut self,
        code: &mut Code<'_, 'w>,
        mut pending: Vec<SymbolRef>,
    ) -> Vec<SymbolRef> {
        let (mut seen, mut overrides) = (FxHashSet::default(), Vec::new());
        while let Some(fixture) = pending.pop() {
            if !seen.insert(fixture) {
                continue;
            }
            let asked = self.asked.entry(fixture).or_insert_with(|| {
                let names = fixtures::asked_by(code, fixture).into_iter();
                names.map(|name| (name, fixtures::named(code, fixture, name))).collect()
            });
            for (name, own) in asked.clone() {
                // A fixture that asks for its own name gets the one that it hides, whatever the test sees.
                let is_own_name = fixtures::all_named(code, name).any(|it| it == fixture);
                let nearer = self.named(code, name).filter(|&it| !is_own_name && Some(it) != own);
                overrides.extend(nearer);
                pending.extend(nearer.or(own));
            }
        }
        overrides
    }

    fn named(&mut self, code: &mut Code, name: &'w str) -> Option<SymbolRef> {
        *self.by_name.entry(name).or_insert_with(|| fixtures::named(code, self.user, name))
    }
}

/// Where no fixture is in sight, one outside the tests may come from a plug-in that kg cannot see
/// being loaded, as with `pytest -p shop.fixtures`.
fn link_fixture(code: &Code, out: &mut Output, at: Spot, name: &str, fixture: Option<SymbolRef>) {
    if let Some(fixture) = fixture {
        return out.call(at, fixture);
    }
    let may_be_plugin = |it: SymbolRef| {
        code.path_of(it.file).file_name() != fixtures::SHARED_FILE
            && !fixtures::holds_tests(code, it.file)
    };
    link_possible(code, out, at, name, may_be_plugin);
}

fn link_possible(
    code: &Code,
    out: &mut Output,
    at: Spot,
    name: &str,
    fits: impl Fn(SymbolRef) -> bool,
) {
    let namesakes =
        Vec::from_iter(fixtures::all_named(code, name).filter(|&it| it != at.from && fits(it)));
    for &namesake in namesakes.iter().filter(|_| namesakes.len() <= MAX_NAMESAKES) {
        out.edge(at, namesake, EdgeKind::Calls, false);
    }
}

/// `request.getfixturevalue("cart")`, and the lazy fixtures among the values of `parametrize`.
fn link_requests_by_name(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let is_request = matches!(call.name, "getfixturevalue" | "lazy_fixture" | "lf");
        let Some(written) = call.argument(0, "argname").filter(|_| is_request) else { continue };
        let at = code.spot(call.at);
        for name in strings(code, written) {
            if let Some(text) = code.text(name) {
                let fixture = fixtures::named(code, at.from, &text);
                link_fixture(code, out, at, &text, fixture);
                // Shared code asks on behalf of the running test, whose file may define the name anew.
                let (folder, is_shared) =
                    (code.path().folder(), !fixtures::holds_tests(code, code.file()));
                let is_below = |it: SymbolRef| {
                    is_shared && Some(it) != fixture && code.path_of(it.file).is_within(&folder)
                };
                link_possible(code, out, at, &text, is_below);
            }
        }
    }
}

/// The expressions that a fixture's name may come from: a list, `parametrize`, or `request.param`.
fn strings(code: &mut Code, at: ExprRef) -> Vec<ExprRef> {
    let at = code.follow(at);
    if let Some(parameter) = parameter_at(code, at) {
        return parameters::values(code, parameter);
    }
    let list = match *code.expr(at) {
        Expr::Member { object, ref name, .. } if name == "param" => {
            parameter_at(code, In(at.0, object))
                .and_then(|request| fixtures::option(code, request.function, "params"))
        }
        Expr::Project { of, .. } => Some(In(at.0, of)),
        _ => Some(at),
    };
    list.map_or_else(Vec::new, |it| code.items(it))
}

fn inherited_tests(code: &mut Code, class: SymbolRef) -> Vec<SymbolRef> {
    let bases = code.lineage(class).into_iter().skip(1);
    let mut tests = Vec::from_iter(bases.flat_map(|base| code.children(base)));
    tests.retain(|&it| {
        let symbol = code.symbol(it);
        fixtures::is_named_as_test(symbol) && code.member_of(class, &symbol.name) == Some(it)
    });
    tests
}
