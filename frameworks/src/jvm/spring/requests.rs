//! Requests: test clients, HTTP clients, interfaces that stand for a service, and redirects.

use kg_model::facts::Expr;
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Address, Call, Code, ExprRef, In, Output, Request, Spot, lists};

use super::application::Application;
use super::routes::Mapping;
use super::urls;
use crate::jvm::{annotations, properties};
use crate::notation::method_named;

/// Classes whose static methods, such as `get("/a")`, make a request.
const STARTERS: &str = "MockMvcRequestBuilders RestDocumentationRequestBuilders RequestEntity \
    RestAssured RestAssuredMockMvc";
/// Classes whose instances have such methods.
const CLIENTS: &str = "RestTemplate TestRestTemplate RestOperations MockMvc RequestSpecification \
    MockMvcRequestSpecification";
/// The packages of the clients that are used as in `client.get().uri("/a")`.
const FLUENT_CLIENTS: &[&str] = &[
    "org.springframework.web.reactive.function.client",
    "org.springframework.web.client",
    "org.springframework.test.web",
];
/// How many calls may stand between `given()` and the request, and how many branches a result may have.
const MAX_PARTS: usize = 32;

pub(super) fn link(code: &mut Code, application: &Application, out: &mut Output) {
    for call in code.calls() {
        let at = |code: &Code| code.spot(call.at);
        if let Some((method, url)) = sent_by(code, &call) {
            let url = urls::text(code, url);
            let is_own = code.role() == Role::Test;
            out.request(request(application, method, &url, at(code), is_own));
        } else if lists("ModelAndView setViewName RedirectView sendRedirect", call.name)
            && let Some(given) = call.nth(0)
        {
            let mark = if call.name.contains("Redirect") { "redirect:" } else { "" };
            let view = [mark, &code.partial_text(given)].concat();
            link_redirect(application, &view, at(code), out);
        }
    }
}

/// The redirects that a controller returns, and the requests that a Feign client or an HTTP interface
/// stands for.
pub(super) fn link_declared(
    code: &mut Code,
    application: &Application,
    ty: SymbolRef,
    out: &mut Output,
) {
    if code.annotation(ty, "Controller").is_some() {
        for method in code.children(ty) {
            link_views(code, application, method, out);
        }
    }
    if !code.symbol(ty).kind.is_interface() {
        return;
    }
    let feign = code.annotation(ty, "FeignClient");
    let mut attribute = |name| {
        let given = feign?.call.keyword(name)?;
        Some(application.expand(&code.partial_text(given)))
    };
    let (host, prefix) = (attribute("url").unwrap_or(UNKNOWN.to_owned()), attribute("path"));
    let of_type = Mapping::of(code, application, ty);
    for method in properties::members(code, ty) {
        let is_client = feign.is_some()
            || code.parent(method) == Some(ty) && annotations::has(code, method, "*Exchange");
        let Some(mapping) = is_client.then(|| Mapping::of(code, application, method)).flatten()
        else {
            continue;
        };
        for (verb, path) in mapping.below(of_type.as_ref()) {
            let verb = if verb == ANY_METHOD && feign.is_some() { "GET" } else { verb };
            let url = match path.contains("://") {
                true => path,
                false => format!("{host}/{}{path}", prefix.as_deref().unwrap_or_default()),
            };
            out.request(request(application, Some(verb), &url, mapping.at, false));
        }
    }
}

/// A test asks its own application, and leaves out the context path. Other code asks some other server,
/// whose address its client may have been given earlier.
fn request(
    application: &Application,
    method: Option<&str>,
    url: &str,
    at: Spot,
    is_own: bool,
) -> Request {
    let mut url = urls::without_variables(&application.expand(url));
    let base = application.base_path();
    let is_relative = !url.contains("://") && !url.starts_with(UNKNOWN);
    if is_relative && !is_own {
        url = format!("{UNKNOWN}/{url}");
    } else if is_relative && !url.starts_with(&format!("{base}/")) {
        url = format!("{base}/{url}");
    }
    let is_local = is_own || url.contains("://localhost") || url.contains("://127.0.0.1");
    let not_to = (!is_local).then(|| application.router());
    let server = (is_own && is_relative).then(|| application.router());
    Request { server, not_to, ..Request::new(method, Address::Url(url), at) }
}

/// The method and the URL, if the call makes a request.
fn sent_by(code: &mut Code, call: &Call) -> Option<(Option<&'static str>, ExprRef)> {
    let first = call.nth(0)?;
    let (method, url) = match call.name {
        "uri" => return Some((started_by(code, call.receiver?)?, first)),
        "multipart" => match call.nth(1).zip(urls::http_method(code, first)) {
            Some((url, method)) => (Some(method), url),
            None => (Some("POST"), first),
        },
        "request" | "method" => {
            (call.nth(1).and_then(|_| urls::http_method(code, first)), call.nth(1)?)
        }
        // With two arguments, the first is a `RequestEntity`.
        "exchange" | "execute" => (urls::http_method(code, call.nth(2).and(call.nth(1))?), first),
        name if lists("*ForObject *ForEntity *ForLocation *ForHeaders *ForAllow", name) => {
            (method_named(name.split("For").next()?), first)
        }
        name => (Some(method_named(name).filter(|&it| it != ANY_METHOD)?), first),
    };
    (is_of_client(code, call) && code.target(call.callee).is_none()).then_some((method, url))
}

/// The method of `client.get()` or `client.method(GET)`.
fn started_by(code: &mut Code, start: ExprRef) -> Option<Option<&'static str>> {
    let start = code.call(start)?;
    let method = match start.nth(0) {
        Some(given) if start.name == "method" => urls::http_method(code, given),
        Some(_) => return None,
        None => Some(method_named(start.name)?),
    };
    // A test often inherits its client, and then imports nothing of it.
    let ty = code.type_of(start.receiver?);
    let is_client =
        code.outside_class_of(&ty).is_some_and(|it| lists("*Client MockMvcTester", &it))
            || FLUENT_CLIENTS.iter().any(|it| code.imports(it));
    is_client.then_some(method)
}

fn is_of_client(code: &mut Code, call: &Call) -> bool {
    let Some(receiver) = call.receiver else {
        return match code.import_path(call.callee) {
            Some(path) => path.rsplit('.').nth(1).is_some_and(|it| lists(STARTERS, it)),
            None => imports_all_of_starter(code),
        };
    };
    is_client(code, receiver) || follows_given(code, receiver)
}

/// Whether the value is RestAssured's `given().header(…).when()`. What follows the request, as in
/// `.get("/a").jsonPath()`, is a response.
fn follows_given(code: &Code, value: ExprRef) -> bool {
    let chain = std::iter::successors(code.call(value), |it| code.call(it.receiver?));
    let mut names =
        chain.take(MAX_PARTS).map(|it| it.name).take_while(|it| method_named(it).is_none());
    names.any(|it| matches!(it, "given" | "when")) && code.imports("io.restassured")
}

fn is_client(code: &mut Code, value: ExprRef) -> bool {
    let ty = code.type_of(value);
    code.outside_class_of(&ty)
        .is_some_and(|it| lists(if ty.is_class() { STARTERS } else { CLIENTS }, &it))
}

/// As in `import static MockMvcRequestBuilders.*`.
fn imports_all_of_starter(code: &Code) -> bool {
    let facts = code.facts();
    facts.globs.iter().any(|it| facts.spelled_name(it.source).is_some_and(|it| lists(STARTERS, it)))
}

fn link_views(code: &mut Code, application: &Application, method: SymbolRef, out: &mut Output) {
    let mut pending = code.results(method);
    for _ in 0..MAX_PARTS {
        let Some(result) = pending.pop() else { break };
        if let Expr::Either(branches) = code.expr(result) {
            pending.extend(branches.iter().map(|&it| In(result.0, it)));
        } else {
            let at = Spot { from: method, ..code.spot(result) };
            link_redirect(application, &code.partial_text(result), at, out);
        }
    }
}

fn link_redirect(application: &Application, view: &str, at: Spot, out: &mut Output) {
    let (method, url) = match view.split_once(':') {
        Some(("redirect", url)) => (Some("GET"), url),
        Some(("forward", url)) => (None, url),
        _ => return,
    };
    if url.starts_with('/') {
        out.request(request(application, method, url, at, true));
    }
}
