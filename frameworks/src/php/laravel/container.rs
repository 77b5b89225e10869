//! What the container makes, and what a facade stands for.

use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, ExprRef, Meaning, Output, Provisions, Type, lists};

use crate::php::spelling::{class_at, is_function, is_on, key_of, method};

/// Provides what `bind('cart', Cart::class)` or `singleton('cart', fn () => new Cart)` gives a name.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| lists("bind* singleton* scoped* instance alias", it.name))
    {
        let Some((mut key, mut value)) = call.nth(0).zip(call.nth(1)) else { continue };
        if call.name == "alias" {
            (key, value) = (value, key);
        }
        if let Some(name) = code.text(key).filter(|_| is_on_container(code, &call)) {
            provisions.add(("binding", name), value);
        }
    }
}

/// `app(Cart::class)` runs the constructor.
pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let class = made_by(code, &call).and_then(|it| code.class_of(&it));
        if let Some(constructor) = class.and_then(|it| method(code, it, "__construct")) {
            out.call(code.spot(call.at), constructor);
        }
    }
}

pub(super) fn result(code: &mut Code, call: &Call) -> Option<Type> {
    made_by(code, call)
}

/// A static call on a facade is a call on the object behind it.
pub(super) fn facade_member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let facade = code.class_of(receiver).filter(|_| receiver.is_class())?;
    code.derives_from(facade, "Facade").then_some(())?;
    let keys = method(code, facade, "getFacadeAccessor").map(|it| code.results(it));
    let mut objects =
        Vec::from_iter(keys.into_iter().flatten().filter_map(|it| instance_for(code, it)));
    let tags = Vec::from_iter(code.annotations_of(facade).map(|it| it.call.at));
    for &tag in &tags {
        if matches!(key_of(code, tag), Some("@mixin" | "@see")) {
            objects.push(code.type_of(tag));
        }
    }
    let found =
        objects.iter().find_map(|it| code.class_of(it).and_then(|it| method(code, it, name)));
    found.map(Meaning::symbol).or_else(|| {
        let documented = tags.into_iter().find(|&it| key_of(code, it) == Some(name))?;
        Some(Meaning::value(code.type_of(documented)))
    })
}

/// What the container gives for `Cart::class` or `'cart'`.
pub(super) fn instance_for(code: &mut Code, key: ExprRef) -> Option<Type> {
    class_at(code, key).map(Type::instance_of).or_else(|| {
        let name = code.text(key)?;
        let bound = code.provided(("binding", name)).last()?.expr?;
        let mut ty = code.type_of(bound);
        if matches!(code.expr(bound), Expr::Function(_)) {
            ty = code.result_of(&ty);
        }
        code.class_of(&ty).map(Type::instance_of)
    })
}

fn made_by(code: &mut Code, call: &Call) -> Option<Type> {
    let asks = match call.name {
        "app" | "resolve" => is_function(code, call),
        "make" | "makeWith" | "get" => is_on_container(code, call),
        _ => false,
    };
    instance_for(code, call.nth(0).filter(|_| asks)?)
}

/// `app()`, `$app`, `$this->app` or the facade `App`.
fn is_on_container(code: &mut Code, call: &Call) -> bool {
    let Some(receiver) = call.receiver else { return false };
    let spelled = code.facts_of(receiver.0).spelled_name(receiver.1);
    let name = code.call(receiver).map(|it| it.name).or(spelled).unwrap_or_default();
    lists("app $app container $container laravel", name) || is_on(code, call, "App")
}
