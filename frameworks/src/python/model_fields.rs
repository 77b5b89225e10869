//! Keywords and strings that name the fields of a data model.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Type};

/// `User(name="Ann")` writes `name`, if `User` derives from one of `bases`.
pub(super) fn link_constructor(code: &mut Code, out: &mut Output, call: &Call, bases: &str) {
    let may_be_class =
        call.name.starts_with(char::is_uppercase) || matches!(call.name, "cls" | "model");
    if may_be_class && call.keywords().next().is_some() {
        let class = code.type_of(call.callee);
        if class.is_class() && is_model(code, &class, bases) {
            link_keywords(code, out, call, &class, ReferenceKind::Write);
        }
    }
}

/// Whether it is a class of the project that derives from one of `bases`, or an instance of one.
pub(super) fn is_model(code: &mut Code, ty: &Type, bases: &str) -> bool {
    code.class_of(ty).is_some_and(|class| code.derives_from(class, bases))
}

pub(super) fn link_keywords(
    code: &mut Code,
    out: &mut Output,
    call: &Call,
    model: &Type,
    kind: ReferenceKind,
) {
    for (name, keyword) in call.keywords() {
        if let Some(field) = field(code, model, name) {
            out.reference(code.spot(keyword), field, kind);
        }
    }
}

/// Links the names in `"name"`, `{"name", "email"}` or `{"name": value}`.
pub(super) fn link_names(
    code: &mut Code,
    out: &mut Output,
    names: ExprRef,
    model: &Type,
    kind: ReferenceKind,
) {
    for mut item in code.items(names) {
        if let Expr::Tuple(pair) = code.expr(item)
            && let Some(&key) = pair.first()
        {
            item = In(item.0, key);
        }
        if let Some(field) = code.text(item).and_then(|name| field(code, model, &name)) {
            let written = if item.0 == names.0 { item } else { names };
            out.reference(code.spot(written), field, kind);
        }
    }
}

fn field(code: &mut Code, model: &Type, name: &str) -> Option<SymbolRef> {
    let member = code.member(&model.instance(), name).0?;
    Some(member).filter(|&it| code.symbol(it).kind.is_data() || code.symbol(it).is_property)
}
