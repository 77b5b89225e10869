//! The code that names a route, redirects to one, or requests one in a test.

use kg_model::facts::{Expr, ExprIx};
use kg_model::routes::UNKNOWN;
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Output, Provided, Provisions, Request, lists,
};

use crate::notation::method_named;
use crate::php::spelling::{chain, is_function, is_on};

/// The calls that give the test case back, or stand for it in Pest.
const TEST_SETUP: &str = "actingAs be from with* following* test login* signIn* as*";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let is_test = code.role() == Role::Test;
    for call in code.calls().filter(|_| is_test) {
        if let Some((method, url)) = test_request(code, call)
            && let Some(function) = wrapper_of(code, &call, url)
        {
            let key = ("request wrapper", code.symbol(function).name.as_str());
            provisions.add(key, Provided { text: method.into(), ..function.into() });
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let is_test = code.role() == Role::Test;
    for call in code.calls() {
        let Some(first) = call.nth(0) else { continue };
        if let Some(name) = route_name(code, &call) {
            out.request(Request::new(None, Address::Name(name.into()), code.spot(first)));
        } else if call.name == "redirect" && is_function(code, &call)
            || call.name == "to" && is_on_generator(code, &call)
        {
            let path = code.text(first).map(with_slash);
            path.into_iter().for_each(|it| {
                out.request(Request::new(Some("GET"), Address::Guess(it), code.spot(first)));
            });
        } else if is_test {
            link_test_request(code, call, out);
        }
    }
}

/// The name in `route('home')` or `redirect()->route('home')`. `$request->route('id')` has none.
fn route_name(code: &mut Code, call: &Call) -> Option<String> {
    let is_named = match call.name {
        "route" | "to_route" if is_function(code, call) => true,
        "route" | "signedRoute" | "temporarySignedRoute" => is_on_generator(code, call),
        "redirectRoute" | "redirectToRoute" | "assertRedirectToRoute" => true,
        _ => false,
    };
    code.text(call.nth(0).filter(|_| is_named)?)
}

fn is_on_generator(code: &mut Code, call: &Call) -> bool {
    let made = call.receiver.and_then(|it| code.call(it));
    made.is_some_and(|it| lists("redirect url", it.name)) || is_on(code, call, "Redirect URL")
}

/// `$this->postJson('/posts')`, `$this->json('POST', '/posts')`, or Pest's `post('/posts')`.
fn test_request<'w>(code: &mut Code<'_, 'w>, call: Call<'w>) -> Option<(&'w str, ExprRef)> {
    let (method, url) = match call.name {
        "json" | "call" => (method_named(&code.text(call.nth(0)?)?)?, call.nth(1)?),
        "visit" => ("GET", call.nth(0)?),
        "any" | "all" => return None,
        name => (method_named(name.trim_end_matches("Json"))?, call.nth(0)?),
    };
    let calls = chain(code, call);
    let is_on_test = calls.last()?.receiver.is_none_or(|it| is_test_case(code, it));
    (is_on_test && calls[1..].iter().all(|it| lists(TEST_SETUP, it.name))).then_some((method, url))
}

/// A call of a function of the tests that passes its first parameter on as a URL.
fn wrapped_request<'w>(code: &mut Code<'_, 'w>, call: Call<'w>) -> Option<(&'w str, ExprRef)> {
    let wrappers =
        Some(code.provided(("request wrapper", call.name))).filter(|it| !it.is_empty())?;
    let target = code.target(call.callee)?;
    Some((&wrappers.iter().find(|it| it.symbol == target)?.text, call.nth(0)?))
}

/// The function whose first parameter `url` is.
fn wrapper_of(code: &mut Code, call: &Call, url: ExprRef) -> Option<SymbolRef> {
    let function = code.spot(call.at).from;
    let parameter =
        &code.facts()[*code.symbol(function).callables.last()?].parameters.first()?.name;
    let end = code.follow(url);
    let Expr::Name { name, .. } = code.expr(end) else { return None };
    (end.0 == function.file && name.strip_prefix('$') == Some(parameter)).then_some(function)
}

fn link_test_request<'w>(code: &mut Code<'_, 'w>, call: Call<'w>, out: &mut Output) -> Option<()> {
    let (method, url) = wrapped_request(code, call).or_else(|| test_request(code, call))?;
    if wrapper_of(code, &call, url).is_some() {
        return None;
    }
    // A form posts `['_method' => 'patch']` to ask for another method.
    let asked = call.nth(1).filter(|_| method == "POST").and_then(|it| code.entry(it, "_method"));
    let method = asked.and_then(|it| method_named(&code.text(it)?)).unwrap_or(method);
    let end = code.follow(url);
    let request = match code.call(end) {
        Some(inner) if let Some(name) = route_name(code, &inner) => {
            let at = if end == url { inner.nth(0)? } else { call.at };
            Request::new(Some(method), Address::Name(name.into()), code.spot(at))
        }
        inner => {
            let wrapped = inner.filter(|it| lists("url sprintf", it.name)).and_then(|it| it.nth(0));
            let path = code.partial_text(wrapped.unwrap_or(end));
            let address =
                Address::Url(with_slash(path.replace("%s", UNKNOWN).replace("%d", UNKNOWN)));
            Request::new(Some(method), address, code.spot(call.at))
        }
    };
    out.request(request);
    Some(())
}

/// In Pest's closures, `$this` has no class.
fn is_test_case(code: &Code, receiver: ExprRef) -> bool {
    receiver.1 == ExprIx::UNKNOWN || matches!(code.expr(receiver), Expr::This(_))
}

fn with_slash(url: String) -> String {
    if url.starts_with('/') || url.starts_with(UNKNOWN) || url.contains("://") {
        url
    } else {
        format!("/{url}")
    }
}
