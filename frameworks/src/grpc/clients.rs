//! The calls of a stub.

use kg_model::EdgeKind;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Code, ExprRef, In, Output, lists};

use super::is_generated;
use super::services::{Service, has_rpc, rpc_named};
use crate::locals::{self, MAX_STEPS};

/// What the generators add to a service's name for its stub, or for the class that makes stubs.
const STUB_ENDINGS: &[&str] = &[
    "Client",
    "PromiseClient",
    "ClientImpl",
    "Stub",
    "BlockingStub",
    "BlockingV2Stub",
    "FutureStub",
    "CoroutineStub",
    "Grpc",
];
/// The methods that give the same stub, or take it out of a `Result` or a lock.
const KEEPING: &str = "with* With* clone unwrap expect map_err context lock *_compressed max_*";

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let Some(receiver) = call.receiver else { continue };
        // C# has `GetCartAsync` beside `GetCart`.
        let mut names = [Some(call.name), call.name.strip_suffix("Async")].into_iter().flatten();
        let Some(name) = names.find(|it| has_rpc(code, it)) else { continue };
        if code.target(call.callee).is_some_and(|it| !is_generated(code, it.file)) {
            continue;
        }
        let Some(service) = service_of(code, receiver) else { continue };
        let rpcs = service.copies.iter().filter_map(|&it| rpc_named(code, it, name));
        for rpc in rpcs.take(if service.is_sure { 1 } else { usize::MAX }) {
            out.edge(code.spot(call.at), rpc, EdgeKind::Calls, service.is_sure);
        }
    }
}

/// Goes by the stub's type, or else by the call that made it.
fn service_of(code: &mut Code, mut at: ExprRef) -> Option<Service> {
    for _ in 0..MAX_STEPS {
        if let Some(service) = by_type(code, at) {
            return Some(service);
        }
        let Some(call) = code.call(at) else {
            at = match code.expr(at) {
                Expr::Either(choices) => In(at.0, *choices.last()?),
                _ => locals::step(code, at)?,
            };
            continue;
        };
        if code.target(call.callee).is_some_and(|it| !is_generated(code, it.file)) {
            at = code.step(at)?;
            continue;
        }
        let facts = code.facts_of(at.0);
        // `pb.NewCartsClient(…)`, `CartsStub(…)`, `CartsGrpc.newStub(…)` or `CartsClient::connect(…)`.
        let maker = call
            .receiver
            .filter(|&it| code.target(it).is_none_or(|it| is_generated(code, it.file)));
        let maker = maker
            .and_then(|it| facts.spelled_name(it.1))
            .filter(|it| it.starts_with(char::is_uppercase));
        let names = [Some(call.name), call.name.strip_prefix("New"), maker].into_iter().flatten();
        let found = names.into_iter().find_map(|it| Service::in_name(code, it, STUB_ENDINGS));
        // JavaScript's `new shop.Carts(address, credentials)` has the bare name.
        let is_loaded = matches!(code.expr(at), Expr::New { .. }) && call.nth(1).is_some();
        if let Some(service) =
            found.or_else(|| Service::named(code, call.name).filter(|_| is_loaded))
        {
            return Some(service);
        }
        at = call.receiver.filter(|_| lists(KEEPING, call.name))?;
    }
    None
}

fn by_type(code: &mut Code, at: ExprRef) -> Option<Service> {
    let ty = code.type_of(at);
    let name = match code.class_of(&ty) {
        Some(class) => is_generated(code, class.file).then(|| code.symbol(class).name.clone())?,
        None => declared_name(code, at).map(Into::into).or_else(|| code.outside_class_of(&ty))?,
    };
    Service::in_name(code, &name, STUB_ENDINGS)
}

/// The last name of the type that a field or a local is declared with. Without the generated code, that
/// name means nothing to the linker.
fn declared_name<'w>(code: &mut Code<'_, 'w>, at: ExprRef) -> Option<&'w str> {
    let ty = locals::type_as_written(code, at)?;
    code.facts_of(ty.0).spelled_name(ty.1)
}
