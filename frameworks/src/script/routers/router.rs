//! Tells whether a value is a router, and which one.

use kg_model::facts::{Expr, Usage};
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Identity, In, lists};

use super::{is_path, paths_of};
use crate::notation::method_named;
use crate::script::handlers::is_from;

/// How many names and chained calls may stand between a router and its use.
const MAX_STEPS: usize = 256;
/// Through how many functions a router may be passed on.
const MAX_PASSES: usize = 4;
/// Besides those of HTTP, the methods that return their own router.
const CHAINED: &str = "use route on openapi basePath onError notFound register addHook decorate* \
    withTypeProvider set disable enable";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Express,
    Fastify,
    Hono,
}

#[derive(Clone, Debug)]
pub(in crate::script) struct Router {
    pub identity: Identity,
    pub(super) kind: Kind,
    /// What Hono's `basePath` puts before each path.
    pub(super) base: String,
    /// The paths of the nearest link of a chain such as `router.route("/a").get(…)`.
    pub(super) chained_paths: Option<Vec<String>>,
    /// Whether it is an application, which is served unless something mounts it.
    pub(super) is_application: bool,
}

impl Router {
    pub fn at(code: &mut Code, at: ExprRef) -> Option<Self> {
        Self::find(code, at, MAX_PASSES)
    }

    pub(super) fn of_kind(code: &mut Code, at: ExprRef, kind: Kind) -> Option<Self> {
        Self::at(code, at).filter(|it| it.kind == kind)
    }

    /// The route for `/` of a router that is mounted at `/users` is `/users`.
    pub(super) fn path_to(&self, path: &str) -> String {
        format!("{}/{path}", self.base).trim_end_matches('/').to_owned()
    }

    fn find(code: &mut Code, mut at: ExprRef, passes: usize) -> Option<Self> {
        let (mut chain, mut own) = (Vec::new(), None);
        for _ in 0..MAX_STEPS {
            let call = code.call(at);
            if let Some((kind, is_application)) = call.and_then(|it| made_by(code, &it)) {
                let identity = own.unwrap_or(Identity::Made(at));
                return Some(Self::new(code, identity, kind, is_application, &chain));
            }
            if let Some(call) = call
                && let Some(receiver) = call.receiver
                && (method_named(call.name).is_some() || lists(CHAINED, call.name))
                && code.target(call.callee).is_none()
            {
                chain.push(call);
                at = receiver;
                continue;
            }
            // Each call of `const createRouter = () => new Hono()` makes another router.
            if own.is_none()
                && call.and_then(|it| code.target(it.callee)).is_some_and(|it| is_blank(code, it))
            {
                own = Some(Identity::Made(at));
            }
            match code.step(at).or_else(|| last_choice(code, at)) {
                Some(next) => at = next,
                None => break,
            }
        }
        let identity = own.unwrap_or_else(|| code.identity(at));
        let kind = declared_kind(code, at).or_else(|| given_kind(code, at, &identity, passes))?;
        Some(Self::new(code, identity, kind, false, &chain))
    }

    /// `chain` has the last call first.
    fn new(
        code: &mut Code,
        identity: Identity,
        kind: Kind,
        is_application: bool,
        chain: &[Call],
    ) -> Self {
        let mut router =
            Self { identity, kind, base: String::new(), chained_paths: None, is_application };
        for call in chain.iter().rev() {
            let Some(first) = call.nth(0) else { continue };
            let names_path = match kind {
                Kind::Express => call.name == "route",
                Kind::Hono => method_named(call.name).is_some() && is_path(code, first),
                Kind::Fastify => false,
            };
            if names_path {
                router.chained_paths = Some(paths_of(code, first));
            } else if call.name == "basePath" {
                router.base = router.path_to(&paths_of(code, first).concat());
            }
        }
        router
    }
}

/// The kind of router that a call makes, and whether that is an application.
fn made_by(code: &mut Code, call: &Call) -> Option<(Kind, bool)> {
    let is = |package| is_from(code, call.callee, package);
    let is_whole = |package: &str| {
        let path = code.import_path(call.callee).unwrap_or_default();
        matches!(path.strip_prefix(package), Some("" | ".default" | ".fastify"))
    };
    if is("express") {
        let is_router = code.import_path(call.callee)?.ends_with(".Router");
        return (is_router || is_whole("express")).then_some((Kind::Express, !is_router));
    }
    if is("express-promise-router") {
        return Some((Kind::Express, false));
    }
    if is("fastify") {
        return is_whole("fastify").then_some((Kind::Fastify, true));
    }
    let is_new = matches!(code.expr(call.at), Expr::New { .. });
    let is_hono = is_new && call.name.ends_with("Hono") && code.target(call.callee).is_none();
    (is_hono || call.name == "createApp" && is_hono_factory(code, call))
        .then_some((Kind::Hono, true))
}

fn is_hono_factory(code: &mut Code, call: &Call) -> bool {
    let maker = call.receiver.map(|it| code.follow(it)).and_then(|it| code.call(it));
    maker.is_some_and(|it| is_from(code, it.callee, "hono/factory"))
}

/// Whether a function adds nothing to the router that it returns.
fn is_blank(code: &Code, function: SymbolRef) -> bool {
    let (facts, symbol) = (code.facts_of(function.file), code.symbol(function));
    let lines = symbol.start_line..=symbol.end_line;
    let calls = facts.references.iter().filter(|it| it.usage == Usage::Call);
    let inside = calls.filter(|it| lines.contains(&it.position.line));
    inside.filter_map(|it| code.call(In(function.file, it.expr))).all(|call| {
        let is_given_name = call.positional().any(|it| matches!(code.expr(it), Expr::Name { .. }));
        let adds = method_named(call.name).is_some()
            || lists(CHAINED, call.name) && call.name != "basePath";
        !(adds || is_given_name)
    })
}

/// The default in `given || express()`, or the last of the values that a field is given.
fn last_choice(code: &Code, at: ExprRef) -> Option<ExprRef> {
    match code.expr(at) {
        Expr::Either(values) => values.last().map(|&it| In(at.0, it)),
        _ => None,
    }
}

/// The kind that a parameter or a field is declared with.
fn declared_kind(code: &mut Code, at: ExprRef) -> Option<Kind> {
    let ty = code.type_of(at);
    let uses = |code: &Code, package| {
        let mut imported = code.facts_of(at.0).imports.iter().map(|it| In(at.0, it.source));
        imported.any(|it| is_from(code, it, package))
    };
    let names =
        Vec::from_iter(code.ancestry(&ty).iter().filter_map(|it| code.outside_class_of(it)));
    let declared = names.iter().filter(|_| !ty.is_class()).find_map(|name| match name.as_str() {
        "FastifyInstance" => Some(Kind::Fastify),
        "Hono" | "OpenAPIHono" => Some(Kind::Hono),
        "Express" | "Application" | "Router" | "IRouter" if uses(code, "express") => {
            Some(Kind::Express)
        }
        _ => None,
    });
    let is_fastify = code.facts_of(at.0).spelled_name(at.1) == Some("fastify")
        && code.target(at).is_none_or(|it| code.symbol(it).kind == SymbolKind::Field);
    declared.or(is_fastify.then_some(Kind::Fastify))
}

/// The kind of router that a parameter is given.
fn given_kind(code: &mut Code, at: ExprRef, identity: &Identity, passes: usize) -> Option<Kind> {
    if !matches!((identity, code.expr(at)), (Identity::Local(_), Expr::Name { .. })) {
        return None;
    }
    if !code.provided(("fastify plugin", identity)).is_empty() {
        return Some(Kind::Fastify);
    }
    let passes = passes.checked_sub(1)?;
    [Kind::Express, Kind::Fastify, Kind::Hono].into_iter().find(|&kind| {
        let given = code.provided(("router parameter", kind, identity)).iter();
        let mut given = given.filter_map(|it| it.expr).take(MAX_PASSES);
        given.any(|it| Router::find(code, it, passes).is_some_and(|it| it.kind == kind))
    })
}
