//! How each HTTP client is given its method and its URL.

use kg_model::facts::{Expr, Meaning, Usage};
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{ReferenceKind, Role};
use kg_resolvers::framework::{Call, Code, In, Provisions, lists};

use super::reader::{End, Frame, Reader, Value};
use super::text::{URL_PARAMETER, finished, joined, unknown};
use crate::notation::method_named;

pub(super) const URL_KEYS: &str = "url path";
const BASE_KEYS: &str = "baseURL baseUrl prefixUrl prefix";
/// The functions that take a URL and then options, and need no import.
const FETCHES: &str = "fetch $fetch useFetch useLazyFetch";
/// The import paths of clients that can be called, and that have a function for each method.
const IMPORTS: &str = "axios axios.default redaxios.default ky.default ky-universal.default got got.default \
    got.got ofetch.ofetch jquery jquery.default superagent superagent.default";
const TYPES: &str = "AxiosInstance AxiosStatic KyInstance HttpClient HttpService APIRequestContext";
/// A value that cannot be followed is likely a client if it has such a name.
const LIKELY_NAMES: &str =
    "*http *Http *httpClient *HttpClient *axios *axiosInstance api $api *apiClient *ApiClient";

/// What a call sends. A method that is not known is `None`.
pub(super) struct Sent {
    pub methods: Vec<Option<&'static str>>,
    pub urls: Vec<String>,
    pub is_guess: bool,
}

/// An object with functions such as `get` and `post`.
struct Client {
    bases: Vec<String>,
    is_guess: bool,
}

/// Notes that the checkout gives all requests a base, by `axios.defaults.baseURL = …` or by an Angular
/// interceptor that says `request.clone({ url })`.
pub(super) fn provide_defaults(code: &mut Code, provisions: &mut Provisions) {
    let facts = code.facts();
    let mut writes =
        facts.references.iter().filter(|it| it.usage == Usage::Other(ReferenceKind::Write));
    let mut clones = code.calls().filter(|it| it.name == "clone").filter_map(|it| it.nth(0));
    if writes.any(|it| facts.spelled_name(it.expr) == Some("baseURL"))
        || clones.any(|it| code.entry(it, "url").is_some())
    {
        provisions.add("default base URL", code.module());
    }
}

pub(super) fn sent_by<'w>(
    reader: &mut Reader<'_, '_, 'w>,
    call: &Call<'w>,
    frame: Frame,
) -> Option<Sent> {
    let (first, second) = ((call.nth(0)?, frame), call.nth(1).map(|it| (it, frame)));
    let facts = reader.code.facts_of(call.at.0);
    let owner = call.receiver.map(|it| facts.spelled_name(it.1).unwrap_or("?"));
    let is_outside = |reader: &mut Reader| reader.code.target(call.callee).is_none();
    let plain = |method, urls, is_guess| Some(Sent { methods: vec![Some(method)], urls, is_guess });
    match (owner, call.name) {
        (None | Some("window" | "globalThis" | "self" | "event" | "locals"), name)
            if lists(FETCHES, name) =>
        {
            // `fetch(new Request(url, options))`
            let made = reader.code.call(first.0).filter(|it| it.name == "Request");
            let options = second.or(made.and_then(|it| Some((it.nth(1)?, frame))));
            is_outside(reader)
                .then(|| with_options(reader, &Client::PLAIN, Some(first), options))?
        }
        (None, "EventSource" | "WebSocket") if is_outside(reader) => {
            plain("GET", reader.texts(first), false)
        }
        (Some("navigator"), "sendBeacon") => plain("POST", reader.texts(first), false),
        // The key of SWR is a URL only by convention.
        (None, "useSWR" | "useSWRImmutable") if is_outside(reader) => {
            let key = *reader
                .code
                .items(first.0)
                .iter()
                .find(|&&it| !matches!(reader.code.expr(it), Expr::Literal(_)))?;
            plain("GET", reader.texts((key, frame)), true)
        }
        // A page of a single-page application is no endpoint, so it need not match.
        (Some("cy"), "visit") | (Some(_), "goto") if is_outside(reader) => {
            plain("GET", reader.texts(first), true)
        }
        // `xhr.open("POST", url)` and `cy.request("POST", url)`.
        (Some(owner), "open" | "request") if let Some(method) = written_method(reader, first) => {
            let client = call
                .receiver
                .filter(|_| call.name == "request")
                .and_then(|it| client(reader, (it, frame)));
            let client =
                client.or((call.name == "open" || owner == "cy").then_some(Client::PLAIN))?;
            Some(Sent {
                methods: vec![Some(method)],
                ..with_options(reader, &client, second, None)?
            })
        }
        (Some("cy"), "request") => with_url_or_options(reader, &Client::PLAIN, first, None),
        (None, "URL") => of_openapi_generator(reader, call, frame),
        (Some(_), name) if let Some(method) = method_of(name) => {
            by_method(reader, call, method, frame)
        }
        (Some(_), "request" | "ajax" | "fetch")
            if let Some(client) = client(reader, (call.receiver?, frame)) =>
        {
            with_url_or_options(reader, &client, first, second)
        }
        (_, name) if !may_send(name) => None,
        _ => match client(reader, (call.callee, frame)).filter(|it| !it.is_guess) {
            Some(client) => with_url_or_options(reader, &client, first, second),
            None => by_description(reader, call, frame),
        },
    }
}

impl Client {
    const PLAIN: Self = Self { bases: Vec::new(), is_guess: false };
}

/// A cheap test of the names that clients and generated senders have.
fn may_send(name: &str) -> bool {
    const WORDS: &[&str] =
        &["axios", "request", "fetch", "instance", "client", "http", "api", "service"];
    let has = |word: &&str| {
        name.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    matches!(name, "ky" | "got") || WORDS.iter().any(has)
}

fn method_of(name: &str) -> Option<&'static str> {
    let name = name.trim_start_matches('$').trim_end_matches("Form").trim_end_matches("JSON");
    method_named(name).filter(|&it| it != ANY_METHOD && it != "TRACE")
}

fn written_method(reader: &mut Reader, value: Value) -> Option<&'static str> {
    let [text] = &reader.texts(value)[..] else { return None };
    method_named(text).filter(|&it| it != ANY_METHOD)
}

/// `client.post(url, body)`
fn by_method<'w>(
    reader: &mut Reader<'_, '_, 'w>,
    call: &Call<'w>,
    method: &'static str,
    frame: Frame,
) -> Option<Sent> {
    let first = (call.nth(0)?, frame);
    let is_object = matches!(reader.code.expr(first.0), Expr::Object(_));
    // The clients of hey-api take `{ url }`, and those of openapi-fetch have functions such as `GET`.
    let described = is_object.then(|| reader.entry(first, "url")).flatten();
    let is_generated = described.is_some() || call.name == method;
    let known = client(reader, (call.receiver?, frame));
    let is_known = known.as_ref().is_some_and(|it| !it.is_guess);
    let client = known.filter(|_| is_known || !is_generated);
    let client = client.or(is_generated.then(|| Client { bases: unknown(), is_guess: false }))?;
    let url = described.unwrap_or(first);
    if !is_known {
        // A server's `api.get("/users", list)` looks the same, but for its handler.
        let has_handler = call.positional().skip(1).any(|it| reader.code.callable(it).is_some());
        let texts = reader.texts(url);
        let is_path = texts
            .iter()
            .all(|it| it.starts_with('/') || !is_generated && it.contains(['/', URL_PARAMETER]));
        if has_handler || !is_path || !is_generated && reader.code.function(call.callee).is_some() {
            return None;
        }
    }
    Some(Sent { methods: vec![Some(method)], ..with_options(reader, &client, Some(url), None)? })
}

/// `request({ method: "GET", url: "/users" })`, as generated clients write it. Their base is set elsewhere.
fn by_description(reader: &mut Reader, call: &Call, frame: Frame) -> Option<Sent> {
    let mut objects =
        call.positional().take(2).filter(|&it| matches!(reader.code.expr(it), Expr::Object(_)));
    let options = (objects.next()?, frame);
    written_method_in(reader, options)?;
    let url = reader.entry(options, URL_KEYS)?;
    let is_path = reader.texts(url).iter().all(|it| it.starts_with('/'));
    let client = Client { bases: unknown(), is_guess: false };
    is_path.then(|| with_options(reader, &client, Some(url), Some(options)))?
}

fn written_method_in(reader: &mut Reader, options: Value) -> Option<&'static str> {
    let method = reader.entry(options, "method")?;
    written_method(reader, method)
}

/// The `typescript-axios` generator prepares each request in two locals with fixed names.
fn of_openapi_generator(reader: &mut Reader, call: &Call, frame: Frame) -> Option<Sent> {
    let (path @ In(file, _), facts) = (call.nth(0)?, reader.code.facts_of(call.at.0));
    let Expr::Name { name, scope, .. } = reader.code.expr(path) else { return None };
    let mut locals =
        facts.bindings.iter().take(if name == "localVarPath" { usize::MAX } else { 0 });
    let options = locals.find(|it| it.scope == *scope && it.name == "localVarRequestOptions")?;
    let Meaning::Local(options) = options.meaning else { return None };
    let client = Client { bases: unknown(), is_guess: false };
    with_options(reader, &client, Some((path, frame)), Some((In(file, options), frame)))
}

/// `axios(url, options)` or `axios(options)`.
fn with_url_or_options(
    reader: &mut Reader,
    client: &Client,
    first: Value,
    second: Option<Value>,
) -> Option<Sent> {
    match reader.entry(first, "url") {
        Some(url) => with_options(reader, client, Some(url), Some(first)),
        None => with_options(reader, client, Some(first), second),
    }
}

fn with_options(
    reader: &mut Reader,
    client: &Client,
    url: Option<Value>,
    options: Option<Value>,
) -> Option<Sent> {
    let own_base = options.and_then(|it| reader.entry(it, BASE_KEYS)).map(|it| reader.texts(it));
    let given = options.and_then(|it| reader.entry(it, "method type"));
    let methods = match given.filter(|&it| !matches!(reader.follow(it), End::Missing)) {
        Some(method) => reader.texts(method).iter().map(|it| method_named(it)).collect(),
        None => vec![options.is_none_or(|it| reader.is_closed(it)).then_some("GET")],
    };
    let bases = own_base.as_ref().unwrap_or(&client.bases);
    // A parameter in the base does not make a wrapper of the function that makes the client.
    let bases = finished(bases.clone());
    let whole = |url: String| match url.as_str() {
        _ if url.contains("://") => vec![url],
        _ if url.is_empty() && bases.is_empty() || lists("data:* blob:* file:*", &url) => {
            Vec::new()
        }
        _ if !bases.is_empty() => joined(&bases, &[format!("/{}", url.trim_start_matches('/'))]),
        // A relative URL starts at the page, whose address is not known.
        _ if url.starts_with(|it: char| it.is_alphanumeric() || it == '.') => {
            vec![format!("{UNKNOWN}/{}", url.trim_start_matches(['.', '/']))]
        }
        _ => vec![url],
    };
    let urls = reader.texts(url?).into_iter().flat_map(whole).collect();
    Some(Sent { methods, urls, is_guess: client.is_guess })
}

fn client(reader: &mut Reader, value @ (written, _): Value) -> Option<Client> {
    if !reader.take_step() {
        return None;
    }
    let name = reader.code.facts_of(written.0).spelled_name(written.1).unwrap_or_default();
    let path = reader.code.import_path(written).unwrap_or_default();
    let is_global = lists("$ jQuery axios $fetch", name) && reader.code.binding(written).is_none();
    // Playwright hands a test its `request`, so that name is no import.
    let is_playwright = name == "request"
        && path.is_empty()
        && reader.code.role() == Role::Test
        && reader.code.imports("@playwright/test");
    if lists(IMPORTS, &path) || is_global || is_playwright {
        return Some(with_default_base(reader.code));
    }
    if let End::At((made, frame)) = reader.follow(value)
        && let Some(call) = reader.code.call(made)
    {
        let first = call.nth(0);
        match (call.name, call.receiver) {
            ("create" | "extend", Some(parent))
                if let Some(parent) = client(reader, (parent, frame)) =>
            {
                let base = first.and_then(|it| reader.entry((it, frame), BASE_KEYS));
                let is_known = first.is_none_or(|it| reader.is_closed((it, frame)));
                let inherited = if is_known { parent.bases } else { unknown() };
                return Some(Client {
                    bases: base.map_or(inherited, |it| reader.texts(it)),
                    ..parent
                });
            }
            ("inject", None)
                if first
                    .and_then(|it| reader.code.outside_name(it))
                    .is_some_and(|it| it == "HttpClient") =>
            {
                return Some(with_default_base(reader.code));
            }
            _ => {}
        }
    }
    let ty = reader.code.type_of(written);
    match reader.code.outside_class_of(&ty) {
        Some(class) if class == "HttpClient" => Some(with_default_base(reader.code)),
        Some(class) if lists(TYPES, &class) => Some(Client { bases: unknown(), is_guess: false }),
        _ => lists(LIKELY_NAMES, name).then(|| Client { bases: unknown(), is_guess: true }),
    }
}

fn with_default_base(code: &Code) -> Client {
    let is_set = !code.provided("default base URL").is_empty();
    Client { bases: if is_set { unknown() } else { Vec::new() }, is_guess: false }
}
