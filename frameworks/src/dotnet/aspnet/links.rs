//! Redirects, forms and links that name an action or a page.
//!
//! A link is only a possible use. Every page shows the links of its layout, and would otherwise depend
//! on all that those lead to.

use kg_languages::csharp::markup;
use kg_model::{EdgeKind, FileIx, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Address, Annotation, Call, Code, ExprRef, Output, Request, Spot};

use super::controllers::Controller;
use super::pages::{self, Location};
use crate::dotnet::projects;

const USE: EdgeKind = EdgeKind::References(ReferenceKind::Value);

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let is_on_url = call.receiver.and_then(|it| code.facts().spelled_name(it.1)) == Some("Url");
        match call.name {
            "RedirectToAction"
            | "RedirectToActionPermanent"
            | "CreatedAtAction"
            | "AcceptedAtAction" => _ = call_to_action(code, out, &call, true),
            "Action" if is_on_url => _ = call_to_action(code, out, &call, false),
            "RedirectToPage" | "RedirectToPagePermanent" => {
                _ = call_to_page(code, out, &call, true)
            }
            "Page" if is_on_url => _ = call_to_page(code, out, &call, false),
            "RedirectToRoute" | "CreatedAtRoute" | "AcceptedAtRoute" | "RouteUrl" => {
                if let Some((name, at)) = text(code, call.argument(0, "routeName")) {
                    out.request(Request::new(None, Address::Name(name.into()), at));
                }
            }
            _ => {}
        }
    }
    if code.path().extension() == Some("cshtml") {
        for element in code.annotations().filter(|it| it.call.name == markup::ELEMENT) {
            link_element(code, out, &element);
        }
    }
}

/// `RedirectToAction("Show", "Carts")`.
fn call_to_action(code: &mut Code, out: &mut Output, call: &Call, is_sure: bool) -> Option<()> {
    let (action, at) = text(code, call.argument(0, "actionName"))?;
    let own = code.parent(code.spot(call.at).from).and_then(|it| Controller::of(code, it));
    let given = call.argument(1, "controllerName").filter(|&it| {
        let ty = code.type_of(it);
        code.outside_class_of(&ty).is_some_and(|it| it == "string")
    });
    let controller = match given {
        Some(name) => {
            let name = code.text(name)?;
            Controller::named(code, &name, own.and_then(|it| it.area).as_deref())
        }
        None => own.or_else(|| controller_of_view(code, None, None)),
    };
    let methods = actions(code, &controller?, &action, "GET");
    methods.iter().for_each(|&it| out.edge(at, it, USE, is_sure && methods.len() == 1));
    Some(())
}

/// `RedirectToPage("./Success")`.
fn call_to_page(code: &mut Code, out: &mut Output, call: &Call, is_sure: bool) -> Option<()> {
    let (name, at) = text(code, call.argument(0, "pageName"))?;
    let handler = text(code, call.argument(1, "pageHandler")).map(|it| it.0).unwrap_or_default();
    let page = page_named(code, &name, None)?;
    out.edge(at, handler_of(code, page, "GET", &handler)?, USE, is_sure);
    Some(())
}

fn link_element(code: &mut Code, out: &mut Output, element: &Annotation) -> Option<()> {
    let call = element.call;
    let (tag, _) = text(code, call.nth(0))?;
    let [action, controller, page, handler, area, method] =
        ["asp-action", "asp-controller", "asp-page", "asp-page-handler", "asp-area", "method"]
            .map(|it| text(code, call.keyword(it)));
    let is_computed = |name, text: &Option<_>| call.keyword(name).is_some() && text.is_none();
    if is_computed("asp-controller", &controller)
        || is_computed("asp-page", &page)
        || is_computed("asp-page-handler", &handler)
    {
        return None;
    }
    let is_link = tag == "a";
    let verb = if is_link || method.is_some_and(|it| it.0.eq_ignore_ascii_case("get")) {
        "GET"
    } else {
        "POST"
    };
    let area = area.map(|it| it.0);
    if let Some((action, at)) = action {
        let controller = controller_of_view(code, controller.map(|it| it.0), area)?;
        let methods = actions(code, &controller, &action, verb);
        methods.iter().for_each(|&it| out.edge(at, it, USE, !is_link && methods.len() == 1));
    } else if let Some(at) = handler.as_ref().or(page.as_ref()).map(|it| it.1) {
        let page = match page {
            Some((name, _)) => page_named(code, &name, area)?,
            None => code.file(),
        };
        let handler = handler.map(|it| it.0).unwrap_or_default();
        out.edge(at, handler_of(code, page, verb, &handler)?, USE, !is_link);
    } else if let Some(url) = call.keyword("action") {
        let verb = if call.keyword("method").is_some() { verb } else { "GET" };
        let address = Address::Guess(code.partial_text(url).trim_start_matches('~').to_owned());
        out.request(Request::new(Some(verb), address, code.spot(url)));
    }
    Some(())
}

/// A view that names no controller means the one whose folder it lies in.
fn controller_of_view(
    code: &mut Code,
    name: Option<String>,
    area: Option<String>,
) -> Option<Controller> {
    let after = |folder| {
        code.path().as_str().split('/').skip_while(|it| *it != folder).nth(1).map(String::from)
    };
    let (name, area) = (name.or_else(|| after("Views"))?, area.or_else(|| after("Areas")));
    Controller::named(code, &name, area.as_deref().filter(|it| !it.is_empty()))
}

fn actions(code: &mut Code, controller: &Controller, name: &str, verb: &str) -> Vec<SymbolRef> {
    let mut all = controller.actions(code);
    all.retain(|it| it.name.eq_ignore_ascii_case(name) && it.answers(code, verb));
    // `[HttpPost]` wins over an overload that takes any verb.
    if all.len() > 1 && all.iter().any(|it| !it.answers(code, "")) {
        all.retain(|it| !it.answers(code, ""));
    }
    all.iter().map(|it| it.methods[0]).collect()
}

fn page_named(code: &Code, name: &str, area: Option<String>) -> Option<FileIx> {
    let (project, own) = (projects::folder_of(code, code.file()), Location::of(code, code.file()));
    let folder = match (name.starts_with('/'), area, own) {
        (false, ..) => code.path().folder(),
        (true, Some(area), _) if !area.is_empty() => {
            project.join(&format!("Areas/{area}/Pages"))?
        }
        (true, None, Some(own)) => own.root,
        (true, ..) => project.join("Pages")?,
    };
    code.file_at(&folder.join(&format!("{}.cshtml", name.trim_start_matches('/')))?)
}

fn handler_of(code: &mut Code, page: FileIx, verb: &str, name: &str) -> Option<SymbolRef> {
    let mut all = pages::handlers(code, page).into_iter();
    Some(
        all.find(|it| it.verb.eq_ignore_ascii_case(verb) && it.name.eq_ignore_ascii_case(name))?
            .method,
    )
}

fn text(code: &mut Code, given: Option<ExprRef>) -> Option<(String, Spot)> {
    Some((code.text(given?)?, code.spot(given?)))
}
