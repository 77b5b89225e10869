//! Django's templates and Jinja's, which Python renders in the same ways.

mod context;
mod functions;
mod generic_views;

use kg_model::SymbolRef;
use kg_model::facts::template::{Notation, Template, Term};
use kg_model::facts::{Expr, ExprIx, Projection};
use kg_resolvers::framework::{
    Address, Code, ExprRef, Framework, In, Output, Provided, Provisions, Request, Spot, Type, lists,
};
use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::{files, link};

pub(crate) static DJANGO: Framework = Framework {
    name: "django",
    families: &["python", "html"],
    packages: &["django"],
    provide: |code, provisions| provide(code, &DJANGO_ENGINE, provisions),
    link: |code, out| link(code, &DJANGO_ENGINE, out),
    ..Framework::BLANK
};

pub(crate) static JINJA: Framework = Framework {
    name: "jinja",
    families: &["python", "html"],
    packages: &[
        "jinja2",
        "flask",
        "quart",
        "fastapi.templating",
        "starlette.templating",
        "aiohttp_jinja2",
    ],
    provide: |code, provisions| provide(code, &JINJA_ENGINE, provisions),
    link: |code, out| link(code, &JINJA_ENGINE, out),
    ..Framework::BLANK
};

static DJANGO_ENGINE: Engine =
    Engine { name: "django", member: generic_views::member, needs_load: true, ..SHARED };
static JINJA_ENGINE: Engine = Engine { name: "jinja", ..SHARED };

const SHARED: Engine = Engine {
    notations: &[Notation::Statements, Notation::Bindings],
    data: context::of_render,
    data_of: context::of_value,
    filter,
    ..Engine::BLANK
};

fn provide(code: &mut Code, engine: &Engine, provisions: &mut Provisions) {
    if files::is_page(code) {
        return;
    }
    for (at, name) in template_names(code) {
        let render = Provided { symbol: code.spot(at).from, expr: Some(at), text: name.into() };
        engine.provide_render(provisions, render);
    }
    for (symbol, name) in generic_views::default_templates(code) {
        engine.provide_render(provisions, Provided { symbol, expr: None, text: name.into() });
    }
    context::provide_callers(code, provisions);
    context::provide_processors(code, provisions);
    functions::provide(code, engine, provisions);
}

fn link(code: &mut Code, engine: &'static Engine, out: &mut Output) {
    if files::is_page(code) {
        if let Some(template) = link::page(code, engine, out) {
            request_routes(SymbolRef { symbol: template.links, ..code.module() }, template, out);
        }
        return;
    }
    for (name_at, name) in template_names(code) {
        let (mut found, at) = (files::named(code, code.file(), name), code.spot(name_at));
        // Any other string may be the name of a file that is written, or only served.
        if found.is_sure && !found.is_in_template_folder && !context::is_rendered(code, name_at) {
            found.is_sure = false;
        }
        found.link(at, out);
        if let Some(view) = generic_views::holder(code, at.from) {
            found.link(Spot { from: view, ..at }, out);
        }
    }
    for (view, name) in generic_views::default_templates(code) {
        files::named(code, code.file(), &name).link(code.spot_of(view), out);
    }
}

/// Each string that ends as a template's name does. Projects wrap `render` in many ways, so the call
/// around it does not matter.
fn template_names<'w>(code: &Code<'_, 'w>) -> Vec<(ExprRef, &'w str)> {
    let exprs = code.facts().exprs.iter().enumerate();
    let names = exprs.filter_map(|(at, expr)| match expr {
        Expr::Text { text, .. }
            if files::has_template_extension(text) && !text.starts_with('/') =>
        {
            Some((ExprIx::new(at), text.as_str()))
        }
        _ => None,
    });
    let mut names = Vec::from_iter(names);
    if !names.is_empty() {
        // The `list.html` of `f"{theme}list.html"` is no whole name.
        for expr in &code.facts().exprs {
            if let Expr::Template(parts) | Expr::Operation(parts) = expr {
                names.retain(|it| !parts.contains(&it.0));
            }
        }
    }
    names.into_iter().map(|(at, name)| (In(code.file(), at), name)).collect()
}

/// The template that a string names, if there is no doubt which.
pub(crate) fn template_at(code: &mut Code, name: ExprRef) -> Option<SymbolRef> {
    let text = code.text(name)?;
    files::named(code, name.0, &text).sure().map(SymbolRef::module_of)
}

/// `{% url "shop:cart" %}` and `url_for("shop.cart")`.
fn request_routes(from: SymbolRef, template: &Template, out: &mut Output) {
    let methods = FxHashMap::from_iter(template.terms.iter().filter_map(|term| match term {
        Term::Link { method, url } => Some((url.position, method.as_str())),
        _ => None,
    }));
    for term in &template.terms {
        // The framework itself serves these, and `.cart` depends on the blueprint of the request.
        if let Term::Route(name) = term
            && !lists("static *.static admin:* .*", &name.text)
        {
            out.request(Request::new(
                methods.get(&name.position).copied(),
                Address::Name(name.text.clone()),
                link::spot(from, name),
            ));
        }
    }
}

fn filter(code: &mut Code, input: &Type, name: &str) -> Type {
    match name {
        "first" | "last" | "random" => code.project(input, Projection::Element),
        "slice" | "dictsort" | "dictsortreversed" | "sort" | "reverse" | "list" | "unique"
        | "selectattr" | "rejectattr" => input.clone(),
        _ => Type::UNKNOWN,
    }
}
