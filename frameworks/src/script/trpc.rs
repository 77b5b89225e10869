//! tRPC: `trpc.post.list.useQuery()` calls the procedure `list` of the router under `post`.

use kg_model::facts::{Expr, Projection};
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, In, Output, Provisions, Spot, Type, lists,
};

use super::handlers::nearest;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "trpc",
    families: &["typescript"],
    packages: &["@trpc"],
    types: "type TrpcHook<T>\n  data = T",
    provide,
    link,
    result: Some(result),
    ..Framework::BLANK
};

/// Only a client of tRPC has these methods at the end of a procedure's path.
const HOOKS: &str = "useQuery useSuspenseQuery useInfiniteQuery useSuspenseInfiniteQuery useMutation \
    useSubscription usePrefetchQuery queryOptions infiniteQueryOptions mutationOptions \
    subscriptionOptions";
/// Other objects have these too, so they count only on a known client.
const METHODS: &str =
    "query mutate subscribe fetch fetchInfinite prefetch prefetchInfinite ensureData";
/// The functions that make a client, or a caller on the server.
const CLIENT_MAKERS: &str = "createTRPC* createCaller* createHydrationHelpers createServerSideHelpers \
    useTRPC* useUtils";
/// How long a procedure's path may be, and through how many names its client is followed.
const MAX_STEPS: usize = 12;

struct Procedure {
    /// The constant that holds it, or else the function that answers.
    symbol: SymbolRef,
    resolver: ExprRef,
}

/// Offers each router under its keys, and notes the routers that stand inside another.
fn provide(code: &mut Code, provisions: &mut Provisions) {
    for object in routers(code) {
        for property in code.properties(object) {
            provisions.add(("trpc key", property.name), object);
            let Some(value) = property.value else { continue };
            if let Some(inner) = entries_of(code, value) {
                provisions.add(("trpc nested", inner), inner);
            } else if resolver_of(code, value).is_some() {
                provisions.add(("trpc procedure", property.name), object);
            }
        }
    }
    // A router may also be a plain object of procedures.
    for (_, closure) in inline_resolvers(code) {
        let name = code.symbol(closure).name.trim_end_matches('>');
        provisions.add(("trpc procedure", name.split_once(' ').map_or(name, |it| it.1)), closure);
    }
}

fn link(code: &mut Code, out: &mut Output) {
    // No name leads to an inline resolver, so its router gets an edge to it.
    for (at, closure) in inline_resolvers(code) {
        out.reference(at, closure, ReferenceKind::Value);
    }
    for call in code.calls() {
        if let Some((path, procedure)) = called(code, &call) {
            out.call(code.spot(path), procedure.symbol);
        }
    }
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let (path, procedure) = called(code, call)?;
    let resolver = code.type_of(procedure.resolver);
    let returned = code.result_of(&resolver);
    let data = Some(code.project(&returned, Projection::Await)).filter(Type::is_known)?;
    // `select` makes other data out of what was fetched.
    let is_selected = call
        .nth(1)
        .is_some_and(|it| code.properties(it).iter().any(|property| property.name == "select"));
    match call.name {
        "useQuery" | "useMutation" if !is_selected => Some(code.outside_type("TrpcHook", [data])),
        name if path == call.callee || lists("query mutate fetch ensureData", name) => {
            Some(code.outside_type("Promise", [data]))
        }
        _ => None,
    }
}

/// The procedure that a call runs, with the expression that ends in its name.
fn called(code: &mut Code, call: &Call) -> Option<(ExprRef, Procedure)> {
    let receiver = call.receiver?;
    let is_procedure = |name: &str| !code.provided(("trpc procedure", name)).is_empty();
    let before = code.facts_of(receiver.0).spelled_name(receiver.1).unwrap_or_default();
    let is_hook = lists(HOOKS, call.name);
    let path = match (is_hook || lists(METHODS, call.name)) && is_procedure(before) {
        true => receiver,
        // On the server, `caller.post.list()` needs no method.
        false => is_procedure(call.name).then_some(call.callee)?,
    };
    let (mut client, mut names) = (path, Vec::new());
    while let Expr::Member { object, name, .. } = code.expr(client)
        && names.len() < MAX_STEPS
    {
        names.insert(0, name.as_str());
        client = In(client.0, *object);
        if let Some(procedure) = procedure_at(code, path, &names)
            && (is_hook || is_client(code, client))
        {
            return Some((path, procedure));
        }
    }
    None
}

/// Follows `names` from the outermost router that is nearest to `from`.
fn procedure_at(code: &mut Code, from: ExprRef, names: &[&str]) -> Option<Procedure> {
    let all = code.provided(("trpc key", *names.first()?)).iter().filter_map(|it| it.expr);
    let outermost = all.filter(|&it| code.provided(("trpc nested", it)).is_empty());
    let routers = nearest(code, from.0, outermost, |it| it.0);
    let (last, before) = names.split_last()?;
    routers.into_iter().find_map(|router| {
        let holder = before.iter().try_fold(router, |holder, name| {
            let value = code.property(holder, name)?;
            entries_of(code, value)
        })?;
        let value = code.property(holder, last)?;
        let resolver = resolver_of(code, value)?;
        let constant = std::iter::successors(Some(value), |&it| code.step(it));
        let steps = Vec::from_iter(constant.take(MAX_STEPS));
        let constant = steps.into_iter().find_map(|it| code.target(it));
        Some(Procedure { symbol: constant.or_else(|| code.function(resolver))?, resolver })
    })
}

fn is_client(code: &mut Code, mut at: ExprRef) -> bool {
    for _ in 0..MAX_STEPS {
        let call = code.call(at);
        let name = code.facts_of(at.0).spelled_name(call.map_or(at, |it| it.callee).1);
        if name.is_some_and(|it| it.starts_with("trpc") || lists(CLIENT_MAKERS, it)) {
            return true;
        }
        at = match (code.step(at), code.expr(at)) {
            (Some(next), _) => next,
            (None, Expr::Member { object, .. }) => In(at.0, *object),
            _ => return call.is_some_and(|it| it.name == "useContext" && it.nth(0).is_none()),
        };
    }
    false
}

/// The objects that this file makes routers of.
fn routers(code: &mut Code) -> Vec<ExprRef> {
    code.calls().filter_map(|it| given_to_router(code, &it)).collect()
}

/// The object literal behind a router.
fn entries_of(code: &mut Code, router: ExprRef) -> Option<ExprRef> {
    let made = code.follow(router);
    match code.call(made) {
        Some(call) => given_to_router(code, &call),
        None => matches!(code.expr(made), Expr::Object(_)).then_some(made),
    }
}

fn given_to_router(code: &mut Code, call: &Call) -> Option<ExprRef> {
    let given = call.nth(0).filter(|_| lists("router create*Router", call.name))?;
    Some(code.follow(given)).filter(|&it| matches!(code.expr(it), Expr::Object(_)))
}

fn resolver_of(code: &mut Code, procedure: ExprRef) -> Option<ExprRef> {
    let made = code.follow(procedure);
    code.call(made).filter(is_definition)?.nth(0)
}

fn is_definition(call: &Call) -> bool {
    matches!(call.name, "query" | "mutation" | "subscription") && call.receiver.is_some()
}

/// The closures of `list: procedure.query(() => …)`, which are symbols such as `<query list>`.
fn inline_resolvers(code: &Code) -> Vec<(Spot, SymbolRef)> {
    let inline = |call: Call| match *code.expr(call.nth(0)?) {
        Expr::Symbol(symbol) => Some((code.spot(call.at), SymbolRef { file: code.file(), symbol })),
        _ => None,
    };
    code.calls().filter(is_definition).filter_map(inline).collect()
}
