//! What a checkout offers to others, and what it takes from them. The two sides meet by *keys*.
//!
//! A key is a family of languages, a module as an import spells it, and the steps from there, as in
//! `go:example.org/tax.Table.Rate`. The user of a package cannot know its types, so its key may go
//! through a call, as `go:example.org/tax.Load().Rate` does. The package's [`Surface`] follows those.

mod surface;
mod uses;

pub use self::surface::{Export, Gives, Node, Surface};
pub use self::uses::{ExternalUse, MethodSet, Request, User, Uses};

/// The result of calling it.
pub(crate) const CALL: &str = "()";
/// What is inside a future, a result or an optional value.
pub(crate) const UNWRAP: &str = "?";
/// An item of a collection.
pub(crate) const ELEMENT: &str = "[]";

/// The last name in a key.
pub fn last_name(key: &str) -> &str {
    key.rsplit(['.', ':']).next().unwrap_or(key)
}

/// The least and the most arguments that a function takes.
fn arity(facts: &kg_model::FileFacts, symbol: &kg_model::Symbol) -> Option<(u32, u32)> {
    use kg_model::facts::ParameterKind::{Required, Variadic};
    let each = symbol.callables.iter().map(|&it| {
        let parameters = &facts[it].parameters;
        let is_open = parameters.iter().any(|it| it.kind == Variadic);
        let least = parameters.iter().filter(|it| it.kind == Required).count() as u32;
        (least, if is_open { u32::MAX } else { parameters.len() as u32 })
    });
    each.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
