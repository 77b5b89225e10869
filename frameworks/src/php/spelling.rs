//! The ways in which PHP code spells a class, a method or a chain of calls.

use kg_model::facts::{Expr, Projection};
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Type, lists};

const MAX_CHAINED_CALLS: usize = 32;

/// The calls of `a()->b()->c()`, from `c` back to `a`.
pub(super) fn chain<'w>(code: &Code<'_, 'w>, last: Call<'w>) -> Vec<Call<'w>> {
    let calls = std::iter::successors(Some(last), |it| code.call(it.receiver?));
    calls.take(MAX_CHAINED_CALLS).collect()
}

/// The last name of the class in `Route::get()`.
pub(super) fn static_scope<'w>(code: &Code<'_, 'w>, call: &Call) -> Option<&'w str> {
    let Expr::Path { qualifier, .. } = code.expr(call.callee) else { return None };
    code.facts_of(call.at.0).spelled_name(*qualifier)
}

/// Whether `call` is a static call on one of these classes from outside the project.
pub(super) fn is_on(code: &mut Code, call: &Call, classes: &str) -> bool {
    static_scope(code, call).is_some_and(|it| lists(classes, it))
        && receiver_class(code, call).is_none()
}

pub(super) fn is_function(code: &Code, call: &Call) -> bool {
    matches!(code.expr(call.callee), Expr::Name { .. })
}

pub(super) fn is_new(code: &Code, call: &Call) -> bool {
    matches!(code.expr(call.at), Expr::New { .. })
}

/// The type of what stands before `->` or `::`.
pub(super) fn receiver_type(code: &mut Code, call: &Call) -> Type {
    match (code.expr(call.callee), call.receiver) {
        (Expr::Path { .. }, Some(class)) => code.spelled_type(class).class(),
        (_, Some(object)) => code.type_of(object),
        _ => Type::UNKNOWN,
    }
}

pub(super) fn receiver_class(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let ty = receiver_type(code, call);
    code.class_of(&ty)
}

/// The project's class that `Post::class`, `'App\Post'` or an object stands for.
pub(super) fn class_at(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    let ty = code.type_of(at);
    code.class_of(&ty).or_else(|| {
        let path = code.text(at).filter(|it| it.contains('\\'))?;
        class_named(code, &path)
    })
}

pub(super) fn class_named(code: &mut Code, path: &str) -> Option<SymbolRef> {
    let parts = Vec::from_iter(path.split('\\').filter(|it| !it.is_empty()));
    code.type_named(&parts.join("."))
}

/// The method that a class declares or inherits within the project.
pub(super) fn method(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    member(code, class, name, |kind| kind.is_function())
}

pub(super) fn field(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    member(code, class, name, |kind| kind == SymbolKind::Field)
}

/// The initialiser of a property.
pub(super) fn property(code: &mut Code, class: SymbolRef, name: &str) -> Option<ExprRef> {
    field(code, class, name).and_then(|it| code.initialiser(it))
}

/// The methods of a class and of its bases, without those that are overridden.
pub(super) fn methods(code: &mut Code, class: SymbolRef) -> Vec<SymbolRef> {
    let mut seen = rustc_hash::FxHashSet::default();
    let members = code.lineage(class).into_iter().flat_map(|it| code.children(it));
    members
        .filter(|&it| code.symbol(it).kind.is_function() && seen.insert(&code.symbol(it).name))
        .collect()
}

/// The class whose text holds `at`.
pub(super) fn class_around(code: &Code, at: ExprRef) -> Option<SymbolRef> {
    let mut holders = std::iter::successors(Some(code.spot(at).from), |&it| code.parent(it));
    holders.find(|&it| code.symbol(it).kind.is_type())
}

/// The keys and values of an array whose keys are no plain strings, as in `[Paid::class => …]`.
pub(super) fn pairs(code: &mut Code, array: ExprRef) -> Vec<(ExprRef, ExprRef)> {
    let pair = |item @ In(file, _): ExprRef| match code.expr(item) {
        Expr::Project { of, how: Projection::Item(1) } => match code.expr(In(file, *of)) {
            Expr::Tuple(sides) if let [key, value] = sides[..] => {
                Some((In(file, key), In(file, value)))
            }
            _ => None,
        },
        _ => None,
    };
    let Expr::Collection { items, .. } = code.expr(array) else { return Vec::new() };
    items.iter().filter_map(|&it| pair(In(array.0, it))).collect()
}

/// The items of an argument that is either a list or the first of several: `only('a', 'b')`.
pub(super) fn listed(code: &mut Code, call: &Call) -> Vec<ExprRef> {
    call.positional().flat_map(|it| code.items(it)).collect()
}

pub(super) fn listed_texts(code: &mut Code, call: &Call) -> Vec<String> {
    call.positional().flat_map(|it| code.texts(it)).collect()
}

/// The key of `'key' => $value`.
pub(super) fn key_of<'w>(code: &Code<'_, 'w>, item: ExprRef) -> Option<&'w str> {
    match code.expr(item) {
        Expr::Keyword { name, .. } => Some(name),
        _ => None,
    }
}

/// The method that `[Mailer::class, 'send']` or `'App\Mailer@send'` names. For a class alone, it is the
/// first of `defaults` that the class has.
pub(super) fn callback(code: &mut Code, at: ExprRef, defaults: &str) -> Option<SymbolRef> {
    if let [class, name] = code.items(at)[..] {
        let (class, name) = (class_at(code, class)?, code.text(name)?);
        return method(code, class, &name);
    }
    if let Some((class, name)) = code.text(at).as_ref().and_then(|it| it.split_once('@')) {
        return class_named(code, class).and_then(|it| method(code, it, name));
    }
    let class = class_at(code, at)?;
    defaults.split(' ').find_map(|name| method(code, class, name))
}

/// A property and a method may have the same name.
fn member(
    code: &mut Code,
    class: SymbolRef,
    name: &str,
    is_wanted: fn(SymbolKind) -> bool,
) -> Option<SymbolRef> {
    let mut members = code.lineage(class).into_iter().flat_map(|it| code.children(it));
    members.find(|&it| code.symbol(it).name == name && is_wanted(code.symbol(it).kind))
}
