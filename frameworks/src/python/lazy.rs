//! Values that a function makes later, such as the object behind `LocalProxy(get_cart)`.

use kg_resolvers::framework::{Call, Code, ExprRef, Type};

/// What the proxy stands for, if `call` makes one of the outside class `class`.
pub(super) fn proxied(code: &mut Code, call: &Call, class: &str) -> Option<Type> {
    // A second argument names an attribute of the first.
    let is_proxy =
        call.name == class && call.nth(1).is_none() && code.target(call.callee).is_none();
    made_by(code, call.nth(0).filter(|_| is_proxy)?)
}

/// What a function or a class gives when it is called.
pub(super) fn made_by(code: &mut Code, maker: ExprRef) -> Option<Type> {
    let maker = code.type_of(maker);
    let made = if maker.is_class() { maker.instance() } else { code.result_of(&maker) };
    made.alternatives().iter().any(|it| code.class_of(it).is_some()).then_some(made)
}
