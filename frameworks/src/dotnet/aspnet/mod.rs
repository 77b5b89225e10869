//! ASP.NET Core: controllers, minimal APIs, Razor Pages and views.

mod controllers;
mod conventional;
mod filters;
mod links;
mod minimal;
mod pages;
mod views;

use kg_resolvers::framework::{Code, Framework, Identity, Output, OutsideBase, Provisions, Route};

use super::projects;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "aspnet",
    families: &["csharp"],
    packages: &[
        "Microsoft.AspNetCore",
        "Microsoft.NET.Sdk.Web",
        "Microsoft.NET.Sdk.Razor",
        "Microsoft.NET.Sdk.BlazorWebAssembly",
    ],
    types: include_str!("aspnet.types"),
    inert_decorators: "NonAction Authorize AllowAnonymous",
    // These call only what a subclass overrides, and an override is alive with its class.
    bases: &[
        OutsideBase { names: "Controller ControllerBase", calls: "", finds_subclasses: true },
        OutsideBase {
            names: "PageModel",
            calls: "OnGet* OnPost* OnPut* OnDelete* OnPatch* OnHead* OnOptions*",
            finds_subclasses: false,
        },
        OutsideBase { names: "ViewComponent", calls: "Invoke InvokeAsync", finds_subclasses: true },
        OutsideBase { names: "TagHelper", calls: "", finds_subclasses: true },
    ],
    provide,
    link,
    ..Framework::BLANK
};

fn provide(code: &mut Code, provisions: &mut Provisions) {
    controllers::provide(code, provisions);
    conventional::provide(code, provisions);
    filters::provide(code, provisions);
    minimal::provide(code, provisions);
    views::provide(code, provisions);
}

fn link(code: &mut Code, out: &mut Output) {
    controllers::link(code, out);
    minimal::link(code, out);
    filters::link(code, out);
    pages::link(code, out);
    views::link(code, out);
    links::link(code, out);
}

/// Stands for the server of this file's project.
fn server(code: &Code, out: &mut Output) -> Identity {
    let server =
        Identity::Named(format!("aspnet {}", projects::folder_of(code, code.file())).into());
    out.serve(server.clone());
    out.ignore_case_of_paths();
    server
}

/// Adds a route whose path starts at the root of the server.
pub(super) fn serve(code: &Code, out: &mut Output, route: Route) {
    let router = Some(server(code, out));
    out.route(Route { router, ..route });
}
