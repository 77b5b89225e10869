//! The prefixes that `configurer.addPathPrefix("/api", predicate)` gives to some controllers.

use kg_model::SymbolRef;
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Code, ExprRef, Provided, Provisions};

use super::application::Application;
use crate::jvm::annotations;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "addPathPrefix") {
        provisions.add("path prefix", Provided::from(call.at));
    }
}

/// The first prefix whose predicate takes the controller. It is unknown if a predicate cannot be read.
pub(super) fn of(code: &mut Code, application: &Application, controller: SymbolRef) -> String {
    for added in code.provided("path prefix") {
        let call = added.expr.and_then(|it| code.call(it));
        let Some((prefix, predicate)) = call.and_then(|it| it.nth(0).zip(it.nth(1))) else {
            continue;
        };
        if !application.has(code, added.symbol) {
            continue;
        }
        match takes(code, predicate, controller) {
            Some(true) => return application.expand(&code.partial_text(prefix)),
            Some(false) => {}
            None => return UNKNOWN.to_owned(),
        }
    }
    String::new()
}

fn takes(code: &mut Code, predicate: ExprRef, controller: SymbolRef) -> Option<bool> {
    let predicate = code.follow(predicate);
    let call = code.call(predicate)?;
    let package = code.facts_of(controller.file).package.as_deref().unwrap_or_default();
    let mut is_taken = call.name == "forAnyHandlerType";
    for given in call.positional() {
        is_taken |= match call.name {
            "forBasePackage" => {
                format!("{package}.").starts_with(&format!("{}.", code.text(given)?))
            }
            "forAnnotation" => {
                let ty = annotations::class_literal(code, given)?;
                match code.class_of(&ty) {
                    Some(own) => code.annotation(controller, &code.symbol(own).name).is_some(),
                    None => {
                        let name = code.outside_class_of(&ty)?;
                        // `@RestController` is a `@Controller` too.
                        annotations::has(code, controller, &format!("{name} Rest{name}"))
                    }
                }
            }
            _ => return None,
        };
    }
    (is_taken || call.nth(0).is_some()).then_some(is_taken)
}
