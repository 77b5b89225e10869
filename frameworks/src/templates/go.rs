//! Go's `html/template` and `text/template`, and the web frameworks that render them by name.

use kg_model::facts::Expr;
use kg_model::facts::template::Notation;
use kg_model::{Name, SymbolKind};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, In, Output, Provided, Provisions, Type,
};

use super::engine::{Data, Engine, Entry, Map, Registered, entries_in};
use super::{files, link};

/// How many names and calls may lie between a map's use and its literal.
const MAX_STEPS_TO_LITERAL: usize = 16;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "go-templates",
    families: &["go", "html"],
    packages: &[
        "html/template",
        "text/template",
        "github.com/gin-gonic/gin",
        "github.com/gofiber/template",
    ],
    provide,
    link,
    ..Framework::BLANK
};

static ENGINE: Engine = Engine {
    name: "go-templates",
    notations: &[Notation::Actions],
    data: |code, render| render.expr.map_or(Data::Typed(Type::UNKNOWN), |it| data_of(code, it)),
    data_of,
    ..Engine::BLANK
};

/// How many calls such as `Must(…)` and `Funcs(…)` may stand around `ParseFiles`.
const MAX_WRAPPERS: usize = 6;

struct Render<'w> {
    call: Call<'w>,
    name: String,
    data: ExprRef,
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    if files::is_page(code) {
        return;
    }
    for Render { call, name, data } in renders(code) {
        let symbol = code.spot(call.at).from;
        ENGINE.provide_render(provisions, Provided { symbol, expr: Some(data), text: name.into() });
    }
    let facts = code.facts();
    for (map, name, value) in entries_in(code, code.file()) {
        if let Expr::Instance(ty) = facts[map]
            && facts.spelled_name(ty) == Some("FuncMap")
            && let Some(function) = code.function(value)
        {
            ENGINE.register(provisions, Registered::Tag, name, function);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    if files::is_page(code) {
        link::page(code, &ENGINE, out);
        return;
    }
    for Render { call, name, .. } in renders(code) {
        files::defining(code, code.file(), &name).link(code.spot(call.at), out);
    }
    for call in code.calls().filter(|it| matches!(it.name, "ParseFiles" | "ParseFS")) {
        for path in call.positional() {
            if let Some(name) = code.text(path) {
                files::named(code, code.file(), &name).link(code.spot(path), out);
            }
        }
    }
}

fn renders<'w>(code: &mut Code<'_, 'w>) -> Vec<Render<'w>> {
    let calls = code.calls();
    let render = |call: Call<'w>| {
        let is_wrapper = || call.name.starts_with("render") || call.name.starts_with("Render");
        let (name, data) = match call.name {
            "Execute" => (first_parsed(code, call.receiver?)?, call.nth(1)?),
            "ExecuteTemplate" | "HTML" => (code.text(call.nth(1)?)?, call.nth(2)?),
            // As in `c.Render(200, "cart.html", data)`, and in `render(w, r, "cart.html", data)`.
            _ if is_wrapper() => {
                let mut arguments = call.positional();
                let name = arguments
                    .find_map(|it| code.text(it).filter(|it| files::has_template_extension(it)));
                (name?, arguments.next()?)
            }
            _ => return None,
        };
        Some(Render { call, name, data })
    };
    calls.filter_map(render).collect()
}

/// `Execute` runs the first file in `template.Must(template.ParseFiles("a.html", "b.html"))`.
fn first_parsed(code: &mut Code, mut template: ExprRef) -> Option<String> {
    for _ in 0..MAX_WRAPPERS {
        let origin @ In(file, _) = code.follow(template);
        if let Expr::Project { of, .. } = code.expr(origin) {
            template = In(file, *of);
            continue;
        }
        let call = code.call(origin)?;
        template = match call.name {
            "ParseFiles" => return code.text(call.nth(0)?),
            "ParseFS" => return code.text(call.nth(1)?),
            "Must" => call.nth(0)?,
            _ => call.receiver?,
        };
    }
    None
}

/// The entries of a map literal such as `gin.H{"cart": cart}` each have a type of their own.
fn data_of(code: &mut Code, at: ExprRef) -> Data {
    let (mut entries, ty) = (entries_of(code, at), code.type_of(at));
    if code.class_of(&ty).is_some_and(|it| code.symbol(it).kind == SymbolKind::Struct) {
        return Data::Typed(ty);
    }
    // In `withUser(r, gin.H{"cart": cart})`, a function that returns a map adds to the one it is given.
    for argument in code.call(at).into_iter().flat_map(|it| it.positional()) {
        entries.extend(entries_of(code, argument));
    }
    if entries.is_empty() { Data::Typed(ty) } else { Map { entries, is_open: true }.into() }
}

fn entries_of(code: &mut Code, map: ExprRef) -> Vec<(Name, Entry)> {
    // The entries belong to the literal's type, which is the last step before its items.
    let mut steps = std::iter::successors(Some(map), |&at| code.step(at))
        .take(MAX_STEPS_TO_LITERAL)
        .collect::<Vec<_>>();
    steps.retain(|&at| matches!(code.expr(at), Expr::Instance(_)));
    let Some(&In(file, literal)) = steps.last() else { return Vec::new() };
    let own = entries_in(code, file).filter(|it| it.0 == literal);
    own.map(|(_, key, value)| (key.clone(), Entry::Expr(value))).collect()
}
