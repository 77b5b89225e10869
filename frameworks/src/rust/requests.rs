//! The requests that tests send to a router of axum or Actix Web.

use kg_model::Role;
use kg_resolvers::framework::{Address, Call, Code, ExprRef, Request};

use super::chains::{calls_of, qualifier, text};
use crate::locals;
use crate::notation::method_named;

/// The request whose URL `call` gives, as in `TestRequest::post().uri("/carts")`. `builder` is the type
/// that the chain starts at.
pub(super) fn built(code: &mut Code, call: &Call, builder: &str) -> Option<Request> {
    let (url, at) = (call.nth(0)?, code.spot(call.at));
    let is_test = code.symbol(at.from).is_test || code.role() == Role::Test;
    let mut chain = is_test.then(|| calls_of(code, call.at))?;
    (qualifier(code, chain.first()?) == Some(builder)).then_some(())?;
    let chained = locals::chained_calls(code);
    chain.extend(std::iter::successors(chained.get(&call.at), |it| chained.get(&it.at)));
    let method = match chain.iter().rfind(|it| it.name == "method") {
        Some(given) => method_in(code, given.nth(0)?),
        None => method_named(chain[0].name).or(Some("GET")),
    };
    Some(Request::new(method, Address::Url(text(code, url)), at))
}

/// For `"POST"` and `Method::POST`.
fn method_in(code: &mut Code, at: ExprRef) -> Option<&'static str> {
    let spelled = code.facts_of(at.0).spelled_name(at.1).and_then(method_named);
    spelled.or_else(|| method_named(&code.text(at)?))
}
