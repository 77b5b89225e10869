//! Jobs and mailers, where a call on the class runs a method of an instance.

use kg_model::SymbolKind;
use kg_resolvers::framework::{Code, Meaning, Output, Type, lists};

use super::classes::{derives_from, instance_method};
use super::{method_giving, views};

/// Those of Active Job and of Sidekiq.
const ENQUEUERS: &str = "perform_later perform_now perform_async perform_in perform_at \
    perform_bulk perform_inline perform_sync";
const MAILER: &str = "ActionMailer.Base";

pub(super) fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let class = code.class_of(receiver)?;
    let enqueues = name.starts_with("perform_") && lists(ENQUEUERS, name);
    if !receiver.is_class() && !enqueues {
        return None;
    }
    let method = match name {
        // `Job.set(wait: 5).perform_later` and `Mailer.with(user:).welcome`.
        "set" | "with" => {
            let is_its = instance_method(code, class, "perform").is_some()
                || derives_from(code, class, MAILER);
            return is_its.then(|| method_giving(code, receiver.clone()));
        }
        _ if enqueues => instance_method(code, class, "perform")?,
        _ => instance_method(code, class, name).filter(|_| derives_from(code, class, MAILER))?,
    };
    Some(Meaning { symbol: Some(method), gives: Some(code.outside_type("RailsDelivery", [])) })
}

/// Each action of a mailer renders the templates of its name.
pub(super) fn link(code: &mut Code, out: &mut Output) {
    for class in code.symbols() {
        if code.symbol(class).kind != SymbolKind::Class || !derives_from(code, class, MAILER) {
            continue;
        }
        for action in code.children(class) {
            for template in views::templates_of(code, class, &code.symbol(action).name) {
                out.call(code.spot_of(action), template);
            }
        }
    }
}
