//! What stands behind a handler: a function or a router, and the middleware that is wrapped around it.

use kg_model::facts::{Callable, Expr};
use kg_model::{FileIx, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, lists};

use super::routers::{Router, assigned_to, routers};
use crate::go::packages::qualified;
use crate::go::text::Reader;
use crate::locals;

/// How many expressions are looked at for one handler.
const MAX_WORK: usize = 48;

#[derive(Default)]
pub(super) struct Handler {
    pub function: Option<SymbolRef>,
    pub routers: Vec<Router>,
    /// Outermost first.
    pub middleware: Vec<SymbolRef>,
    /// What `http.StripPrefix` takes off before the routers see the path.
    pub stripped: Option<String>,
}

impl Handler {
    pub fn at(code: &mut Code, at: ExprRef) -> Self {
        find(code, at, true, &mut 0).unwrap_or_default()
    }

    fn function(function: Option<SymbolRef>) -> Self {
        Self { function, ..Self::default() }
    }
}

/// The project's function that is the middleware, or that makes it.
pub(super) fn middleware(code: &mut Code, at: ExprRef) -> Vec<SymbolRef> {
    let items = if is_list(code, at) { code.items(at) } else { vec![at] };
    let function = |at| {
        locals::trail(code, at).into_iter().find_map(|it| {
            let spelled = code.call(it).map_or(it, |call| call.callee);
            own_function(code, spelled)
        })
    };
    items.into_iter().filter_map(function).collect()
}

/// Whether the type is called like `http.Handler` or `gin.HandlerFunc`.
pub(super) fn is_handler_type(code: &Code, ty: ExprRef) -> bool {
    code.facts_of(ty.0).spelled_name(ty.1).is_some_and(|it| lists("Handler HandlerFunc", it))
}

fn is_list(code: &mut Code, at: ExprRef) -> bool {
    let end = code.follow(at);
    matches!(code.expr(end), Expr::Collection { .. })
}

/// Unless `is_expected`, the value has to look like a handler: the `store.Save` in `create(store.Save)`
/// is none.
fn find(code: &mut Code, at: ExprRef, is_expected: bool, work: &mut usize) -> Option<Handler> {
    *work += 1;
    if *work > MAX_WORK || code.expr(at).literal().is_some() {
        return None;
    }
    if let Expr::Member { object, name, .. } = code.expr(at)
        && name == "ServeHTTP"
    {
        return find(code, In(at.0, *object), true, work);
    }
    let function = own_function(code, at);
    let shape = match *code.expr(at) {
        Expr::Function(callable) => Some((at.0, &code.facts_of(at.0)[callable])),
        _ => function.and_then(|it| Some((it.file, shape_of(code, it)?))),
    };
    if let Some((file, shape)) = shape {
        return (is_expected || takes_request(code, file, shape))
            .then(|| Handler::function(function));
    }
    let call = code.call(at);
    if let Some(wrapped) = call.and_then(|it| unwrapped(code, &it, is_expected, work)) {
        return Some(wrapped);
    }
    let routers = routers(code, at);
    if !routers.is_empty() {
        return Some(Handler { routers, ..Handler::default() });
    }
    let ty = code.type_of(at);
    let method = code.member(&ty, "ServeHTTP").0.filter(|_| !ty.is_class());
    let is_function_type =
        code.class_of(&ty).is_some_and(|it| code.symbol(it).kind == SymbolKind::Type);
    if let Some(method) = method.filter(|_| !is_function_type || call.is_none()) {
        let Some(mut inner) = held_by_struct(code, at, method, work) else {
            return Some(Handler::function(Some(method)));
        };
        inner.middleware.insert(0, method);
        return Some(inner);
    }
    if let Some(call) = call {
        return made_by(code, &call, is_expected, work);
    }
    let mut values = locals::assigned_above(code, at);
    values.extend(code.step(at).or_else(|| {
        let slot = code.target(at).filter(|&it| code.symbol(it).kind.is_data())?;
        let [only] = assigned_to(code, slot)[..] else { return None };
        Some(only)
    }));
    // After `if closed { h = notice }`, the handler is still the router that it was, as a rule.
    let mut latest = None;
    for value in values {
        match find(code, value, is_expected, work) {
            Some(found) if !found.routers.is_empty() => return Some(found),
            found => latest = latest.or(found),
        }
    }
    latest
}

/// What a `ServeHTTP` hands its requests on to: the `next` of `&logged{next: h}`, or the struct's own router.
fn held_by_struct(
    code: &mut Code,
    at: ExprRef,
    method: SymbolRef,
    work: &mut usize,
) -> Option<Handler> {
    let mut calls = code
        .calls_in(method.file)
        .filter(|it| it.name == "ServeHTTP" && code.spot(it.at).from == method);
    let (Some(only), None) = (calls.next(), calls.next()) else { return None };
    let (field, literal) = (only.receiver?, locals::trail(code, at).pop()?);
    let name = code.facts_of(field.0).spelled_name(field.1)?;
    let given = code.entry(literal, name).and_then(|it| find(code, it, false, work));
    given.or_else(|| {
        let routers = routers(code, field);
        (routers.len() == 1).then(|| Handler { routers, ..Handler::default() })
    })
}

/// The handler among the arguments of `auth(list)`, `chain(list, auth)` or `logging(log)(list)`.
fn unwrapped(code: &mut Code, call: &Call, is_expected: bool, work: &mut usize) -> Option<Handler> {
    let wrapper = code.target(call.callee);
    // A conversion, as in `appHandler(list)`, has the `ServeHTTP` of its type around the function.
    let class = wrapper.filter(|&it| code.symbol(it).kind.is_type());
    let is_conversion = class.is_some() || lists("HandlerFunc WrapF WrapH WrapHandler", call.name);
    let arguments = Vec::from_iter(call.positional());
    let mut found =
        arguments.iter().map(|&it| Some((it, find(code, it, is_expected && is_conversion, work)?)));
    let (inner, mut handler) = found.find_map(|it| it)?;
    let mut around = match class {
        Some(class) => Vec::from_iter(code.member_of(class, "ServeHTTP")),
        None => middleware(code, call.callee),
    };
    if qualified(code, call.callee) == Some(("net/http", "StripPrefix")) {
        let prefix = Reader::default().text(code, call.nth(0)?);
        handler.stripped = Some(prefix + &handler.stripped.unwrap_or_default());
    } else if lists("Then ThenFunc", call.name) && wrapper.is_none() {
        around = chained_middleware(code, call.receiver?);
    }
    for other in arguments.into_iter().filter(|&it| it != inner) {
        let functions = middleware(code, other).into_iter();
        around.extend(Vec::from_iter(functions.filter(|&it| gives_handler(code, it))));
    }
    handler.middleware.splice(..0, around);
    Some(handler)
}

/// What `alice.New(a, b).Append(c)` lists.
fn chained_middleware(code: &mut Code, chain: ExprRef) -> Vec<SymbolRef> {
    let (mut all, mut link) = (Vec::new(), Some(chain));
    for _ in 0..locals::MAX_STEPS {
        let Some(call) =
            link.and_then(|it| locals::trail(code, it).pop()).and_then(|it| code.call(it))
        else {
            break;
        };
        all.splice(..0, Vec::from_iter(call.positional().flat_map(|it| middleware(code, it))));
        link = call.receiver;
    }
    all
}

/// A function that makes a handler stands for it, unless it only hands on another.
fn made_by(code: &mut Code, call: &Call, is_expected: bool, work: &mut usize) -> Option<Handler> {
    let Some(maker) = own_function(code, call.callee) else {
        let is_standard = qualified(code, call.callee)
            .is_some_and(|it| it.0 == "net/http" && lists("FileServer*", it.1));
        return is_standard.then(Handler::default);
    };
    if !is_expected && !gives_handler(code, maker) {
        return None;
    }
    let mut types = shape_of(code, maker)?.parameters.iter().filter_map(|it| it.ty);
    if types.any(|ty| is_handler_type(code, In(maker.file, ty))) {
        // It is middleware around a handler that is not known.
        return Some(Handler { middleware: vec![maker], ..Handler::default() });
    }
    let mut made = match code.results(maker)[..] {
        [only] => find(code, only, true, work).unwrap_or_default(),
        _ => Handler::default(),
    };
    made.function = made.function.or(Some(maker).filter(|_| made.routers.is_empty()));
    Some(made)
}

/// The function that `at` names, or the inline handler that it is.
fn own_function(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    match code.expr(at) {
        Expr::Function(_) => locals::symbol_of_closure(code, at),
        Expr::Name { .. } | Expr::Member { .. } | Expr::Apply { .. } => {
            code.target(at).filter(|&it| code.symbol(it).kind.is_function())
        }
        _ => None,
    }
}

fn shape_of<'w>(code: &Code<'_, 'w>, function: SymbolRef) -> Option<&'w Callable> {
    Some(&code.facts_of(function.file)[*code.symbol(function).callables.last()?])
}

fn takes_request(code: &Code, file: FileIx, shape: &Callable) -> bool {
    let types = shape.parameters.iter().filter_map(|it| qualified(code, In(file, it.ty?)));
    types.into_iter().any(|(path, name)| {
        super::PACKAGES.contains(&path) && lists("Request ResponseWriter Context", name)
    })
}

fn gives_handler(code: &Code, function: SymbolRef) -> bool {
    let returns = shape_of(code, function).and_then(|it| it.returns);
    returns.is_some_and(|ty| is_handler_type(code, In(function.file, ty)))
}
