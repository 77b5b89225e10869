//! What selects single tests for JavaScript's runners.

use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{Flag, SymbolIx};

use crate::runners::{Parsed, Title, escaped};

/// The modules whose `it` and `describe` are known to pass a title on unchanged.
const RUNNERS: [&str; 5] = ["vitest", "@jest/globals", "mocha", "node:test", "@playwright/test"];
const MAX_ALIAS_STEPS: usize = 8;

/// A pattern for the full name in jest, vitest and mocha, which joins the titles of a test's suites and its
/// own. Titles that are computed are left out, so `describe("Cart")` around `it.each(…)` gives `Cart`.
pub(super) fn full_name(file: &Parsed, case: SymbolIx) -> Option<String> {
    // A function that declares tests may be called from any suite.
    let chain = std::iter::once(case).chain(file.around(case)).map_while(|it| file.title(it));
    let mut texts = Vec::from_iter(chain.map(|it| literal(file, &it)));
    let end = if texts.first()?.is_some() && file.facts[case].flags.has(Flag::TestCase) {
        "$"
    } else {
        ""
    };
    texts.reverse();
    let known = Vec::from_iter(texts.into_iter().flatten().map(escaped));
    (!known.is_empty()).then(|| known.join(" .*") + end)
}

/// The title for `node --test`. A subtest runs only if the test around it does, and whether the subtests
/// of a matching test run depends on the version of Node. So neither kind is selected by name.
pub(super) fn own_name(file: &Parsed, case: SymbolIx) -> Option<String> {
    let closure = &file.facts[*file.facts[case].callables.last()?];
    let is_case = |at: SymbolIx| file.facts[at].flags.has(Flag::TestCase);
    let is_in_suites = file.around(case).all(|it| file.title(it).is_some() && !is_case(it));
    // Subtests need the context, which is the first parameter, and any function may be handed that.
    let lines = file.source.lines().take(file.facts[case].end_line as usize);
    let mut body = lines.skip(file.facts[case].start_line as usize - 1);
    let may_have_subtests = body.any(|line| line.contains(".test(") || line.contains(".test."))
        || closure
            .parameters
            .first()
            .is_some_and(|context| is_handed_on(file, case, &context.name))
        || file
            .symbols()
            .any(|(at, _)| file.title(at).is_some() && file.around(at).any(|it| it == case));
    let text = literal(file, &file.title(case)?)?;
    (is_case(case) && is_in_suites && !may_have_subtests).then(|| escaped(text))
}

/// The line for Playwright, which knows a test by the place of the call that declares it.
pub(super) fn line(file: &Parsed, case: SymbolIx) -> Option<String> {
    let root = file.facts.root_of(file.title(case)?.callee);
    // A project's own `test` usually extends Playwright's with fixtures. In serial mode, a test needs
    // those before it.
    let is_plain = file.facts.spelled_name(root) == Some("test")
        && file.around(case).all(|it| file.title(it).is_some())
        && !file.source.contains("serial");
    let line = file.facts[case].start_line;
    let has_call = file.source.lines().nth(line as usize - 1)?.contains('(');
    (is_plain && has_call).then(|| line.to_string())
}

fn is_handed_on(file: &Parsed, case: SymbolIx, parameter: &str) -> bool {
    let calls = file.facts.references.iter().filter(|it| it.from == case);
    calls
        .filter_map(|it| match &file.facts[it.expr] {
            Expr::Call { arguments, .. } => Some(arguments),
            _ => None,
        })
        .flatten()
        .any(|&it| file.facts.spelled_name(it) == Some(parameter))
}

/// The title, if the runner gets it as it is written. `it.each(rows)("adds %i")` fills in its title, and
/// a project's own `it` may change it.
fn literal<'a>(file: &'a Parsed, title: &Title<'a>) -> Option<&'a str> {
    let Expr::Name { name, .. } = &file.facts[file.facts.root_of(title.callee)] else {
        return None;
    };
    let mut bindings = file.facts.bindings.iter().filter(|it| it.name == *name);
    let is_the_runners = bindings.all(|binding| match binding.meaning {
        Meaning::Alias { target, .. } | Meaning::Local(target) => is_from_runner(file, target),
        _ => false,
    });
    title.text.filter(|_| is_the_runners)
}

fn is_from_runner(file: &Parsed, value: ExprIx) -> bool {
    let steps = std::iter::successors(Some(value), |&it| match &file.facts[it] {
        Expr::Member { object: inner, .. } | Expr::Path { qualifier: inner, .. } => Some(*inner),
        Expr::Either(all) | Expr::First(all) => all.first().copied(),
        _ => None,
    });
    steps
        .take(MAX_ALIAS_STEPS)
        .any(|it| matches!(&file.facts[it], Expr::Module(name) if RUNNERS.contains(&name.as_str())))
}
