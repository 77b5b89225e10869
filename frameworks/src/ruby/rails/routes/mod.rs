//! The routes of an application or an engine, and what runs for each.

mod mapper;
mod path;
mod resources;
mod scope;
mod single;

use kg_languages::ruby::inflection::snake_case;
use kg_model::routes::UNKNOWN;
use kg_model::{Name, Role, SymbolRef};
use kg_resolvers::framework::{
    Code, ExprRef, Identity, Mount, Output, Provided, Provisions, Route, Spot,
};
use rustc_hash::FxHashMap;

use super::arguments::{constant_path, word};
use super::classes::{class_named, derives_from, folded, instance_method};
use super::{filters, views};

/// One method on one path, as a routes file states it.
struct Drawn {
    engine: Option<Name>,
    method: String,
    /// In Rails' own notation.
    path: String,
    name: String,
    at: Spot,
    target: Target,
}

#[derive(Clone)]
enum Target {
    /// The controller is a path such as `admin/users`.
    Action {
        controller: String,
        action: String,
    },
    /// A redirect, a lambda or another Rack application.
    Application(ExprRef),
    Mounted(ExprRef),
    Unknown,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let (drawn, module) = (named(mapper::drawn(code)), code.module());
    // `direct :homepage do … end` makes a helper that has no route.
    for call in code.calls().filter(|it| it.name == "direct") {
        provisions
            .add(("direct", call.nth(0).and_then(|it| word(code, it)).unwrap_or_default()), module);
    }
    for Drawn { path, name, target, .. } in &drawn {
        provisions.add(("route", name.as_str()), module);
        for pattern in path::patterns(path) {
            if let Some((_, format)) = pattern.rsplit_once('.') {
                provisions.add(
                    ("format", format),
                    Provided { text: pattern.as_str().into(), ..module.into() },
                );
            }
        }
        match target {
            Target::Action { controller, action }
                if !action.contains(UNKNOWN) && !controller.contains(UNKNOWN) =>
            {
                provisions.add(("routed", folded(&format!("{controller}_controller"))), module);
            }
            Target::Action { .. } | Target::Unknown => provisions.add("unknown route", module),
            _ => {}
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let drawn = named(mapper::drawn(code));
    let folder = code.path().folder();
    let has = |name| folder.join(name).is_some_and(|it| code.file_at(&it).is_some());
    // A plug-in draws on its host's routes too, but has no `config.ru` or configuration of its own.
    if drawn.iter().any(|it| it.engine.is_none())
        && folder.file_name() == "config"
        && code.role() != Role::Test
        && (has("application.rb") || has("../config.ru"))
    {
        out.application(folder.folder());
    }
    for route in drawn {
        let router = route.engine.clone().map(Identity::Named);
        let (mut path, mut middleware) = (route.path.clone(), Vec::new());
        let handler = match &route.target {
            Target::Action { controller, action } => {
                let class = controller_of(code, route.engine.as_deref(), controller);
                let found = class.and_then(|it| run_action(code, it, action, out));
                middleware = found.as_ref().map(|it| it.1.clone()).unwrap_or_default();
                found.map(|it| it.0)
            }
            &Target::Mounted(at) if let Some(engine) = own_engine(code, at) => {
                let prefix = path::patterns(&path).pop().unwrap_or_default();
                out.mount(Mount::new(router, Identity::Named(engine), prefix, route.at));
                continue;
            }
            &Target::Mounted(at) => {
                path += "/*path";
                rack_application(code, at)
            }
            &Target::Application(at) => rack_application(code, at),
            Target::Unknown => None,
        };
        if let Some(handler) = handler {
            out.reference(route.at, handler, kg_model::ReferenceKind::Value);
        }
        for pattern in path::patterns(&path) {
            let (router, middleware, name) =
                (router.clone(), middleware.clone(), route.name.as_str().into());
            out.route(Route {
                router,
                middleware,
                name,
                ..Route::new(&route.method, pattern, route.at, handler)
            });
        }
    }
}

/// A name belongs to the first path that has it. Rails gives it to one route, but its helper leads to
/// all on that path, as in `patch story_path(story)`.
fn named(mut drawn: Vec<Drawn>) -> Vec<Drawn> {
    let (mut paths, mut names) = (FxHashMap::default(), FxHashMap::default());
    for route in drawn.iter_mut().filter(|it| !it.name.is_empty()) {
        let path =
            paths.entry((route.engine.clone(), route.name.clone())).or_insert(route.path.clone());
        if *path != route.path
            || !route.name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        {
            route.name.clear();
        } else {
            names.entry(route.path.clone()).or_insert(route.name.clone());
        }
    }
    for route in drawn.iter_mut().filter(|it| it.name.is_empty() && it.method != "GET") {
        route.name = names.get(&route.path).cloned().unwrap_or_default();
    }
    drawn
}

/// An engine usually keeps its controllers in its own module.
fn controller_of(code: &mut Code, engine: Option<&str>, path: &str) -> Option<SymbolRef> {
    let module = engine.and_then(|it| it.rsplit_once('.')).map(|it| snake_case(it.0));
    let isolated = module.and_then(|it| class_named(code, &format!("{it}/{path}_controller")));
    isolated.or_else(|| class_named(code, &format!("{path}_controller")))
}

/// The handler and its filters. An action without a method only renders its template.
fn run_action(
    code: &mut Code,
    controller: SymbolRef,
    action: &str,
    out: &mut Output,
) -> Option<(SymbolRef, Vec<SymbolRef>)> {
    let templates = views::templates_of(code, controller, action);
    let method =
        instance_method(code, controller, action).filter(|&it| code.symbol(it).is_exported());
    let handler = method.or(templates.first().copied())?;
    let filters = filters::of_action(code, controller, action);
    let layouts =
        if templates.is_empty() { Vec::new() } else { views::layouts_of(code, controller) };
    let at = code.spot_of(handler);
    let run = filters.iter().chain(&templates).chain(&layouts);
    run.filter(|&&it| it != handler).for_each(|&it| out.call(at, it));
    out.entry(controller);
    Some((handler, filters))
}

fn own_engine(code: &mut Code, at: ExprRef) -> Option<Name> {
    let class = code.target(at)?;
    derives_from(code, class, "Rails.Engine").then(|| constant_path(code, at))?
}

/// The `call` of one of the project's classes.
fn rack_application(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    let ty = code.type_of(at);
    let class = code.class_of(&ty)?;
    code.member(&ty, "call").0.or(Some(class))
}
