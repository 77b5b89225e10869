//! Uses of routes: their names, redirects, and the requests of test clients.

use kg_model::Role;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Address, Call, Code, ExprRef, In, Output, Request, lists};

use super::values::{default_text, django_name, spelled};
use crate::notation::method_named;

pub(super) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    match call.name {
        "reverse" | "reverse_lazy" => {
            if let Some((at, address)) = reversed(code, call) {
                out.request(Request::new(None, address, code.spot(at)));
            }
        }
        "redirect" | "resolve_url" if django_name(code, call).is_some() => {
            if let Some(to) = call.argument(0, "to").filter(|&it| code.call(it).is_none()) {
                link_destination(code, to, out);
            }
        }
        "as_view" => {
            if let Some(name) = call.keyword("pattern_name") {
                link_destination(code, name, out);
            }
        }
        "get" | "post" | "put" | "patch" | "delete" | "head" | "options"
            if code.role() == Role::Test =>
        {
            link_client(code, call, out);
        }
        _ => {}
    }
}

/// The argument of `reverse` that names the route.
fn reversed(code: &mut Code, call: &Call) -> Option<(ExprRef, Address)> {
    if !django_name(code, call).is_some_and(|it| it.starts_with("reverse")) {
        call.receiver.filter(|&it| call.name == "reverse" && is_test_plus(code, it))?;
    }
    let at = call.argument(0, "viewname")?;
    let name = code.text(at)?;
    Some((at, named(name)))
}

/// Whether `at` is the `tp` fixture of django-test-plus, or a test case of that package.
fn is_test_plus(code: &mut Code, at: ExprRef) -> bool {
    code.role() == Role::Test
        && match spelled(code, at) {
            "tp" | "tp_api" => true,
            _ if !code.imports("test_plus") => false,
            _ => {
                let ty = code.type_of(at);
                code.outside_ancestor(&ty, "TestCase APITestCase").is_some()
            }
        }
}

fn named(name: String) -> Address {
    // The admin makes up its routes as it starts, so a name that fits none is no fault.
    if name.starts_with("admin:") { Address::Guess(name) } else { Address::Name(name.into()) }
}

/// A redirect takes the name of a route, or a URL.
fn link_destination(code: &mut Code, to: ExprRef, out: &mut Output) {
    let text = default_text(code, to);
    let is_name = text.starts_with(char::is_alphabetic) && !text.contains(['/', '{']);
    let (method, address) =
        if is_name { (None, named(text)) } else { (Some("GET"), Address::Guess(text)) };
    out.request(Request::new(method, address, code.spot(to)));
}

fn link_client(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let (client, url) = (call.receiver?, call.argument(0, "path")?);
    // `tp.get("cart")` takes the name of a route as well as a URL.
    let is_plus = is_test_plus(code, client) && code.target(call.callee).is_none();
    if is_plus && let Some(name) = code.text(url).filter(|it| !it.contains('/')) {
        out.request(Request::new(method_named(call.name), named(name), code.spot(url)));
        return Some(());
    }
    let origin = code.follow(client);
    let is_sure = match code.call(origin) {
        _ if is_plus => true,
        Some(made) if lists("Client AsyncClient APIClient", made.name) => {
            django_name(code, &made).is_some()
        }
        Some(made) if code.import_path(made.callee).is_some() => return None,
        _ => {
            matches!(code.expr(client), Expr::Member { name, .. } if lists("client async_client", name))
                && code.target(client).is_none()
        }
    };
    if !is_sure && !spelled(code, client).ends_with("client") {
        return None;
    }
    let (method, here) = (method_named(call.name), code.spot(call.at));
    let mut is_named = false;
    for start in starts(code, url) {
        let Some((name, address)) = code.call(start).and_then(|it| reversed(code, &it)) else {
            continue;
        };
        // At the spot of the name, this request replaces the one that has no method.
        let at = Some(code.spot(name)).filter(|it| it.from == here.from).unwrap_or(here);
        out.request(Request::new(method, address, at));
        is_named = true;
    }
    if !is_named {
        let text = default_text(code, url);
        let address = if is_sure { Address::Url(text) } else { Address::Guess(text) };
        out.request(Request::new(method, address, here));
    }
    Some(())
}

/// What a URL may start with: the call in `reverse("list") + "?page=2"`.
fn starts(code: &mut Code, url: ExprRef) -> Vec<ExprRef> {
    const MAX_STEPS: usize = 16;
    let (mut starts, mut pending) = (Vec::new(), vec![url]);
    for _ in 0..MAX_STEPS {
        let Some(at @ In(file, _)) = pending.pop().map(|it| code.follow(it)) else { break };
        match code.expr(at) {
            Expr::Template(parts) | Expr::Operation(parts) if !parts.is_empty() => {
                let rest =
                    parts.get(1).map_or_else(String::new, |&it| code.partial_text(In(file, it)));
                // Other text would lead to another route, below the named one.
                if rest.is_empty() || rest.starts_with(['?', '#', '&', '{']) {
                    pending.push(In(file, parts[0]));
                }
            }
            Expr::Either(values) => pending.extend(values.iter().map(|&it| In(file, it))),
            _ => starts.push(at),
        }
    }
    starts
}
