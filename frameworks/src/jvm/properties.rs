//! The properties of a class, by the naming conventions of JavaBeans.

use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Type};

/// How many wrappers, such as `List<Optional<…>>`, are looked through.
const MAX_WRAPPED_TYPES: usize = 16;

/// The field of this name that a class declares or inherits.
pub(super) fn field(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    members(code, class).into_iter().find(|&it| {
        let symbol = code.symbol(it);
        symbol.kind.is_data() && symbol.name == name
    })
}

/// What a class declares and inherits from the project's classes, nearest first.
pub(super) fn members(code: &mut Code, class: SymbolRef) -> Vec<SymbolRef> {
    code.lineage(class).into_iter().flat_map(|it| code.children(it)).collect()
}

/// The nearest method with each of the words of `names`.
pub(super) fn methods(code: &mut Code, class: SymbolRef, names: &str) -> Vec<SymbolRef> {
    let all = members(code, class);
    let is_named =
        |at, name| code.symbol(at).kind == SymbolKind::Method && code.symbol(at).name == name;
    names.split(' ').filter_map(|name| all.iter().copied().find(|&it| is_named(it, name))).collect()
}

/// The fields that each instance has of the class itself.
pub(super) fn own_fields(code: &Code, class: SymbolRef) -> Vec<SymbolRef> {
    let mut fields = code.children(class);
    fields.retain(|&it| code.symbol(it).kind == SymbolKind::Field && !code.symbol(it).is_static);
    fields
}

/// The `title` of `getTitle()` or `isTitle()`.
pub(super) fn read_by(code: &Code, method: SymbolRef) -> Option<String> {
    accessed_by(code, method, &["get", "is"], 0)
}

/// The `title` of `setTitle(title)`.
pub(super) fn written_by(code: &Code, method: SymbolRef) -> Option<String> {
    accessed_by(code, method, &["set"], 1)
}

pub(super) fn arity(code: &Code, function: SymbolRef) -> usize {
    parameter_names(code, function).len()
}

pub(super) fn parameter_names<'w>(code: &Code<'_, 'w>, function: SymbolRef) -> Vec<&'w str> {
    let callable = code.symbol(function).callables.last();
    let parameters = callable.iter().flat_map(|&&it| &code.facts_of(function.file)[it].parameters);
    parameters.map(|it| it.name.as_str()).collect()
}

/// What reading a field or calling a method gives.
pub(super) fn value_of(code: &mut Code, member: SymbolRef) -> Type {
    let own = code.type_of_symbol(member);
    if code.symbol(member).kind.is_function() { code.result_of(&own) } else { own }
}

/// The project's classes among a type and its generic arguments, outermost first.
pub(super) fn classes_in(code: &Code, ty: Type) -> Vec<SymbolRef> {
    let (mut all, mut next) = (vec![ty], 0);
    while next < all.len().min(MAX_WRAPPED_TYPES) {
        all.extend(all[next].arguments());
        next += 1;
    }
    all.iter().filter_map(|it| code.class_of(it)).collect()
}

/// `Title` gives `title`, and `URL` stays as it is.
pub(super) fn decapitalised(name: &str) -> String {
    let mut rest = name.chars();
    match rest.next() {
        Some(first) if !rest.as_str().starts_with(char::is_uppercase) => {
            first.to_lowercase().chain(rest).collect()
        }
        _ => name.to_owned(),
    }
}

fn accessed_by(code: &Code, method: SymbolRef, prefixes: &[&str], takes: usize) -> Option<String> {
    let symbol = code.symbol(method);
    let rest = prefixes.iter().find_map(|it| symbol.name.strip_prefix(it))?;
    let is_accessor = symbol.kind == SymbolKind::Method
        && !symbol.is_static
        && !rest.is_empty()
        && arity(code, method) == takes;
    // For a field `pId`, the convention asks for `getpId`.
    let is_word = rest.chars().take(2).any(|it| !it.is_lowercase());
    (is_accessor && is_word).then(|| decapitalised(rest))
}
