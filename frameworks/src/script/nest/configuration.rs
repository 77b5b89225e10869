//! The defaults of settings that are read through `ConfigService`.

use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Code, ExprRef, Provisions};

use crate::script::arrays::texts;
use crate::script::handlers::nearest;

/// Notes the object of `registerAs("app", () => ({ prefix: "api" }))`.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "registerAs") {
        if let Some(name) = call.nth(0).and_then(|it| code.text(it))
            && let Some(factory) = call.nth(1).and_then(|it| code.callable(it))
            && let [settings] = code.results_of(factory)[..]
        {
            provisions.add(("nest configuration", name), settings);
        }
    }
}

/// The text of a string, which may be a setting with a default: `config.get("app.prefix")`.
pub(super) fn configured_text(code: &mut Code, at: ExprRef) -> String {
    let value = default_of(code, at).unwrap_or(at);
    <[String; 1]>::try_from(texts(code, value)).map_or(UNKNOWN.to_owned(), |[only]| only)
}

fn default_of(code: &mut Code, at: ExprRef) -> Option<ExprRef> {
    let origin = code.follow(at);
    let call = code.call(origin).filter(|it| matches!(it.name, "get" | "getOrThrow"))?;
    let key = code.text(call.nth(0)?)?;
    let mut parts = key.split('.');
    let all = code.provided(("nest configuration", parts.next()?)).iter().filter_map(|it| it.expr);
    match nearest(code, at.0, all, |it| it.0).first() {
        Some(&settings) => parts.try_fold(settings, |object, key| code.property(object, key)),
        None => call.nth(1),
    }
}
