//! Flask: applications and blueprints, their hooks, `url_for` and the test client.

mod rules;
mod views;

use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{
    Address, Call, Code, ExprRef, Framework, Guard, Identity, Mount, Output, Provisions, Request,
    lists,
};

use super::http_clients::{Client, last_word, link_request};
use super::origins::{self, Origin, class_among};
use super::pytest::fixtures;
use super::routers::{Classes, Router, applied_by_hand, text};
use crate::notation::from_angles;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "flask",
    families: &["python"],
    packages: &["flask", "flask_restful", "flask_restx"],
    provide,
    link,
    result: Some(|code, call| super::lazy::proxied(code, call, "LocalProxy")),
    ..Framework::BLANK
};

/// `Api` and `Namespace` are those of Flask-RESTful and Flask-RESTX.
const CLASSES: Classes =
    Classes { applications: "Flask APIFlask", routers: "Blueprint APIBlueprint Api Namespace" };
const HOOKS: &str =
    "before_request after_request teardown_request url_value_preprocessor before_first_request";
/// These are declared on a blueprint, and run for the whole application.
const APPLICATION_HOOKS: &str = "before_app_request after_app_request teardown_app_request \
    app_url_value_preprocessor before_app_first_request";

fn provide(code: &mut Code, provisions: &mut Provisions) {
    origins::provide_calls(code, provisions);
    rules::provide(code, provisions);
    for call in code.calls().filter(|it| it.name.starts_with(char::is_uppercase)) {
        if code.role() != Role::Test && class_among(code, call.at, CLASSES.applications).is_some() {
            provisions.add("flask application", call.at);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for annotation in code.annotations().filter(|it| it.parameter.is_none()) {
        views::link_decorator(code, out, &annotation.call, Some(annotation.on), annotation.spot);
        hook(code, out, &annotation.call, annotation.on);
    }
    rules::link(code, out);
    for (decorator, function) in applied_by_hand(code) {
        let view = code.function(function);
        views::link_decorator(code, out, &decorator, view, code.spot(decorator.at));
    }
    for call in code.calls() {
        match call.name {
            "register_blueprint" => register(code, out, &call),
            "add_resource" => views::link_resource(code, out, &call),
            "Api" | "init_app" => attach_api(code, out, &call),
            "add_namespace" | "namespace" => add_namespace(code, out, &call),
            "url_for" => named_url(code, out, &call),
            name if name.ends_with("_request") || name.ends_with("_preprocessor") => {
                let function = call.nth(0).and_then(|it| code.function(it));
                function.and_then(|it| hook(code, out, &call, it))
            }
            _ if CLASSES.serve(code, out, &call) => None,
            _ => link_request(code, out, &call, test_client),
        };
    }
}

/// The prefix and the name that are given here replace the blueprint's own.
fn register(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let parents = CLASSES.assumed(code, call.receiver?);
    for child in CLASSES.assumed(code, call.argument(0, "blueprint")?) {
        let prefix = child.text_or(code, call.keyword("url_prefix"), "url_prefix");
        let name = text(code, call.keyword("name").or(name_of(&child))) + ".";
        mount(code, out, call, &parents, &child, (&prefix, &name));
    }
    Some(())
}

/// `Api(blueprint, prefix="/v1")`, or `api.init_app(app)`.
fn attach_api(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let api = if call.name == "Api" { call.at } else { call.receiver? };
    let api = CLASSES.routers(code, api).into_iter().find(|it| it.class == "Api")?;
    let parents = CLASSES.assumed(code, call.argument(0, "app")?);
    let prefix = api.text_or(code, None, "prefix");
    mount(code, out, call, &parents, &api, (&prefix, ""));
    Some(())
}

/// A namespace is served at its name, unless it is given a path.
fn add_namespace(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let parents = CLASSES.routers(code, call.receiver?);
    let (namespace, path) = match call.name {
        "namespace" => (call.at, None),
        _ => (call.argument(0, "ns")?, call.argument(1, "path")),
    };
    for child in CLASSES.routers(code, namespace) {
        let path = path.or_else(|| child.option(code, "path"));
        let prefix = text(code, path.or(name_of(&child)));
        mount(code, out, call, &parents, &child, (prefix.trim_end_matches('/'), ""));
    }
    Some(())
}

fn mount(
    code: &Code,
    out: &mut Output,
    call: &Call,
    parents: &[Router],
    child: &Router,
    (prefix, name): (&str, &str),
) {
    for parent in parents {
        let (parent, prefix) = (Some(parent.extended(out)), from_angles(prefix));
        let mount = Mount::new(parent, child.identity.clone(), prefix, code.spot(call.at));
        child.mount(out, Mount { name_prefix: name.into(), ..mount });
    }
}

fn hook(code: &mut Code, out: &mut Output, call: &Call, middleware: SymbolRef) -> Option<()> {
    let routers = if lists(HOOKS, call.name) {
        CLASSES.routers(code, call.receiver?).into_iter().map(|it| it.identity).collect()
    } else if lists(APPLICATION_HOOKS, call.name) {
        // With several applications, it is not known which ones register the blueprint.
        match code.provided("flask application") {
            [only] => vec![Identity::Made(only.expr?)],
            _ => CLASSES.routers(code, call.receiver?).into_iter().map(|it| it.identity).collect(),
        }
    } else {
        return None;
    };
    for router in routers {
        out.guard(Guard { router, middleware, prefix: String::new(), after: None });
    }
    Some(())
}

/// `url_for("users.show")`, or `url_for(".show")` in a view of that blueprint.
fn named_url(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let given = call.argument(0, "endpoint")?;
    let mut name = code.text(given).filter(|it| !lists("static *.static", it))?;
    let at = last_word(code, given);
    if name.starts_with('.') {
        let receivers =
            Vec::from_iter(code.annotations_of(at.from).filter_map(|it| it.call.receiver));
        let blueprint = receivers.into_iter().find_map(|it| CLASSES.routers(code, it).pop())?;
        name = code.text(name_of(&blueprint)?)? + &name;
    }
    out.request(Request::new(None, Address::Name(name.into()), at));
    Some(())
}

fn name_of(router: &Router) -> Option<ExprRef> {
    router.made.filter(|_| !router.is_application)?.argument(0, "name")
}

fn test_client(code: &mut Code, Origin { at, .. }: Origin) -> Option<Client> {
    let made = code.call(at).filter(|it| it.name == "test_client");
    let application = made.and_then(|it| it.receiver).or_else(|| plugin_application(code, at));
    let is_client = application.is_some() || class_among(code, at, "FlaskClient").is_some();
    is_client.then(|| Client::for_tests(code, application, None))
}

/// pytest-flask has a fixture `client`, which it makes from the project's fixture `app`.
fn plugin_application(code: &mut Code, client: ExprRef) -> Option<ExprRef> {
    let parameter = origins::parameter_at(code, client).filter(|it| it.name == "client")?;
    let fixture = fixtures::named(code, parameter.function, "app")?;
    let application = *origins::produced(code, fixture).first()?;
    CLASSES.routers(code, application).first().map(|_| application)
}
