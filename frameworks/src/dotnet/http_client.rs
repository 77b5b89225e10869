//! The requests of `HttpClient`, also through a method of the project whose callers give the URL.

use kg_model::facts::Expr;
use kg_model::routes::{UNKNOWN, Url};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, In, Output, Provided, Provisions, Request, lists,
};

use super::attributes;
use super::parameters::{Parameter, parameter_at};
use crate::notation::method_named;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "httpclient",
    families: &["csharp"],
    packages: &["System.Net.Http", "Microsoft.AspNetCore", "Microsoft.NET.Sdk"],
    provide,
    link,
    ..Framework::BLANK
};

/// How many expressions a URL may be put together from.
const MAX_PARTS: usize = 32;

enum Part<'w> {
    Text(String),
    Parameter(Parameter<'w>),
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls() {
        if let Some((method, url)) = request(code, &call)
            && let Some(wrapper) = wrapper_of(&parts(code, url))
        {
            let provided = Provided {
                symbol: wrapper,
                expr: Some(url),
                text: method.unwrap_or_default().into(),
            };
            provisions.add(("request wrapper", code.symbol(wrapper).name.as_str()), provided);
        }
        // `AddHttpClient<Weather>(it => it.BaseAddress = new Uri("https://example.com"))`
        if call.name == "AddHttpClient"
            && code.calls().any(|it| call.encloses(it.at) && is_remote_uri(code, &it))
            && let Some(class) = attributes::class_given_to(code, &call)
        {
            provisions.add(("remote client", code.symbol(class).name.as_str()), class);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    let mut has_remote_base = None;
    for call in code.calls() {
        let mut found = Vec::new();
        if let Some((method, url)) = request(code, &call) {
            let parts = parts(code, url);
            let is_remote = *has_remote_base
                .get_or_insert_with(|| code.calls().any(|it| is_remote_uri(code, &it)));
            if wrapper_of(&parts).is_none() && !is_remote {
                found.push((method, spelled(code, &parts, None), code.spot(call.at).from));
            }
        }
        for wrapper in code.provided(("request wrapper", call.name)) {
            if let Some(url) = wrapper.expr.filter(|_| reaches(code, &call, wrapper.symbol)) {
                let parts = parts(code, url);
                found.push((
                    method_named(&wrapper.text),
                    spelled(code, &parts, Some(&call)),
                    wrapper.symbol,
                ));
            }
        }
        // Overloads of a wrapper mostly send the same request.
        found.dedup_by(|later, first| (later.0, &later.1) == (first.0, &first.1));
        for (method, url, sender) in found {
            let class = code.parent(sender).map_or("", |it| code.symbol(it).name.as_str());
            // A relative URL starts at the client's base address. That of a test's client is the root.
            let url = match () {
                () if url.contains("://") => url,
                () if !code.provided(("remote client", class)).is_empty() => continue,
                () if url.starts_with('/') || url.starts_with(UNKNOWN) => url,
                () if code.role() == Role::Test => format!("/{url}"),
                () => format!("{UNKNOWN}/{url}"),
            };
            out.request(Request::new(method, Address::Url(url), code.spot(call.at)));
        }
    }
}

/// The method, if it is known, and the URL.
fn request(code: &mut Code, call: &Call) -> Option<(Option<&'static str>, ExprRef)> {
    if call.name == "HttpRequestMessage" {
        let method = code.facts().spelled_name(call.argument(0, "method")?.1);
        return Some((method.and_then(method_named), call.argument(1, "requestUri")?));
    }
    let name = call.name.strip_suffix("Async")?;
    let verb =
        ["Get", "Post", "Put", "Patch", "Delete"].into_iter().find(|it| name.starts_with(it))?;
    let is_client = match &name[verb.len()..] {
        "FromJson" | "AsJson" => code.target(call.callee).is_none(),
        "" | "String" | "Stream" | "ByteArray" => is_client(code, call.receiver?),
        _ => false,
    };
    Some((method_named(verb), call.argument(0, "requestUri").filter(|_| is_client)?))
}

fn is_client(code: &mut Code, receiver: ExprRef) -> bool {
    let (ty, origin) = (code.type_of(receiver), code.follow(receiver));
    code.outside_class_of(&ty).is_some_and(|it| it == "HttpClient")
        || code.call(origin).is_some_and(|it| {
            lists("CreateClient CreateDefaultClient CreateHttpClient GetTestClient", it.name)
                && code.class_of(&ty).is_none()
        })
}

fn is_remote_uri(code: &mut Code, call: &Call) -> bool {
    call.name == "Uri" && call.nth(0).is_some_and(|it| Url::parse(&code.partial_text(it)).is_remote)
}

fn parts<'w>(code: &mut Code<'_, 'w>, url: ExprRef) -> Vec<Part<'w>> {
    let (mut parts, mut pending) = (Vec::new(), vec![url]);
    for _ in 0..MAX_PARTS {
        let Some(written) = pending.pop() else { return parts };
        // A property or a field may be given another value than it starts with.
        let is_variable = code
            .target(written)
            .is_some_and(|it| code.symbol(it).is_property && !code.symbol(it).is_static);
        let at = if is_variable { written } else { code.follow(written) };
        match (code.expr(at), code.call(at)) {
            (Expr::Template(all) | Expr::Operation(all), _) => {
                pending.extend(all.iter().rev().map(|&it| In(at.0, it)))
            }
            (_, Some(call))
                if call.name == "Uri"
                    && call.nth(0).is_some_and(|it| code.expr(it).literal().is_some()) =>
            {
                pending.extend(call.nth(0))
            }
            (Expr::Text { text, .. }, _) => parts.push(Part::Text(text.to_string())),
            // A parameter that `follow` reaches in another function is that function's.
            _ => parts.push(
                match parameter_at(code, at).filter(|it| it.function == code.spot(url).from) {
                    Some(parameter) => Part::Parameter(parameter),
                    None => Part::Text(UNKNOWN.to_owned()),
                },
            ),
        }
    }
    parts.push(Part::Text(UNKNOWN.to_owned()));
    parts
}

/// The function whose parameter says where the request goes, as in `$"{root}/{path}"` but not `$"carts/{id}"`.
fn wrapper_of(parts: &[Part]) -> Option<SymbolRef> {
    let mut is_start = true;
    parts.iter().find_map(|part| match part {
        Part::Text(text) => {
            is_start &= !text.contains(char::is_alphabetic);
            None
        }
        Part::Parameter(it) => {
            let is_path = is_start || lists("url uri path route endpoint *Url *Uri *Path", it.name);
            (is_path && it.type_name == "string" && it.place.is_some()).then_some(it.function)
        }
    })
}

/// `caller` gives the values of the parameters.
fn spelled(code: &mut Code, parts: &[Part], caller: Option<&Call>) -> String {
    let text = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Parameter(it) => {
            let given =
                caller.zip(it.place).and_then(|(call, place)| call.argument(place, it.name));
            given.map_or(UNKNOWN.to_owned(), |it| code.partial_text(it))
        }
    };
    parts.iter().map(text).collect()
}

/// Whether the call is one of `wrapper`, or of the interface's method that it implements.
fn reaches(code: &mut Code, call: &Call, wrapper: SymbolRef) -> bool {
    let called = code.target(call.callee).and_then(|it| code.parent(it));
    called
        .zip(code.parent(wrapper))
        .is_some_and(|(called, class)| code.lineage(class).contains(&called))
}
