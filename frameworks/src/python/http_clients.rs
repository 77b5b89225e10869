//! Requests by `requests`, `httpx`, `aiohttp` and `urllib`, and by the test clients of frameworks.

use kg_model::Role;
use kg_model::facts::Expr;
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Identity, Output, Request, Spot, lists,
};

use super::origins::{Origin, class_among, origins};
use super::routers::is_given;
use super::urls;
use crate::notation::method_named;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "python-http",
    families: &["python"],
    packages: &["requests", "httpx", "aiohttp", "urllib.request"],
    link,
    ..Framework::BLANK
};

const LIBRARIES: &str = "requests httpx aiohttp";
/// The functions that give the URL of a named route.
pub(super) const URL_BUILDERS: &str = "url_for url_path_for";

pub(super) struct Client {
    /// What its URLs are appended to.
    pub base: String,
    /// The application that a test client was made for.
    pub server: Option<Identity>,
}

/// Records the call if it is `client.get(url)` or the like, and `client_of` knows the client.
pub(super) fn link_request(
    code: &mut Code,
    out: &mut Output,
    call: &Call,
    client_of: fn(&mut Code, Origin) -> Option<Client>,
) -> Option<()> {
    let (method, url) = method_and_url(code, call)?;
    let end = code.follow(url);
    let builder = code.call(end).filter(|it| lists(URL_BUILDERS, it.name));
    // This leaves at once for `options.get("key")`.
    let path = Some(urls::text(code, url)).filter(|it| it.contains('/') || builder.is_some())?;
    let receiver = call.receiver.unwrap_or(call.callee);
    let client = origins(code, receiver).into_iter().find_map(|it| client_of(code, it))?;
    let mut at = code.spot(call.at);
    let address = match builder {
        Some(builder) => {
            let name = builder.nth(0)?;
            at = Some(last_word(code, name)).filter(|it| it.from == at.from).unwrap_or(at);
            Address::Name(code.text(name)?.into())
        }
        None if path.contains("://") || client.base.is_empty() => address(code, path),
        None => {
            let (base, path) = (client.base.trim_end_matches('/'), path.trim_start_matches('/'));
            address(code, format!("{base}/{path}"))
        }
    };
    out.request(Request { server: client.server, ..Request::new(method.as_deref(), address, at) });
    Some(())
}

/// Where the function's name stands in a route's name, such as `"users.show"`.
pub(super) fn last_word(code: &Code, name: ExprRef) -> Spot {
    match code.expr(name) {
        Expr::Text { text, .. } => code.spot(name).shifted(text.rfind('.').map_or(0, |it| it + 1)),
        _ => code.spot(name),
    }
}

impl Client {
    /// A client that hands its requests straight to `application`, whatever host it names.
    pub fn for_tests(code: &mut Code, application: Option<ExprRef>, base: Option<ExprRef>) -> Self {
        let base = base.map_or_else(String::new, |it| urls::text(code, it));
        let server = match application.map(|it| origins(code, it)).as_deref() {
            Some([first, others @ ..]) if others.iter().all(|it| it.at == first.at) => {
                Some(code.identity(first.at))
            }
            _ => None,
        };
        Self { base: urls::split_host(&base).1.to_owned(), server }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        match call.name {
            "urlopen" | "Request" => link_urllib(code, out, &call),
            _ => link_request(code, out, &call, client_of),
        };
    }
}

fn link_urllib(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    code.import_path(call.callee).filter(|it| it.starts_with("urllib.request."))?;
    let url = Some(urls::text(code, call.argument(0, "url")?)).filter(|it| it.contains('/'))?;
    let method =
        match (call.keyword("method"), call.argument(1, "data").filter(|&it| is_given(code, it))) {
            (Some(method), _) => code.text(method),
            (None, data) => Some(if data.is_some() { "POST" } else { "GET" }.to_owned()),
        };
    out.request(Request::new(method.as_deref(), address(code, url), code.spot(call.at)));
    Some(())
}

fn client_of(code: &mut Code, Origin { at, .. }: Origin) -> Option<Client> {
    let made = code.call(at);
    let path = match code.expr(at) {
        Expr::Module(name) => Some(name.to_string()),
        _ => code.import_path(made.map_or(at, |it| it.callee)),
    };
    let is_imported = path.is_some_and(|it| lists(LIBRARIES, it.split('.').next().unwrap_or("")));
    let Some(made) = made else {
        // A parameter may have only its type, and `Session` and `Client` are too common to go by.
        let is_typed = !is_imported && class_among(code, at, "AsyncClient ClientSession").is_some();
        let base = if is_typed { UNKNOWN } else { "" }.to_owned();
        return (is_imported || is_typed).then_some(Client { base, server: None });
    };
    if !is_imported || !lists("Session session Client AsyncClient ClientSession", made.name) {
        return None;
    }
    let transport = made.keyword("transport").map(|it| code.follow(it));
    let transport = transport.and_then(|it| code.call(it));
    let served = transport.filter(|it| lists("ASGITransport WSGITransport", it.name));
    let application = made.keyword("app").or_else(|| served?.argument(0, "app"));
    let base = made.argument(0, "base_url");
    Some(match application {
        Some(_) => Client::for_tests(code, application, base),
        None => {
            Client { base: base.map_or_else(String::new, |it| urls::text(code, it)), server: None }
        }
    })
}

fn method_and_url(code: &mut Code, call: &Call) -> Option<(Option<String>, ExprRef)> {
    let url = |place| call.argument(place, "url").or(call.keyword("path"));
    match call.name {
        "request" | "stream" => Some((code.text(call.argument(0, "method")?), url(1)?)),
        "websocket_connect" | "ws_connect" => Some((Some("GET".to_owned()), url(0)?)),
        // Flask's client has `open("/users", method="PUT")`.
        "open" if call.receiver.is_some() => {
            let method = call.keyword("method").map_or(Some("GET".to_owned()), |it| code.text(it));
            Some((method, url(0)?))
        }
        "any" | "all" => None,
        name => Some((Some(method_named(name)?.to_owned()), url(0)?)),
    }
}

/// Outside tests, `f"{self.base}/users"` is as likely another party's URL as the project's.
fn address(code: &Code, url: String) -> Address {
    let host = urls::split_host(&url).0;
    match (url.starts_with(UNKNOWN) || host.contains(UNKNOWN)) && code.role() != Role::Test {
        true => Address::Doubtful(url),
        false => Address::Url(url),
    }
}
