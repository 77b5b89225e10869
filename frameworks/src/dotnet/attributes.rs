//! C#'s attributes, and the ways in which a call names a class.

use kg_model::SymbolRef;
use kg_resolvers::framework::{Annotation, Call, Code, lists};

/// `HttpGet` for `[HttpGet]`, `[HttpGetAttribute]` and `[HttpGet<T>]`.
pub(super) fn name_of<'w>(attribute: &Annotation<'w>) -> &'w str {
    let name = attribute.call.name.split('`').next().unwrap_or_default();
    name.strip_suffix("Attribute").unwrap_or(name)
}

/// The first attribute among the words of `names`, on the first of `symbols` that has one.
pub(super) fn find<'w>(
    code: &Code<'_, 'w>,
    symbols: &[SymbolRef],
    names: &str,
) -> Option<Annotation<'w>> {
    symbols.iter().flat_map(|&it| code.annotations_of(it)).find(|it| lists(names, name_of(it)))
}

/// The `"Admin"` of `[Area("Admin")]`.
pub(super) fn text(code: &mut Code, symbols: &[SymbolRef], names: &str) -> Option<String> {
    let argument = find(code, symbols, names)?.call.positional().next()?;
    Some(code.partial_text(argument))
}

/// The project's class in `Add<Audit>()`, `Add(typeof(Audit))` or `Add(new Audit())`.
pub(super) fn class_given_to(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let ty = match call.type_arguments().last() {
        Some(written) => code.spelled_type(written),
        None => {
            let (given, origin) = (call.nth(0)?, code.follow(call.nth(0)?));
            let named = code.target(origin).filter(|&it| code.symbol(it).kind.is_type());
            if named.is_some() && code.call(origin).is_none() {
                return named;
            }
            code.type_of(given)
        }
    };
    code.class_of(&ty)
}
