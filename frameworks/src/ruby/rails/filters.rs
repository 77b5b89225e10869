//! The filters that a controller runs for an action: `before_action` and its kin.

use kg_model::SymbolRef;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, ExprRef, lists};

use super::arguments::{all_texts, word};
use super::classes::{instance_method, macros};

/// They are in the order of their declarations, from the farthest base on.
pub(super) fn of_action(code: &mut Code, controller: SymbolRef, action: &str) -> Vec<SymbolRef> {
    let mut chain: Vec<(&str, SymbolRef)> = Vec::new();
    for class in code.lineage(controller).into_iter().rev() {
        for call in macros(code, class, "filter") {
            let (how, kind) = match call.name.split_once('_') {
                Some((how @ ("skip" | "prepend" | "append"), kind)) => (how, kind),
                _ => ("append", call.name),
            };
            if !lists("before_action around_action after_action", kind) {
                continue;
            }
            let applies = applies(code, &call, action);
            let is_conditional = call.keyword("if").or(call.keyword("unless")).is_some();
            for given in call.positional() {
                let Some(filter) = filter(code, controller, given, kind) else { continue };
                // Declaring a filter again replaces it, together with its `only:`.
                if how != "skip" || applies == Some(true) && !is_conditional {
                    chain.retain(|&it| it != (kind, filter));
                }
                if how != "skip" && applies != Some(false) {
                    chain.insert(if how == "prepend" { 0 } else { chain.len() }, (kind, filter));
                }
            }
        }
    }
    chain.into_iter().map(|it| it.1).collect()
}

/// `None` if a list of actions cannot be worked out.
fn applies(code: &mut Code, call: &Call, action: &str) -> Option<bool> {
    let mut has = |key, default| match call.keyword(key) {
        Some(list) => Some(all_texts(code, list)?.iter().any(|it| it == action)),
        None => Some(default),
    };
    Some(has("only", true)? && !has("except", false)?)
}

/// A filter is a method's name, a block, or an object with a method such as `before`.
fn filter(code: &mut Code, controller: SymbolRef, given: ExprRef, kind: &str) -> Option<SymbolRef> {
    if let Expr::Symbol(symbol) = *code.expr(given) {
        return Some(SymbolRef { file: given.0, symbol });
    }
    if let Some(name) = word(code, given) {
        return instance_method(code, controller, name);
    }
    let object = code.type_of(given);
    code.member(&object, kind.trim_end_matches("_action")).0
}
