//! The code that answers a route.

use kg_model::SymbolRef;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Code, ExprRef, In};

use super::groups::Attributes;
use crate::php::spelling::{class_at, class_named, method};

const DEFAULT_NAMESPACE: &str = "App\\Http\\Controllers";

/// The controller with the name of its method, and the handler. A controller that has the method from
/// outside the project is itself the handler.
pub(super) fn resolve(
    code: &mut Code,
    action: ExprRef,
    attributes: &Attributes,
) -> (Option<(SymbolRef, String)>, Option<SymbolRef>) {
    let end @ In(file, _) = code.follow(action);
    if let Expr::Function(callable) = code.expr(end) {
        let facts = code.facts_of(file);
        let owner = facts[*callable].scope.map(|it| SymbolRef { file, symbol: facts[it].owner });
        return (None, owner.filter(|&it| code.symbol(it).callables.contains(callable)));
    }
    let Some((class, name)) = named(code, end, attributes) else { return (None, None) };
    let handler = method(code, class, &name).unwrap_or(class);
    (Some((class, name)), Some(handler))
}

/// `PostController::class`, or `'PostController'` within the group's namespace.
pub(super) fn controller(
    code: &mut Code,
    at: ExprRef,
    attributes: &Attributes,
) -> Option<SymbolRef> {
    match code.text(at) {
        Some(name) => controller_named(code, &name, attributes),
        None => class_at(code, at),
    }
}

fn named(code: &mut Code, action: ExprRef, attributes: &Attributes) -> Option<(SymbolRef, String)> {
    if let [class, name] = code.items(action)[..] {
        return controller(code, class, attributes).zip(code.text(name));
    }
    let text = code.partial_text(action);
    if let Some((class, name)) = text.split_once('@') {
        let class = match code.expr(action) {
            // `PostController::class . '@show'`.
            Expr::Template(parts) if code.text(action).is_none() => {
                class_at(code, In(action.0, *parts.first()?))
            }
            _ => controller_named(code, class, attributes),
        };
        return Some((class?, name.into()));
    }
    let invoked = controller(code, action, attributes).map(|it| (it, "__invoke".into()));
    invoked.or_else(|| controller(code, attributes.controller?, attributes).zip(code.text(action)))
}

/// The usual namespace comes last, since a provider may set it in a way that is not followed.
fn controller_named(code: &mut Code, name: &str, attributes: &Attributes) -> Option<SymbolRef> {
    let own = if name.starts_with('\\') { "" } else { &attributes.namespace };
    [format!("{own}\\{name}"), name.to_owned(), format!("{DEFAULT_NAMESPACE}\\{own}\\{name}")]
        .iter()
        .find_map(|it| class_named(code, it))
}
