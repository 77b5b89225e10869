//! pytest's node ids, and the labels of unittest and Django. One that names no test stops the whole
//! run, so each is given only for a test that the runner surely collects under that name.

use kg_model::{Flag, SymbolIx, SymbolKind};

use crate::conventions::{last_part, lists};
use crate::runners::{Parsed, Runners, SelectedTest};

/// Decorators that leave a test its name. Others may replace it, as `@parameterized.expand` does.
const PLAIN_DECORATORS: &str = "patch object dict multiple skip skipIf skipUnless expectedFailure \
    skipIfDBFeature skipUnlessDBFeature override_settings modify_settings tag isolate_apps \
    ignore_warnings override given settings example freeze_time travel activate mock staticmethod \
    classmethod";
/// With one of these, a module may skip itself while it loads, or decide by itself what its tests are.
const OWN_COLLECTION: &[&str] = &[
    "importorskip",
    "allow_module_level",
    "SkipTest",
    "load_tests",
    "__test__",
    "metaclass",
    "abstractmethod",
    "\ndel ",
];
/// With one of these in its settings, pytest may collect other names than the usual ones.
const OTHER_NAMES: [&str; 3] = ["python_classes", "python_functions", "pytest_pycollect_makeitem"];
const MAX_BASES_FOLLOWED: usize = 8;

impl Runners<'_> {
    /// Such as `tests/test_cart.py::TestCart::test_add`.
    pub(super) fn node_ids(&mut self, test: &SelectedTest, path: &str) -> Option<Vec<String>> {
        let file = self.parse_for_cases(test).filter(|it| may_be_narrowed(it, test))?;
        let has_usual_names = !OTHER_NAMES.iter().any(|it| self.settings_mention(test.file, it));
        file.name_cases(test, |file, case| {
            let parts = file.path(case);
            let is_collected = |&at: &SymbolIx| match file.facts[at].kind {
                SymbolKind::Class => has_usual_names && is_plain_test_class(file, at),
                _ => at == case && has_usual_names,
            };
            let is_found = is_in_test_case(file, &parts) || parts.iter().all(is_collected);
            (is_found && keeps_name(file, case))
                .then(|| format!("{path}::{}", file.joined_path(case, "::")))
        })
    }

    /// Such as `shop.tests.CartTests.test_add`.
    pub(super) fn labels(&mut self, test: &SelectedTest, module: &str) -> Option<Vec<String>> {
        let file = self.parse_for_cases(test).filter(|it| may_be_narrowed(it, test))?;
        file.name_cases(test, |file, case| {
            (is_in_test_case(file, &file.path(case)) && keeps_name(file, case))
                .then(|| format!("{module}.{}", file.joined_path(case, ".")))
        })
    }
}

/// A file whose tests are all selected is named as a file, which is shorter.
fn may_be_narrowed(file: &Parsed, test: &SelectedTest) -> bool {
    let cases = file.cases(test).unwrap_or_default();
    let is_left_out =
        |at: SymbolIx| !file.path(at).iter().any(|it| cases.binary_search(it).is_ok());
    // A class with no test of its own may inherit some.
    let has_members = |class| {
        file.symbols().any(|(_, it)| it.parent == Some(class) && it.flags.has(Flag::TestCase))
    };
    let has_others = file.symbols().any(|(at, it)| {
        (it.flags.has(Flag::TestCase)
            || it.name.contains("Test") && !it.bases.is_empty() && !has_members(at))
            && is_left_out(at)
    });
    has_others && !OWN_COLLECTION.iter().any(|it| file.source.contains(it))
}

/// Whether the test always exists under its own name, and under no other in this file.
fn keeps_name(file: &Parsed, case: SymbolIx) -> bool {
    let is_plain = |name: &str| name.contains("mark.") || lists(PLAIN_DECORATORS, last_part(name));
    file.path(case).into_iter().all(|at| {
        file.facts[at].decorators.iter().all(|it| is_plain(it))
            && !is_conditional(file, at)
            && !(file.facts[at].kind == SymbolKind::Class && file.is_extended(at))
    })
}

/// Whether it is defined inside an `if` or a `try`, as its indentation shows.
fn is_conditional(file: &Parsed, at: SymbolIx) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let symbol = &file.facts[at];
    let after = symbol.parent.map_or(0, |it| file.facts[it].position.line as usize);
    let Some(own) = file.source.lines().nth(symbol.position.line as usize - 1).map(indent) else {
        return true;
    };
    let between = file.source.lines().take(symbol.position.line as usize).skip(after);
    let mut openers = between.filter(|it| it.trim_end().ends_with(':') && indent(it) < own);
    match symbol.parent == Some(SymbolIx::MODULE) {
        true => own > 0,
        // The last line of a class's long header is `):`.
        false => openers.any(|it| !it.trim_start().starts_with([')', '#'])),
    }
}

/// Whether `path` is a `TestCase` at the top of its file, or a method of one.
fn is_in_test_case(file: &Parsed, path: &[SymbolIx]) -> bool {
    let is_method = |at: &SymbolIx| file.facts[*at].kind == SymbolKind::Method;
    path.len() <= 2
        && path[1..].iter().all(is_method)
        && is_test_case(file, path[0], MAX_BASES_FOLLOWED)
}

fn is_test_case(file: &Parsed, class: SymbolIx, depth: usize) -> bool {
    file.base_names(class).any(|base| {
        let mut earlier = file.symbols().take_while(|(at, _)| *at < class);
        match earlier.find(|(_, it)| it.name == base && it.kind == SymbolKind::Class) {
            Some((own, _)) => depth > 0 && is_test_case(file, own, depth / 2),
            None => base.ends_with("TestCase"),
        }
    })
}

/// pytest passes over a class that has a constructor.
fn is_plain_test_class(file: &Parsed, class: SymbolIx) -> bool {
    let mut members = file.symbols().filter(|(_, it)| it.parent == Some(class));
    file.facts[class].name.starts_with("Test")
        && !members.any(|(_, it)| ["__init__", "__new__"].contains(&it.name.as_str()))
        && !is_test_case(file, class, MAX_BASES_FOLLOWED)
}
