//! Reads the arguments of Ruby's calls.

use kg_model::Name;
use kg_model::facts::{Expr, ExprIx, Literal};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Type};

/// The text of a symbol or a plain string that is written right there.
pub(super) fn word<'w>(code: &Code<'_, 'w>, at: ExprRef) -> Option<&'w str> {
    match code.expr(at) {
        Expr::Text { text, .. } => Some(text),
        Expr::Constant(text) => word(code, In(at.0, *text)),
        _ => None,
    }
}

pub(super) fn is_symbol(code: &Code, at: ExprRef) -> bool {
    matches!(code.expr(at), Expr::Constant(_))
}

/// Whether the value of an option is `false` or `nil`.
pub(super) fn is_off(code: &Code, at: ExprRef) -> bool {
    *code.expr(at) == Expr::Literal(Literal::Null)
}

pub(super) fn option<'w>(code: &Code<'_, 'w>, call: &Call, key: &str) -> Option<&'w str> {
    word(code, call.keyword(key)?)
}

/// The texts of `:a`, `[:a, :b]` or a constant that holds them. `None` unless all are known.
pub(super) fn all_texts(code: &mut Code, at: ExprRef) -> Option<Vec<String>> {
    let list = unfrozen(code, at);
    code.items(list).into_iter().map(|it| code.text(it)).collect()
}

/// What `at` holds, without a `.freeze` at its end.
pub(super) fn unfrozen(code: &mut Code, at: ExprRef) -> ExprRef {
    let value = code.follow(at);
    code.call(value).filter(|it| it.name == "freeze").and_then(|it| it.receiver).unwrap_or(at)
}

/// Each key of a hash with its value, and the expression that spells the key.
pub(super) fn pairs<'w>(
    code: &mut Code<'_, 'w>,
    hash: ExprRef,
) -> Vec<(&'w str, ExprRef, ExprRef)> {
    if !matches!(code.expr(hash), Expr::Instance(_)) {
        return Vec::new();
    }
    let pair = |item: ExprRef| {
        let (key, value) = pair(code, item)?;
        Some((word(code, key)?, key, value))
    };
    let items = code.facts_of(hash.0).initialisers.binary_search_by_key(&hash.1, |it| it.0);
    match items.map(|it| code.expr(In(hash.0, code.facts_of(hash.0).initialisers[it].1))) {
        Ok(Expr::Collection { items, .. }) => {
            items.iter().filter_map(|&it| pair(In(hash.0, it))).collect()
        }
        _ => Vec::new(),
    }
}

/// The keywords of a call, in the form of [`pairs`].
pub(super) fn keywords<'w>(call: &Call<'w>) -> Vec<(&'w str, ExprRef, ExprRef)> {
    call.keywords().filter_map(|(name, whole)| Some((name, whole, call.keyword(name)?))).collect()
}

/// The sides of `key => value`.
pub(super) fn pair(code: &Code, at: ExprRef) -> Option<(ExprRef, ExprRef)> {
    match code.expr(at) {
        Expr::Tuple(sides) if let [key, value] = sides[..] => {
            Some((In(at.0, key), In(at.0, value)))
        }
        _ => None,
    }
}

/// The type of what a method is called on, whether or not that is written.
pub(super) fn receiver_type(code: &mut Code, call: &Call) -> Type {
    match (code.expr(call.callee), call.receiver) {
        (Expr::Label { owner, .. }, _) => code.type_of(In(call.at.0, *owner)),
        (_, Some(receiver)) => code.type_of(receiver),
        _ => Type::UNKNOWN,
    }
}

/// `ActiveRecord.Base` for the constant `ActiveRecord::Base`.
pub(super) fn constant_path(code: &Code, In(file, last): ExprRef) -> Option<Name> {
    let facts = code.facts_of(file);
    let before = |&at: &ExprIx| match facts[at] {
        Expr::Path { qualifier, .. } => Some(qualifier),
        _ => None,
    };
    let steps = std::iter::successors(Some(last), before);
    let mut names = Vec::from_iter(steps.filter_map(|it| facts.spelled_name(it)));
    names.reverse();
    names.first()?.starts_with(char::is_uppercase).then(|| names.join(".").into())
}

/// Whether the call is `super`, with or without arguments.
pub(super) fn is_super(code: &Code, call: &Call) -> bool {
    let Expr::Member { object, .. } = *code.expr(call.callee) else { return false };
    match *code.expr(In(call.at.0, object)) {
        Expr::TypeOf(instance) => matches!(code.expr(In(call.at.0, instance)), Expr::Super(_)),
        ref other => matches!(other, Expr::Super(_)),
    }
}
