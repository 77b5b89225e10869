//! The parameter that a name means.

use kg_model::SymbolRef;
use kg_model::facts::{Expr, Meaning};
use kg_resolvers::framework::{Code, ExprRef, In};

pub(super) struct Parameter<'w> {
    pub function: SymbolRef,
    pub name: &'w str,
    /// `None` for the `this` parameter of an extension method.
    pub place: Option<usize>,
    /// The last name of its declared type.
    pub type_name: &'w str,
}

/// `None` for anything but a parameter of a function that has a symbol.
pub(super) fn parameter_at<'w>(code: &Code<'_, 'w>, at: ExprRef) -> Option<Parameter<'w>> {
    let (In(file, binding), facts) = (code.binding(at)?, code.facts_of(at.0));
    let binding = &facts[binding];
    let owner = facts[binding.scope].owner;
    let callable = &facts[*facts[owner].callables.last()?];
    let Meaning::Local(value) = binding.meaning else { return None };
    let Expr::Instance(ty) = facts[value] else { return None };
    let type_name = match &facts[ty] {
        Expr::Builtin(name) => name,
        _ => facts.spelled_name(ty)?,
    };
    (callable.scope == Some(binding.scope)).then(|| Parameter {
        function: SymbolRef { file, symbol: owner },
        name: &binding.name,
        place: callable.parameters.iter().position(|it| it.name == binding.name),
        type_name,
    })
}
