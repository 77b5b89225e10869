//! Which templates an action, a layout or a call of `render` runs.

pub(super) mod context;

use kg_languages::ruby::inflection::{plural, snake_case};
use kg_model::{FileIx, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provided, Provisions};

use super::arguments::{is_off, is_symbol, keywords, pairs, word};
use super::classes::{macros, nearest};
use super::records;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    if let Some(name) = template_name(code, code.file()) {
        provisions.add(("template", name), code.module());
    }
    context::provide(code, provisions);
    for call in code.calls() {
        let Some((_, partial)) = rendered(code, &call) else { continue };
        let partial =
            if partial.contains('/') { partial } else { format!("{}/{partial}", own_folder(code)) };
        let stem = partial.rsplit('/').next().unwrap_or_default().trim_start_matches('_');
        let own = call.keyword("as").and_then(|it| word(code, it)).unwrap_or(stem);
        let mut locals = call.keyword("locals").map(|it| pairs(code, it)).unwrap_or_default();
        // `render "row", { story: story }` may have its locals in braces.
        locals.extend(call.nth(1).map(|it| pairs(code, it)).unwrap_or_default());
        locals.extend(keywords(&call).into_iter().filter(|_| call.keyword("partial").is_none()));
        for (name, _, value) in locals {
            provisions.add(("local", partial.as_str(), name), value);
        }
        for key in ["object", "collection"] {
            if let Some(value) = call.keyword(key) {
                provisions.add(
                    ("local", partial.as_str(), own),
                    Provided { text: key.into(), ..value.into() },
                );
            }
        }
    }
}

pub(super) fn link(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    if !is_renderer(call.name) && call.keyword("partial").is_none() {
        return None;
    }
    let (at, templates) = match rendered(code, call) {
        Some((at, name)) if name.contains('/') => (at, templates_named(code, code.file(), &name)),
        Some((at, name)) => {
            let from = std::iter::successors(Some(code.spot(call.at).from), |&it| code.parent(it));
            let class = { from }.find(|&it| code.symbol(it).kind.is_type());
            let mut templates =
                templates_named(code, code.file(), &format!("{}/{name}", own_folder(code)));
            if templates.is_empty() {
                let class = class.or_else(|| context::controller_of(code, code.file()))?;
                templates = templates_of(code, class, &name);
            }
            (at, templates)
        }
        // `render @stories` runs `stories/_story` for each.
        None => {
            let records = code.type_of(call.nth(0)?);
            let model = records::model_of(code, &records)?;
            let path = snake_case(&code.symbol(model).qualified_name);
            let name = format!("{}/_{}", plural(&path), path.rsplit('/').next()?);
            (call.at, templates_named(code, code.file(), &name))
        }
    };
    templates.into_iter().for_each(|it| out.call(code.spot(at), it));
    Some(())
}

/// The templates, one for each format, that a controller or a mailer finds under this name.
pub(super) fn templates_of(code: &mut Code, class: SymbolRef, name: &str) -> Vec<SymbolRef> {
    let mut found = code
        .lineage(class)
        .into_iter()
        .map(|it| templates_named(code, class.file, &format!("{}/{name}", folder_of(code, it))));
    found.find(|it| !it.is_empty()).unwrap_or_default()
}

/// The layout that a controller names, or else the one that is named after it or after a base.
pub(super) fn layouts_of(code: &mut Code, controller: SymbolRef) -> Vec<SymbolRef> {
    for class in code.lineage(controller) {
        let declared =
            macros(code, class, "layout").pop().filter(|it| it.keywords().next().is_none());
        let name = match declared.and_then(|it| it.nth(0)) {
            Some(given)
                if let Some(name) = word(code, given).filter(|_| !is_symbol(code, given)) =>
            {
                name.into()
            }
            Some(_) => break,
            None => folder_of(code, class),
        };
        let found = templates_named(code, controller.file, &format!("layouts/{name}"));
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

fn is_renderer(name: &str) -> bool {
    matches!(name, "render" | "render_to_string" | "partial!")
}

/// `stories/_form` for `app/views/stories/_form.html.erb`.
fn template_name<'w>(code: &Code<'_, 'w>, file: FileIx) -> Option<&'w str> {
    let (_, below) = code.path_of(file).as_str().rsplit_once("app/views/")?;
    below.split('.').next()
}

/// The argument that names the template, and that name with the `_` of a partial.
fn rendered(code: &mut Code, call: &Call) -> Option<(ExprRef, String)> {
    let is_view =
        || template_name(code, call.at.0).is_some() || context::is_helper(code, call.at.0);
    let (at, is_partial) = match call.keyword("partial") {
        Some(partial) => (partial, true),
        None if !is_renderer(call.name) => return None,
        None if let Some(whole) = call
            .keyword("template")
            .or(call.keyword("action"))
            .filter(|_| call.nth(0).is_none()) =>
        {
            (whole, false)
        }
        None => (
            call.keyword("layout").filter(|&it| is_view() && !is_off(code, it)).or(call.nth(0))?,
            is_view(),
        ),
    };
    let name = word(code, at)?.trim_start_matches('/').split('.').next()?;
    let (folder, stem) = name.split_at(name.rfind('/').map_or(0, |it| it + 1));
    Some((at, format!("{folder}{}{stem}", if is_partial { "_" } else { "" })))
}

/// Where this view or controller first looks for a template.
fn own_folder<'w>(code: &Code<'_, 'w>) -> &'w str {
    let of_view =
        template_name(code, code.file()).and_then(|it| it.rsplit_once('/')).map(|it| it.0);
    let controller = code.path().as_str().rsplit_once("app/controllers/").map(|it| it.1);
    of_view.or(controller.and_then(|it| it.strip_suffix("_controller.rb"))).unwrap_or_default()
}

fn folder_of(code: &Code, class: SymbolRef) -> String {
    let name = &code.symbol(class).qualified_name;
    snake_case(name.strip_suffix("Controller").unwrap_or(name))
}

fn templates_named(code: &Code, from: FileIx, name: &str) -> Vec<SymbolRef> {
    nearest(code, from, code.provided(("template", name))).into_iter().map(|it| it.symbol).collect()
}
