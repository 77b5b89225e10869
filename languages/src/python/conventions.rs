//! The names, paths and keywords that have a meaning in Python.

use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{FileFacts, Flag, SymbolIx};

use crate::conventions::{
    LineComments, Names, PathConventions, PrivateScope, Runtime, Structure, has_decorator,
};
use crate::extract::suites;
use crate::spec::WordSyntax;

pub(super) const PATHS: PathConventions = PathConventions {
    is_test: |stem, _| super::testing::is_test_module(stem) || stem == "conftest",
    is_config: |stem| matches!(stem, "setup" | "noxfile"),
    source_set: |_| None,
};

pub(super) const WORDS: WordSyntax = WordSyntax {
    linker_directives: &[],
    test_directives: &[],
    has_format_captures: false,
    has_computed_names: true,
    has_markup: false,
    has_docstrings: true,
};

pub(super) const RUNTIME: Runtime = Runtime {
    is_operator: is_dunder,
    methods: "read readline readlines readinto write writelines flush close seek tell \
        fileno isatty keys items _repr_html_ _repr_pretty_ _missing_ \
        _generate_next_value_",
};

pub(super) const NAMES: Names = Names {
    is_static: false,
    can_be_looked_up: |_| true,
    templates_look_up: false,
    has_accessors: false,
    is_setter: |_| false,
    ignores_case: false,
    privacy: PrivateScope::Open,
};

pub(super) const STRUCTURE: Structure = Structure {
    package_is_folder: false,
    has_build_variants: false,
    may_be_redeclared: |_| false,
    comments: LineComments::Hash,
};

/// `asyncio` and Twisted have ordinary classes of that name.
fn is_protocol(facts: &FileFacts, base: ExprIx) -> bool {
    let is_other = |name: &str| {
        facts.bindings.iter().filter(|it| it.name == name).any(|it| match it.meaning {
            Meaning::Alias { target, .. } => matches!(&facts[facts.root_of(target)],
                Expr::Module(module) if !module.contains("typing") && !module.contains("compat")),
            Meaning::Symbol(symbol) => facts[symbol].kind.is_type(),
            _ => false,
        })
    };
    facts.last_name(base) == Some("Protocol")
        && !facts.spelled_name(facts.root_of(base)).is_some_and(is_other)
}

pub(super) fn mark(facts: &mut FileFacts) {
    suites::mark_test_methods(facts);
    for at in (1..facts.symbols.len()).map(SymbolIx::new) {
        let is_protocol = facts[at].bases.iter().any(|base| is_protocol(facts, base.ty));
        let symbol = &mut facts[at];
        symbol.flags.add_if(Flag::Protocol, is_protocol);
        symbol.flags.add_if(Flag::RunsOnce, SHARED_SETUP.contains(&symbol.name.as_str()));
        for (flag, decorators) in [
            (Flag::Abstract, "abstractmethod abstractproperty"),
            (Flag::Accessor, "property cached_property setter"),
            (Flag::Fixture, "fixture yield_fixture"),
            (Flag::RunsOnce, "cache lru_cache"),
        ] {
            symbol.flags.add_if(flag, has_decorator(symbol, decorators));
        }
    }
    let shared = facts.annotations.iter().filter(|it| is_shared_fixture(facts, it.expr));
    for fixture in Vec::from_iter(shared.map(|it| it.on)) {
        facts[fixture].flags.add_if(Flag::RunsOnce, true);
    }
}

const SHARED_SETUP: [&str; 5] =
    ["setUpClass", "setUpTestData", "setUpModule", "setup_class", "setup_module"];

/// As `@pytest.fixture(scope="session")` is.
fn is_shared_fixture(facts: &FileFacts, decorator: ExprIx) -> bool {
    let Expr::Call { callee, arguments, .. } = &facts[decorator] else { return false };
    let is_wide_scope = |&argument: &ExprIx| match &facts[argument] {
        Expr::Keyword { name, value, .. } if name == "scope" => {
            !matches!(&facts[*value], Expr::Text { text, .. } if text == "function")
        }
        _ => false,
    };
    facts.last_name(*callee) == Some("fixture") && arguments.iter().any(is_wide_scope)
}

pub(super) fn is_dunder(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}
