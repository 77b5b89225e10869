//! What renders a view: an action, a view component, or another view.

use kg_languages::csharp::markup;
use kg_model::facts::{Expr, ExprIx, Usage};
use kg_model::{ReferenceKind, RepoPath, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, In, Output, Provisions, Spot};

use super::controllers::{Controller, action_name};
use super::pages;
use crate::dotnet::markup::{class_of_file, link_path};
use crate::dotnet::{attributes, projects};

const SHARED_FOLDERS: [&str; 2] = ["Views/Shared", "Pages/Shared"];

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for class in code.symbols() {
        if let Some(name) = component_name(code, class) {
            provisions.add(("view component", name.to_lowercase()), class);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let is_view = code.path().extension() == Some("cshtml");
    for call in code.calls() {
        let receiver = call.receiver.and_then(|it| code.facts().spelled_name(it.1));
        match (receiver, call.name) {
            (None, "View" | "PartialView") => _ = render(code, out, &call),
            (None, "Partial")
            | (Some("Html"), "Partial" | "PartialAsync" | "RenderPartial" | "RenderPartialAsync") => {
                if let Some((name, at)) = first_text(code, &call) {
                    render_nearby(code, out, &name, at);
                }
            }
            (None, "ViewComponent") | (Some("Component"), "InvokeAsync") => {
                let at = call.nth(0).map_or(code.spot(call.at), |it| code.spot(it));
                match first_text(code, &call) {
                    Some((name, _)) => invoke_named(code, out, &name, at),
                    None => attributes::class_given_to(code, &call)
                        .into_iter()
                        .for_each(|it| invoke(code, out, it, at)),
                }
            }
            _ => {}
        }
    }
    if is_view {
        link_view(code, out);
    }
}

fn link_view(code: &mut Code, out: &mut Output) {
    let (file, view) = (code.file(), class_of_file(code.file()));
    // A view is chosen by a name that may be computed.
    out.entry(view);
    let mut has_layout = false;
    for reference in
        code.facts().references.iter().filter(|it| it.usage == Usage::Other(ReferenceKind::Write))
    {
        if code.facts().spelled_name(reference.expr) == Some("Layout") {
            has_layout = true;
            // In `Layout = "_Wide"`, the walk numbers the value right after the name.
            let value = reference.expr.index() + 1;
            if let Some(Expr::Text { text, .. }) = code.facts().exprs.get(value) {
                render_nearby(code, out, text, code.spot(In(file, ExprIx::new(value))));
            }
        }
    }
    if !has_layout
        && !code.path().file_name().starts_with('_')
        && !code.path().as_str().contains("/Components/")
    {
        let start =
            code.path().ancestors().find_map(|it| code.file_at(&it.join("_ViewStart.cshtml")?));
        start.into_iter().for_each(|it| out.call(code.spot_of(view), class_of_file(it)));
    }
    let model = pages::model(code, file);
    for element in code.annotations().filter(|it| it.call.name == markup::ELEMENT) {
        let tag = element.call.nth(0).and_then(|it| code.text(it)).unwrap_or_default();
        if let Some(name) = tag.strip_prefix("vc:") {
            invoke_named(code, out, &name.replace('-', ""), element.spot);
        }
        for (name, value) in element.call.keywords() {
            let value = code.follow(value);
            let (Some(text), at) = (code.text(value), code.spot(value)) else { continue };
            match (name, &model) {
                ("name", _) => render_nearby(code, out, &text, at),
                ("asp-for" | "asp-validation-for" | "for", Some(model)) => {
                    link_path(code, out, model.clone(), &text, at)
                }
                _ => {}
            }
        }
    }
}

/// `View()`, `View(cart)` or `View("Empty")`.
fn render(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let at = code.spot(call.at);
    let class = code.parent(at.from)?;
    let named = first_text(code, call);
    let first = call.nth(0).map(|it| code.type_of(it));
    if named.is_none()
        && first.and_then(|it| code.outside_class_of(&it)).is_some_and(|it| it == "string")
    {
        return None;
    }
    let (folders, default) = match component_name(code, class) {
        Some(name) => {
            let folders = SHARED_FOLDERS
                .iter()
                .chain(&["Pages", "Views"])
                .map(|it| format!("{it}/Components/{name}"));
            (folders.collect(), "Default".to_owned())
        }
        None => {
            let Controller { name, area, .. } = Controller::of(code, class)?;
            let area = area.map(|it| format!("Areas/{it}/")).unwrap_or_default();
            let own = [
                format!("{area}Views/{name}"),
                format!("{area}Features/{name}"),
                format!("{area}Views/Shared"),
            ];
            (
                Vec::from_iter(own.into_iter().chain(SHARED_FOLDERS.map(String::from))),
                action_name(code, &[at.from]),
            )
        }
    };
    let (name, at) = named.unwrap_or((default, at));
    let root = projects::folder_of(code, code.file());
    out.call(at, find(code, folders.iter().filter_map(|it| root.join(it)), &name)?);
    Some(())
}

/// A partial view or a layout, which lies beside or above the file or in a shared folder.
fn render_nearby(code: &mut Code, out: &mut Output, name: &str, at: Spot) {
    let root = projects::folder_of(code, code.file());
    let above = code.path().ancestors().filter(|it| it.as_str().len() > root.as_str().len());
    let above = above.flat_map(|it| [it.join("Shared"), Some(it)].into_iter().rev().flatten());
    let shared = SHARED_FOLDERS.iter().filter_map(|it| root.join(it));
    find(code, above.chain(shared), name).into_iter().for_each(|view| out.call(at, view));
}

fn find(code: &Code, mut folders: impl Iterator<Item = RepoPath>, name: &str) -> Option<SymbolRef> {
    let name = format!("{}.cshtml", name.trim_end_matches(".cshtml"));
    let file = match name.trim_start_matches('~').strip_prefix('/') {
        Some(whole) => code.file_at(&projects::folder_of(code, code.file()).join(whole)?),
        None => folders.find_map(|it| code.file_at(&it.join(&name)?)),
    };
    file.map(class_of_file)
}

fn first_text(code: &mut Code, call: &Call) -> Option<(String, Spot)> {
    let given = call.argument(0, "viewName")?;
    Some((code.text(given)?, code.spot(given)))
}

fn component_name(code: &mut Code, class: SymbolRef) -> Option<String> {
    let symbol = code.symbol(class);
    let short = symbol.name.strip_suffix("ViewComponent");
    let is_one = symbol.kind == SymbolKind::Class
        && (short.is_some()
            || !symbol.bases.is_empty() && code.derives_from(class, "ViewComponent"));
    if !is_one {
        return None;
    }
    let given =
        attributes::find(code, &[class], "ViewComponent").and_then(|it| it.call.keyword("Name"));
    given.and_then(|it| code.text(it)).or(Some(short.unwrap_or(&symbol.name).to_owned()))
}

fn invoke_named(code: &mut Code, out: &mut Output, name: &str, at: Spot) {
    for component in
        projects::in_reach(code, code.provided(("view component", name.to_lowercase())))
    {
        invoke(code, out, component.symbol, at);
    }
}

fn invoke(code: &mut Code, out: &mut Output, component: SymbolRef, at: Spot) {
    let method = ["InvokeAsync", "Invoke"].iter().find_map(|it| code.member_of(component, it));
    method.into_iter().for_each(|it| out.call(at, it));
}
