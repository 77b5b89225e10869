//! FastAPI: routers, and their routes.

use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Mount, Output, Request, Route,
};

use crate::notation::{from_braces, method_named};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "fastapi",
    families: &["python"],
    packages: &["fastapi"],
    link,
    ..Framework::BLANK
};

fn link(code: &mut Code, out: &mut Output) {
    for annotation in code.annotations() {
        let call = annotation.call;
        if let (Some(method), Some(receiver)) = (method_named(call.name), call.receiver)
            && let Some(router) = made_by(code, receiver, "FastAPI APIRouter")
        {
            let path = text(code, router.keyword("prefix")) + &text(code, call.argument(0, "path"));
            let route =
                Route::new(method, from_braces(&path), annotation.spot, Some(annotation.on));
            out.route(Route { router: Some(code.identity(receiver)), ..route });
        }
    }
    for call in code.calls() {
        match (call.name, call.receiver, call.nth(0)) {
            ("FastAPI", ..) => out.serve(code.identity(call.at)),
            ("include_router", Some(parent), Some(child)) => {
                let prefix = from_braces(&text(code, call.keyword("prefix")));
                let (parent, child) = (code.identity(parent), code.identity(child));
                out.mount(Mount::new(Some(parent), child, prefix, code.spot(call.at)));
            }
            (name, Some(client), Some(url))
                if method_named(name).is_some()
                    && made_by(code, client, "TestClient").is_some() =>
            {
                let address = Address::Url(code.partial_text(url));
                out.request(Request::new(method_named(name), address, code.spot(call.at)));
            }
            _ => {}
        }
    }
}

/// The call of one of these outside classes that made the value.
fn made_by<'w>(code: &mut Code<'_, 'w>, value: ExprRef, classes: &str) -> Option<Call<'w>> {
    let origin = code.follow(value);
    let call = code.call(origin)?;
    kg_resolvers::framework::lists(classes, &code.outside_name(call.callee)?).then_some(call)
}

fn text(code: &mut Code, given: Option<ExprRef>) -> String {
    given.map_or_else(String::new, |it| code.partial_text(it))
}
