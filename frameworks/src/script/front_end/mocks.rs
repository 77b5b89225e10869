//! The modules that Jest and Vitest put in the place of real ones.

use kg_model::facts::{Expr, Meaning};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Code, Framework, Output};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "module-mock",
    families: &["typescript"],
    packages: &["vitest", "jest"],
    link,
    ..Framework::BLANK
};

/// After `vi.mock("db", () => ({ Client: class { … } }))`, the code under test uses that class.
fn link(code: &mut Code, out: &mut Output) {
    let (file, facts) = (code.file(), code.facts());
    let is_test = code.role() == Role::Test;
    for call in code.calls().filter(|it| is_test && matches!(it.name, "mock" | "doMock")) {
        let factory = call.nth(1).and_then(|it| code.callable(it)).filter(|it| it.0 == file);
        for module in factory.map(|it| code.results_of(it)).unwrap_or_default() {
            let &Expr::Object(exports) = code.expr(module) else { continue };
            for binding in facts.bindings.iter().filter(|it| it.scope == exports) {
                let Meaning::Symbol(symbol) = binding.meaning else { continue };
                let export = SymbolRef { file, symbol };
                code.children(export).into_iter().chain([export]).for_each(|it| out.entry(it));
            }
        }
    }
}
