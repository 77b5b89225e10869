//! attrs: a field holds what its factory makes, as in `items = attr.ib(factory=Basket)`.

use kg_resolvers::framework::{Call, Code, Framework, Type};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "attrs",
    families: &["python"],
    packages: &["attr", "attrs"],
    result: Some(result),
    ..Framework::BLANK
};

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let factory =
        call.keyword("factory").filter(|_| matches!(call.name, "ib" | "attrib" | "field"))?;
    let path = code.import_path(call.callee)?;
    let is_its = path.starts_with("attr.") || path.starts_with("attrs.");
    is_its.then(|| super::lazy::made_by(code, factory))?
}
