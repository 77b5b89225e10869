//! The modules and members that Jest, Vitest, Sinon and Node's runner put in the place of real ones.

use kg_model::facts::{Expr, Meaning};
use kg_model::{ReferenceKind, Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, Framework, Output, lists};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "module-mock",
    families: &["typescript"],
    packages: &["vitest", "jest", "@jest/globals", "sinon", "node:test"],
    link,
    ..Framework::BLANK
};

fn link(code: &mut Code, out: &mut Output) {
    if code.role() == Role::Test {
        code.calls().for_each(|call| _ = link_string(code, out, &call));
        link_factories(code, out);
    }
}

/// `jest.mock("./mail")` refers to the module, and `jest.spyOn(mailer, "send")` to the method.
fn link_string(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let receiver = call.receiver.and_then(|it| code.facts().spelled_name(it.1));
    let (at, named) = match (receiver, call.name) {
        (Some("jest" | "vi"), name)
            if lists("mock doMock unstable_mockModule requireActual importActual", name) =>
        {
            let specifier = code.text(call.nth(0)?)?;
            (call.nth(0)?, code.module_named(&specifier)?)
        }
        (_, "spyOn")
        | (Some("jest"), "replaceProperty")
        | (Some("sinon" | "sandbox"), "stub" | "spy" | "replace")
        | (Some("mock"), "method" | "getter" | "setter") => {
            let (holder, name) = (code.type_of(call.nth(0)?), code.text(call.nth(1)?)?);
            (call.nth(1)?, code.member(&holder, &name).0?)
        }
        _ => return None,
    };
    out.reference(code.spot(at), named, ReferenceKind::Value);
    Some(())
}

/// After `vi.mock("db", () => ({ Client: class { … } }))`, the code under test uses that class.
fn link_factories(code: &mut Code, out: &mut Output) {
    let (file, facts) = (code.file(), code.facts());
    for call in code.calls().filter(|it| matches!(it.name, "mock" | "doMock")) {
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
