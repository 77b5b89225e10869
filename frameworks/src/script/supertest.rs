//! The requests that tests make with SuperTest or Chai HTTP.

use kg_resolvers::framework::{Address, Call, Code, ExprRef, Framework, Output, Request};

use super::handlers::is_from;
use super::routers::Router;
use crate::notation::method_named;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "supertest",
    families: &["typescript"],
    packages: &["supertest", "chai-http"],
    link,
    ..Framework::BLANK
};

/// The types of a client that is made elsewhere, as in `let api: SuperTest<Test>`.
const CLIENT_TYPES: &str = "SuperTest SuperAgentTest TestAgent";

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let method = method_named(if call.name == "del" { "delete" } else { call.name });
        let (Some(method), Some(client), Some(url)) = (method, call.receiver, call.nth(0)) else {
            continue;
        };
        let maker = maker_of(code, client);
        let ty = code.type_of(client);
        if maker.is_none() && code.outside_ancestor(&ty, CLIENT_TYPES).is_none() {
            continue;
        }
        let given = maker.and_then(|it| it.nth(0));
        let server = given.and_then(|it| Router::at(code, it)).map(|it| it.identity);
        // `request("http://localhost/api")` puts that before each path.
        let base = given.and_then(|it| code.text(it)).filter(|it| it.contains("://"));
        let address = Address::Url(base.unwrap_or_default() + &code.partial_text(url));
        out.request(Request { server, ..Request::new(Some(method), address, code.spot(call.at)) });
    }
}

/// The call such as `request(app)`, `request.agent(app)` or `chai.request(app)` that made a client.
fn maker_of<'w>(code: &mut Code<'_, 'w>, client: ExprRef) -> Option<Call<'w>> {
    let origin = code.follow(client);
    let call = code.call(origin)?;
    let is_chai = || call.name == "request" && is_from(code, call.callee, "chai");
    let is_client = ["supertest", "chai-http"].iter().any(|it| is_from(code, call.callee, it));
    (is_client || is_chai()).then_some(call)
}
