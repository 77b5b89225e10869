//! Calls that name code by a symbol: callbacks, validations, `helper_method`, `send` and their like.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Type, lists};

use super::arguments::{is_symbol, keywords, pairs, receiver_type, word};
use super::classes::{body_around, class_near, instance_method};

/// Macros that run the methods that their arguments name.
const RUNNERS: &str = "before_* after_* around_* prepend_*_action append_*_action validate layout";
/// Macros whose arguments name methods or attributes.
const NAMERS: &str = "skip_*_action helper_method validates validates_* attribute serialize encrypts \
    normalizes attr_readonly alias_attribute accepts_nested_attributes_for store enum";
/// Other macros that take the options below.
const WITH_OPTIONS: &str = "rescue_from with_options protect_from_forgery rate_limit";
/// Options whose symbols name methods.
const METHOD_OPTIONS: &str =
    "if unless with reject_if in within minimum maximum less_than* greater_than*";

/// Whether the method calls the one that its first argument names.
pub(super) fn is_sender(name: &str) -> bool {
    matches!(name, "send" | "public_send" | "__send__" | "try" | "try!")
}

pub(super) fn link(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    if is_sender(call.name) {
        let given = call.nth(0)?;
        let (name, receiver) = (word(code, given)?, receiver_type(code, call));
        use_member(code, &receiver, name, given, true, out);
        return Some(());
    }
    let class = body_around(code, call)?;
    let (runs, names) = (lists(RUNNERS, call.name), lists(NAMERS, call.name));
    if !runs && !names && !lists(WITH_OPTIONS, call.name) || code.called(call).is_some() {
        return None;
    }
    let instance = Type::instance_of(class);
    for given in call.positional().filter(|_| runs || names) {
        match *code.expr(given) {
            Expr::Symbol(symbol) => out.call(code.spot(call.at), SymbolRef { symbol, ..class }),
            Expr::Constant(_) => use_member(code, &instance, word(code, given)?, given, runs, out),
            _ => {
                // In `before_save Stamper.new`, the object has a method named after the callback.
                let object = code.type_of(given);
                use_member(code, &object, call.name, given, true, out);
            }
        }
    }
    let mut options = keywords(call);
    if call.name == "validates" {
        for (key, written, value) in keywords(call) {
            options.extend(pairs(code, value));
            // `email: true` runs an `EmailValidator`.
            if let Some(validator) = class_near(code, class, &format!("{key}_validator")) {
                let method = instance_method(code, validator, "validate_each");
                out.call(code.spot(written), method.unwrap_or(validator));
            }
        }
    }
    for (key, _, value) in options {
        let is_action = lists("only except", key) && call.name.ends_with("_action");
        // The symbols of `in: [:a, :b]` are values, and not methods.
        let is_list = is_action || lists("if unless scope", key);
        if !is_list && !lists(METHOD_OPTIONS, key) {
            continue;
        }
        for item in if is_list { code.items(value) } else { vec![value] } {
            let Some(name) =
                word(code, item).filter(|_| is_symbol(code, item) && item.0 == class.file)
            else {
                continue;
            };
            use_member(code, &instance, name, item, !is_action && key != "scope", out);
        }
    }
    Some(())
}

fn use_member(
    code: &mut Code,
    receiver: &Type,
    name: &str,
    at: ExprRef,
    runs: bool,
    out: &mut Output,
) {
    let Some(member) = code.member(receiver, name).0 else { return };
    match code.symbol(member).kind {
        SymbolKind::Column => out.reference(code.spot(at), member, ReferenceKind::Read),
        _ if runs => out.call(code.spot(at), member),
        _ => out.reference(code.spot(at), member, ReferenceKind::Value),
    }
}
