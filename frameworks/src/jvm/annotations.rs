//! Finds annotations, also those that stand on the project's own, and reads their attributes.

use kg_model::facts::Expr;
use kg_model::{Flag, SymbolRef};
use kg_resolvers::framework::{Annotation, Code, ExprRef, In, Type, lists};

/// How many of the project's annotations may stand between a symbol and a framework's annotation.
const MAX_COMPOSITION_DEPTH: usize = 3;

/// A framework's annotation, and the way by which a symbol has it.
pub(super) struct Merged<'w> {
    pub found: Annotation<'w>,
    /// The uses of the project's annotations that lead to it, starting at the symbol.
    through: Vec<Annotation<'w>>,
}

impl<'w> Merged<'w> {
    /// The annotation that stands on the symbol itself.
    pub fn outermost(&self) -> Annotation<'w> {
        *self.through.first().unwrap_or(&self.found)
    }

    /// The values of an attribute that goes by any of these `names`. A composed annotation may give
    /// them instead, through a member with `@AliasFor`.
    pub fn values(&self, code: &mut Code<'_, 'w>, names: &str) -> Vec<ExprRef> {
        for outer in &self.through {
            let Some(ty) = code.target(outer.call.callee) else { continue };
            for member in members_of_annotation(code, ty) {
                let own = code.symbol(member).name.as_str();
                let alias = code.annotation(member, "AliasFor");
                let meant = alias.and_then(|it| text(code, &it, "attribute value"));
                let is_meant = match &meant {
                    Some(meant) => lists(names, meant),
                    None => lists(names, own) && (alias.is_some() || own != "value"),
                };
                let given = if is_meant { values(code, outer, own) } else { Vec::new() };
                if !given.is_empty() {
                    return given;
                }
            }
        }
        values(code, &self.found, names)
    }
}

/// The first annotation among the words of `names` that the symbol has, directly or through an
/// annotation of the project.
pub(super) fn merged<'w>(
    code: &mut Code<'_, 'w>,
    on: SymbolRef,
    names: &str,
) -> Option<Merged<'w>> {
    search(code, on, names, MAX_COMPOSITION_DEPTH)
}

pub(super) fn has(code: &mut Code, on: SymbolRef, names: &str) -> bool {
    merged(code, on, names).is_some()
}

/// The values of an attribute that goes by any of these `names`, with arrays taken apart.
pub(super) fn values(code: &mut Code, annotation: &Annotation, names: &str) -> Vec<ExprRef> {
    let call = annotation.call;
    let mut given = Vec::from_iter(names.split(' ').find_map(|name| call.keyword(name)));
    if given.is_empty() && lists(names, "value") {
        given.extend(call.positional());
    }
    given.into_iter().flat_map(|it| elements(code, it)).collect()
}

pub(super) fn text(code: &mut Code, annotation: &Annotation, names: &str) -> Option<String> {
    let first = *values(code, annotation, names).first()?;
    code.text(first)
}

/// The items of `{a, b}`, `[a, b]`, `arrayOf(a, b)` or `List.of(a, b)`. Anything else is its own only item.
pub(super) fn elements(code: &mut Code, given: ExprRef) -> Vec<ExprRef> {
    let array = code.follow(given);
    match (code.expr(array), code.call(array)) {
        (Expr::Collection { ty, items }, _) if ty == "[]" => {
            items.iter().map(|&it| In(array.0, it)).collect()
        }
        (_, Some(call)) if lists("arrayOf listOf asList of", call.name) => {
            call.positional().collect()
        }
        _ => vec![given],
    }
}

/// The `Cart` of `Cart.class` or `Cart::class`.
pub(super) fn class_literal(code: &mut Code, given: ExprRef) -> Option<Type> {
    code.type_of(given).arguments().into_iter().next()
}

/// The `GET` of `HttpMethod.GET`.
pub(super) fn constant_name<'w>(code: &mut Code<'_, 'w>, given: ExprRef) -> Option<&'w str> {
    let In(file, expr) = code.follow(given);
    code.facts_of(file).spelled_name(expr)
}

fn search<'w>(
    code: &mut Code<'_, 'w>,
    on: SymbolRef,
    names: &str,
    depth: usize,
) -> Option<Merged<'w>> {
    let mut composed = Vec::new();
    for annotation in code.annotations_of(on).filter(|it| it.parameter.is_none()) {
        match code.target(annotation.call.callee) {
            Some(ty) => composed.push((annotation, ty)),
            None if lists(names, annotation.call.name) => {
                return Some(Merged { found: annotation, through: Vec::new() });
            }
            None => {}
        }
    }
    composed.into_iter().find_map(|(annotation, ty)| {
        let mut merged = search(code, ty, names, depth.checked_sub(1)?)?;
        merged.through.insert(0, annotation);
        Some(merged)
    })
}

/// Java declares them as methods, and Kotlin as properties.
fn members_of_annotation(code: &Code, ty: SymbolRef) -> Vec<SymbolRef> {
    let is_java = code.symbol(ty).flags.has(Flag::Annotation);
    let mut members = code.children(ty);
    members.retain(|&it| is_java || code.symbol(it).kind.is_data());
    members
}
