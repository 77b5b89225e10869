//! Razor Pages: a view with `@page`, and the `OnGet` and `OnPost` methods of its model.

use kg_languages::csharp::markup;
use kg_model::{FileIx, RepoPath, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Route, Type};

use super::{filters, serve};
use crate::dotnet::markup::class_of_file;
use crate::dotnet::{attributes, projects};
use crate::notation::from_braces;

const VERBS: &[&str] = &["Get", "Post", "Put", "Patch", "Delete", "Head", "Options"];

pub(super) struct Handler<'w> {
    pub method: SymbolRef,
    pub verb: &'static str,
    /// The `Update` of `OnPostUpdateAsync`.
    pub name: &'w str,
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    if code.path().extension() != Some("cshtml") {
        return;
    }
    let view = class_of_file(code.file());
    let Some(page) = attributes::find(code, &[view], markup::PAGE) else { return };
    let template = page.call.nth(0).map(|it| code.partial_text(it)).unwrap_or_default();
    let own = match Location::of(code, code.file()) {
        Some(Location { area, page, .. }) => format!("{}/{page}", area.unwrap_or_default()),
        None => format!("{}/{}", kg_model::routes::UNKNOWN, code.path().stem()),
    };
    let starts = match template.starts_with(['/', '~']) {
        true => vec![""],
        false => Vec::from_iter(own.strip_suffix("/Index").into_iter().chain([own.as_str()])),
    };
    let mut handlers = handlers(code, code.file());
    handlers.iter().for_each(|it| out.call(code.spot_of(it.method), view));
    // A page is shown even if no method handles the request.
    if !handlers.iter().any(|it| it.verb == "Get" && it.name.is_empty()) {
        handlers.insert(0, Handler { method: view, verb: "Get", name: "" });
    }
    let holder = holder(code, code.file());
    let classes = code.lineage(holder);
    let middleware =
        if classes.is_empty() { classes } else { filters::of_action(code, &classes, &[]) };
    handlers.retain(|it| !it.name.is_empty() || !template.contains("{handler}"));
    for Handler { method, verb, name } in handlers {
        let tail =
            template.trim_start_matches('~').replace("{handler?}", name).replace("{handler}", name);
        for start in &starts {
            let path = from_braces(format!("{start}/{tail}").trim_end_matches('/'));
            let route = Route::new(verb, path, page.spot, Some(method));
            serve(code, out, Route { middleware: middleware.clone(), ..route });
        }
    }
}

/// Where a file lies below a `Pages` folder.
pub(super) struct Location<'w> {
    pub area: Option<&'w str>,
    /// Without the extension, as in `Basket/Checkout`.
    pub page: &'w str,
    pub root: RepoPath,
}

impl<'w> Location<'w> {
    pub fn of(code: &Code<'_, 'w>, file: FileIx) -> Option<Self> {
        let (path, project) = (code.path_of(file), projects::folder_of(code, file));
        let is_root =
            |it: &RepoPath| it.file_name() == "Pages" && it.as_str().len() > project.as_str().len();
        let root = path.ancestors().filter(is_root).last()?;
        let (above, below) = path.as_str().split_at(root.as_str().len());
        let mut folders = above.rsplit('/').skip(1);
        let area = folders.next().filter(|_| folders.next() == Some("Areas"));
        Some(Self {
            area,
            page: below[1..].trim_end_matches(".cs").trim_end_matches(".cshtml"),
            root,
        })
    }
}

/// The type that `@model` names.
pub(super) fn model(code: &mut Code, view: FileIx) -> Option<Type> {
    let written = attributes::find(code, &[class_of_file(view)], markup::MODEL)?.call.nth(0)?;
    Some(code.spelled_type(written))
}

pub(super) fn handlers<'w>(code: &mut Code<'_, 'w>, page: FileIx) -> Vec<Handler<'w>> {
    let holder = holder(code, page);
    let mut all = Vec::<Handler>::new();
    for method in Vec::from_iter(code.lineage(holder).into_iter().flat_map(|it| code.children(it)))
    {
        let symbol = code.symbol(method);
        let Some(rest) = symbol.name.strip_prefix("On") else { continue };
        let Some((verb, name)) = VERBS.iter().find_map(|&it| Some((it, rest.strip_prefix(it)?)))
        else {
            continue;
        };
        let name = name.strip_suffix("Async").unwrap_or(name);
        let is_handler = symbol.kind == SymbolKind::Method
            && symbol.is_exported()
            && !symbol.is_static
            && !name.starts_with(char::is_lowercase)
            && attributes::find(code, &[method], "NonHandler").is_none();
        if is_handler && !all.iter().any(|it| (it.verb, it.name) == (verb, name)) {
            all.push(Handler { method, verb, name });
        }
    }
    all
}

/// A page without a model has its handlers in `@functions`.
fn holder(code: &mut Code, page: FileIx) -> SymbolRef {
    model(code, page).and_then(|it| code.class_of(&it)).unwrap_or(class_of_file(page))
}
