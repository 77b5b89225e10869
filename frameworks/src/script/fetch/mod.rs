//! HTTP requests from JavaScript.
//!
//! A function such as `const get = (path) => fetch("/api" + path)` is a *wrapper*. It makes no request of
//! its own: each call of it does.

mod clients;
mod reader;
mod text;

use kg_model::facts::Expr;
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Output, Provided, Provisions, Request, Spot, lists,
};

use self::clients::Sent;
use self::reader::{Frame, Function, Reader};
use self::text::{finished, is_left_to_caller};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "fetch",
    families: &["typescript"],
    // `fetch` needs no import.
    is_shown_by: |_, _| true,
    provide,
    link,
    ..Framework::BLANK
};

/// How many wrappers may stand between a call and the client.
const MAX_WRAPPERS: usize = 4;
/// A call of a function with such a name may hand a URL on to a wrapper.
const FORWARDERS: &str =
    "get post put patch delete del send call http* api* fetch* *Fetch* request* *Request";

/// The URLs that an expression may be, without their queries.
pub(crate) fn urls_of(code: &mut Code, at: ExprRef) -> Vec<String> {
    finished(Reader::new(code).texts((at, None)))
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    clients::provide_defaults(code, provisions);
    for call in code.calls().filter(|it| it.nth(0).is_some()) {
        let reader = &mut Reader::new(code);
        let is_open = match clients::sent_by(reader, &call, None) {
            Some(sent) => sent.urls.iter().any(|it| is_left_to_caller(it)),
            None => lists(FORWARDERS, call.name) && forwards_url(reader, &call),
        };
        if let Some(function) = reader.open_function.filter(|_| is_open) {
            let (facts, module) = (code.facts_of(function.0), code.module());
            provisions.add(("wrapper", function), call.at);
            if let Some(scope) = facts[function.1].scope {
                provisions.add(("wrapper name", facts[facts[scope].owner].name.as_str()), module);
            }
        }
    }
}

/// Whether a function of the project is given a URL that the calling function was given itself.
fn forwards_url(reader: &mut Reader, call: &Call) -> bool {
    reader.function(call.callee, None).is_some()
        && call.positional().take(2).any(|argument| {
            let url = reader.entry((argument, None), clients::URL_KEYS).unwrap_or((argument, None));
            reader
                .texts(url)
                .iter()
                .any(|it| it.contains(text::URL_PARAMETER) && is_left_to_caller(it))
        })
}

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls().filter(|it| it.nth(0).is_some()) {
        let all = requests(&mut Reader::new(code), &call, None, MAX_WRAPPERS);
        for Sent { methods, mut urls, is_guess } in all {
            urls.retain(|it| !is_left_to_caller(it));
            for url in finished(urls) {
                for method in &methods {
                    let address = if is_guess {
                        Address::Guess(url.clone())
                    } else {
                        Address::Url(url.clone())
                    };
                    out.request(Request::new(*method, address, spot(code, &call)));
                }
            }
        }
    }
}

/// A request that is described by an object stands at its URL, which may be lines below the call.
fn spot(code: &mut Code, call: &Call) -> Spot {
    let mut objects = Vec::from_iter(call.positional().take(2));
    objects.retain(|&it| matches!(code.expr(it), Expr::Object(_)));
    let url = objects.first().and_then(|&it| code.entry(it, "url"));
    let is_path =
        |it: &ExprRef| matches!(code.expr(*it), Expr::Text { text, .. } if text.starts_with('/'));
    Spot {
        position: code.spot(url.filter(is_path).unwrap_or(call.at)).position,
        ..code.spot(call.at)
    }
}

fn requests<'w>(
    reader: &mut Reader<'_, '_, 'w>,
    call: &Call<'w>,
    frame: Frame,
    depth: usize,
) -> Vec<Sent> {
    let wrapper = called_wrapper(reader, call, frame).filter(|_| depth > 0);
    let mut all = Vec::new();
    if let Some((function, steps)) = wrapper
        && let Some(inside) = reader.enter(function, call, frame)
    {
        for step in steps.iter().filter_map(|it| it.expr) {
            if let Some(step) = reader.code.call(step) {
                all.extend(requests(reader, &step, Some(inside), depth - 1));
            }
        }
    }
    if all.is_empty() {
        all.extend(clients::sent_by(reader, call, frame));
    }
    all
}

/// The wrapper that is called, and the calls in it that take its URL.
fn called_wrapper<'w>(
    reader: &mut Reader<'_, '_, 'w>,
    call: &Call,
    frame: Frame,
) -> Option<(Function, &'w [Provided])> {
    // An import may have renamed the wrapper, and a closure has no name of its own.
    let has_text = matches!(reader.code.expr(call.nth(0)?), Expr::Text { .. } | Expr::Template(_));
    let may_be_renamed = has_text && (call.receiver.is_none() || lists(FORWARDERS, call.name));
    if !may_be_renamed && reader.code.provided(("wrapper name", call.name)).is_empty() {
        return None;
    }
    let function = reader.function(call.callee, frame)?;
    Some((function, reader.code.provided(("wrapper", function))))
}
