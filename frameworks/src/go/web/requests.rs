//! Requests by `net/http` and `httptest`, also through a helper that is given the path.

use kg_model::Role;
use kg_model::routes::{UNKNOWN, Url};
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, In, Output, Provided, Provisions, Request,
};

use super::passing::mounts_in_test;
use crate::go::packages::qualified;
use crate::go::text::Reader;
use crate::locals;

const TEST_PACKAGE: &str = "net/http/httptest";

/// The arguments of a call that makes a request.
struct Asking {
    method: Result<&'static str, ExprRef>,
    url: ExprRef,
    /// Whether it is known to go to some server.
    is_sent: bool,
}

/// What is worked out once for a file that has requests.
struct Surroundings {
    /// A test that puts the routes under its own prefix says only how a path ends.
    has_own_prefix: bool,
    calls_router: bool,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls() {
        let Some(asking) = asking(code, &call) else { continue };
        let (mut reader, helper) = (Reader::default(), code.spot(call.at).from);
        if Url::parse(&reader.text(code, asking.url)).is_unknown() && reader.met_parameter {
            let provided = Provided { expr: Some(call.at), ..helper.into() };
            provisions.add(("go requests", &code.symbol(helper).name), provided);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let mut surroundings = None;
    for call in code.calls() {
        let mut all = Vec::from_iter(asking(code, &call).map(|it| (it, Reader::default())));
        for helper in code.provided(("go requests", call.name)) {
            if code.target(call.callee) == Some(helper.symbol) {
                all.extend(through_helper(code, &call, helper));
            }
        }
        for (asking, reader) in all {
            let surroundings = surroundings.get_or_insert_with(|| Surroundings::of(code));
            let read = |code: &mut Code, reader: &mut Reader| {
                let method = asking.method.map_or_else(|it| reader.text(code, it), str::to_owned);
                (method, reader.text(code, asking.url), reader.met_parameter)
            };
            for (method, url, met_parameter) in reader.for_each_row(code, read) {
                // The callers of a helper have its requests.
                if met_parameter && Url::parse(&url).is_unknown() {
                    continue;
                }
                let method = Some(if method.is_empty() { "GET" } else { &method })
                    .filter(|it| !it.contains(UNKNOWN));
                if let Some(address) = surroundings.address(code, url, asking.is_sent) {
                    out.request(Request::new(method, address, code.spot(call.at)));
                }
            }
        }
    }
}

impl Surroundings {
    fn of(code: &mut Code) -> Self {
        let has_own_prefix = code.role() == Role::Test && mounts_in_test(code);
        Self { has_own_prefix, calls_router: code.calls().any(|it| it.name == "ServeHTTP") }
    }

    fn address(&self, code: &Code, url: String, is_sent: bool) -> Option<Address> {
        let parsed = Url::parse(&url);
        let literals = parsed.literals().filter(|it| !it.is_empty()).count();
        let is_test = code.role() == Role::Test;
        match () {
            // A test that calls a handler directly gives it any request, usually one for `/`.
            () if !is_sent && !self.calls_router => (literals > 0).then_some(Address::Guess(url)),
            // `base + "/user"` is as likely to go to someone else's API as to a route of that name.
            () if !is_test && literals == 1 && parsed.path().starts_with(UNKNOWN) => None,
            () if self.has_own_prefix && url.starts_with('/') => {
                Some(Address::Url(format!("{UNKNOWN}{url}")))
            }
            () => Some(Address::Url(url)),
        }
    }
}

fn through_helper(code: &mut Code, call: &Call, helper: &Provided) -> Option<(Asking, Reader)> {
    let inner = code.call(helper.expr?)?;
    let callable = In(helper.symbol.file, *code.symbol(helper.symbol).callables.last()?);
    let given = call.positional().enumerate();
    let arguments = given
        .filter_map(|(place, it)| Some((locals::parameter(code, callable, place)?, it)))
        .collect();
    let mut asking = asking(code, &inner)?;
    asking.is_sent |= code.calls_in(helper.symbol.file).any(|it| it.name == "ServeHTTP");
    Some((asking, Reader::with_arguments(arguments)))
}

fn asking(code: &mut Code, call: &Call) -> Option<Asking> {
    let (method, place) = match call.name {
        "Get" => (Ok("GET"), 0),
        "Head" => (Ok("HEAD"), 0),
        "Post" | "PostForm" => (Ok("POST"), 0),
        "NewRequest" => (Err(call.nth(0)?), 1),
        "NewRequestWithContext" => (Err(call.nth(1)?), 2),
        _ => return None,
    };
    let package = qualified(code, call.callee).map(|it| it.0);
    let is_http = package.map_or_else(
        || method.is_ok() && is_client(code, call),
        |it| it == "net/http" || it == TEST_PACKAGE,
    );
    let is_sent = method.is_ok() || package != Some(TEST_PACKAGE) && code.role() != Role::Test;
    Some(Asking { method, url: call.nth(place)?, is_sent }).filter(|_| is_http)
}

/// Whether the receiver is an `http.Client`.
fn is_client(code: &mut Code, call: &Call) -> bool {
    let Some(receiver) = call.receiver.filter(|_| call.name != "Get" || call.nth(1).is_none())
    else {
        return false;
    };
    locals::trail(code, receiver).into_iter().any(|at| {
        let spelled = locals::type_as_written(code, at).unwrap_or(at);
        let is_of_test_server =
            code.call(at).is_some_and(|it| it.name == "Client") && code.imports(TEST_PACKAGE);
        is_of_test_server
            || matches!(qualified(code, spelled), Some(("net/http", "Client" | "DefaultClient")))
    })
}
