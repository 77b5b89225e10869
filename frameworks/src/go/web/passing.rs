//! Routers that are passed to the project's functions: to have routes added, or to be wrapped.

use kg_model::facts::Expr;
use kg_model::{Flag, Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Guard, Identity, In, Output, Provisions};

use super::handlers::{Handler, is_handler_type};
use super::routers::{Router, router_type, routers};
use super::routes::{Site, is_borrowed_by_test, serve};
use crate::locals;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for function in code.symbols() {
        let symbol = code.symbol(function);
        let Some(shape) = symbol.callables.last().map(|&it| &code.facts()[it]) else { continue };
        let mut types = shape.parameters.iter().filter_map(|it| Some(In(function.file, it.ty?)));
        if types.clone().any(|ty| router_type(code, ty).is_some()) {
            provisions.add(("go takes router", &symbol.name), function);
        } else if types.any(|ty| is_handler_type(code, ty))
            && shape.returns.is_some_and(|ty| is_handler_type(code, In(function.file, ty)))
        {
            provisions.add(("go wraps", &symbol.name), function);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let mut wrapping = Vec::new();
    for call in code.calls().filter(|it| it.nth(0).is_some()) {
        for function in receivers(code, &call) {
            pass(code, &call, function, out);
        }
        let is_then = call.name == "Then";
        if code.role() != Role::Test
            && (is_then || !code.provided(("go wraps", call.name)).is_empty())
        {
            wrapping.push(call);
        }
    }
    // In `h = a(h); h = b(h)`, the last call has the whole list, outermost first.
    let mut wrapped = Vec::from_iter(wrapping.iter().map(|it| Handler::at(code, it.at)));
    wrapped.sort_by_key(|it| std::cmp::Reverse(it.middleware.len()));
    for Handler { routers, middleware, .. } in wrapped {
        for Router { identity, .. } in routers {
            for &middleware in &middleware {
                out.guard(Guard {
                    router: identity.clone(),
                    middleware,
                    prefix: String::new(),
                    after: None,
                });
            }
        }
    }
}

/// Whether this file hands a router to a function that is no test, and so mounts its routes in its own way.
pub(super) fn mounts_in_test(code: &mut Code) -> bool {
    code.calls()
        .any(|call| receivers(code, &call).iter().any(|it| code.role_of(it.file) != Role::Test))
}

/// The functions with a router among their parameters that the call may run.
fn receivers(code: &mut Code, call: &Call) -> Vec<SymbolRef> {
    let namesakes = code.provided(("go takes router", call.name)).iter().map(|it| it.symbol);
    if namesakes.len() == 0 {
        return Vec::new();
    }
    let Some(target) = code.target(call.callee) else { return Vec::new() };
    if !code.symbol(target).flags.has(Flag::Abstract) {
        return namesakes.filter(|&it| it == target).collect();
    }
    // `for _, c := range controllers { c.Register(r) }` reaches the types that have all its methods.
    let wanted = code.parent(target).map(|it| code.children(it)).unwrap_or_default();
    let implements = |&method: &SymbolRef| {
        let facts = code.facts_of(method.file);
        let owner =
            facts.extensions.iter().rev().find(|it| it.position <= code.symbol(method).position);
        let Some(owner) = owner.filter(|_| code.symbol(method).kind == SymbolKind::Method) else {
            return false;
        };
        let ty = code.spelled_type(In(method.file, owner.target));
        wanted.iter().all(|&it| code.member(&ty, &code.symbol(it).name).0.is_some())
    };
    namesakes.filter(implements).collect()
}

/// The routes of the parameter belong to the argument.
fn pass(code: &mut Code, call: &Call, function: SymbolRef, out: &mut Output) {
    let Some(&callable) = code.symbol(function).callables.last() else { return };
    let parameters = &code.facts_of(function.file)[callable].parameters;
    for (place, (argument, parameter)) in call.positional().zip(parameters).enumerate() {
        let is_router =
            parameter.ty.is_some_and(|ty| router_type(code, In(function.file, ty)).is_some());
        let binding =
            is_router.then(|| locals::parameter(code, In(function.file, callable), place));
        let Some(binding) =
            binding.flatten().filter(|&it| !is_borrowed_by_test(code, &Identity::Local(it)))
        else {
            continue;
        };
        for router in routers(code, argument) {
            serve(&router, out);
            let site = Site { call: *call, router, at: code.spot(call.at) };
            out.mount(site.mount(Identity::Local(binding), "", Vec::new()));
            // What `setUp(r)` adds with `r.Use(…)` also guards the routes that its caller adds afterwards.
            for inner in code.calls_in(function.file).filter(|it| it.name == "Use") {
                let receiver =
                    inner.receiver.filter(|&it| matches!(code.expr(it), Expr::Name { .. }));
                if receiver.and_then(|it| code.binding(it)) == Some(binding) {
                    site.guard(code, &inner, out);
                }
            }
        }
    }
}
