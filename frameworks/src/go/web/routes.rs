//! The calls that add routes, groups and middleware to a router.

use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Guard, Identity, Mount, Output, Route, Spot, lists,
};

use super::Library::{self, Chi, Echo, Gin, Gorilla, Standard};
use super::gorilla;
use super::handlers::{Handler, middleware};
use super::routers::{Router, default_mux, routers};
use crate::go::packages::qualified;
use crate::go::text::Reader;
use crate::locals;
use crate::notation::{from_braces, from_colons, method_named};

/// The rest of a path, whatever it is.
pub(super) const REST: &str = "{path:*}";

/// One call on one router.
pub(super) struct Site<'w> {
    pub call: Call<'w>,
    pub router: Router,
    pub at: Spot,
}

/// What a call registers, before its handler is looked at.
pub(super) struct Registration {
    pub methods: Vec<String>,
    pub path: String,
    pub name: String,
    pub handler: Option<ExprRef>,
    pub middleware: Vec<ExprRef>,
}

pub(super) fn link(code: &mut Code, library: Library, out: &mut Output) {
    let (mut chained, mut mounts) = (None, Vec::new());
    for call in code.calls().filter(|it| is_of_interest(library, it)) {
        let Some(receiver) = call.receiver.filter(|_| code.target(call.callee).is_none()) else {
            continue;
        };
        let all = match qualified(code, call.callee) {
            Some(("net/http", _)) => vec![default_mux(code)],
            _ => routers(code, receiver),
        };
        for router in all.into_iter().filter(|it| it.library == library) {
            serve(&router, out);
            let site = Site { call, router, at: code.spot(call.at) };
            match (library, call.name) {
                (_, "Use" | "Pre") => site.guard(code, &call, out),
                (Gorilla, _) => {
                    mounts.extend(gorilla::link(
                        code,
                        &site,
                        chained.get_or_insert_with(|| locals::chained_calls(code)),
                        out,
                    ));
                }
                (_, "Group" | "Route" | "With") => site.group(code, out),
                _ => {
                    let read =
                        |code: &mut Code, reader: &mut Reader| site.registration(code, reader);
                    for registration in
                        Reader::default().for_each_row(code, read).into_iter().flatten()
                    {
                        mounts.extend(site.register(code, registration, out));
                    }
                }
            }
        }
    }
    // A router that is mounted at a known path, or else below a configured one, is listed once.
    let has_known_twin = |it: &Mount| {
        mounts.iter().any(|other| {
            (&other.parent, &other.child) == (&it.parent, &it.child) && other.prefix != UNKNOWN
        })
    };
    mounts
        .iter()
        .filter(|it| it.prefix != UNKNOWN || !has_known_twin(it))
        .for_each(|it| out.mount(it.clone()));
}

pub(super) fn serve(router: &Router, out: &mut Output) {
    if router.is_root {
        out.serve(router.identity.clone());
    }
}

/// Whether this file is a test, and the router is made or received by other code. What a test does
/// with such a router says nothing about the application.
pub(super) fn is_borrowed_by_test(code: &Code, router: &Identity) -> bool {
    let file = match router {
        Identity::Made(it) => it.0,
        Identity::Local(it) => it.0,
        Identity::Symbol(it) => it.file,
        Identity::Named(_) => return false,
    };
    code.role() == Role::Test && code.role_of(file) != Role::Test
}

impl Site<'_> {
    /// Adds the middleware of the call `given`, as from this site on.
    pub fn guard(&self, code: &mut Code, given: &Call, out: &mut Output) {
        let Router { library, identity, is_root } = &self.router;
        if is_borrowed_by_test(code, identity) {
            return;
        }
        // These look their middleware up when a request comes, and not when a route is added.
        let is_for_all = *library == Gorilla || *library == Echo && *is_root;
        for middleware in Vec::from_iter(given.positional().flat_map(|it| middleware(code, it))) {
            let after = (!is_for_all).then_some(self.at);
            out.guard(Guard { router: identity.clone(), middleware, prefix: String::new(), after });
        }
    }

    pub fn mount(&self, child: Identity, prefix: &str, middleware: Vec<SymbolRef>) -> Mount {
        Mount {
            middleware,
            ..Mount::new(Some(self.router.identity.clone()), child, prefix, self.at)
        }
    }

    /// Adds the routes. Where the handler is itself a router, it gives the mounts instead.
    pub fn register(&self, code: &mut Code, given: Registration, out: &mut Output) -> Vec<Mount> {
        let mut mounts = Vec::new();
        let handler = given.handler.map(|it| Handler::at(code, it)).unwrap_or_default();
        let mut around =
            Vec::from_iter(given.middleware.iter().flat_map(|&it| middleware(code, it)));
        around.extend(&handler.middleware);
        for child in handler.routers.iter().filter(|it| !is_borrowed_by_test(code, &it.identity)) {
            // Only chi tells a router of its own which part of the path is left.
            let is_relative = self.call.name == "Mount" && child.library == Chi;
            let relative = given.path.strip_suffix(REST).filter(|_| is_relative);
            let prefix = relative.or(handler.stripped.as_deref()).unwrap_or_default();
            mounts.push(self.mount(
                child.identity.clone(),
                prefix.trim_end_matches('/'),
                around.clone(),
            ));
        }
        for method in given.methods.iter().filter(|_| handler.routers.is_empty()) {
            let method =
                if method.contains(UNKNOWN) || method.is_empty() { ANY_METHOD } else { method };
            out.route(Route {
                router: Some(self.router.identity.clone()),
                name: given.name.as_str().into(),
                middleware: around.clone(),
                ..Route::new(method, &given.path, self.at, handler.function)
            });
        }
        mounts
    }

    fn group(&self, code: &mut Code, out: &mut Output) {
        let (call, library) = (self.call, self.router.library);
        let mut arguments = call.positional();
        let path = if library != Chi || call.name == "Route" { arguments.next() } else { None };
        let prefix = path
            .map_or_else(String::new, |it| notation(library, &Reader::default().text(code, it)));
        let mut around = Vec::new();
        if library == Chi && call.name != "With" {
            // `r.Route("/carts", func(r chi.Router) {…})` hands the new router to the function.
            let function = arguments.next().and_then(|it| code.callable(it));
            if let Some(inner) =
                function.and_then(|it| locals::parameter(code, it, 0)).map(Identity::Local)
                && !is_borrowed_by_test(code, &inner)
            {
                out.mount(Mount::new(Some(Identity::Made(call.at)), inner, "", self.at));
            }
        } else {
            around.extend(arguments.flat_map(|it| middleware(code, it)));
        }
        out.mount(self.mount(Identity::Made(call.at), &prefix, around));
    }

    fn registration(&self, code: &mut Code, reader: &mut Reader) -> Option<Registration> {
        let (name, library) = (self.call.name, self.router.library);
        let mut arguments = self.call.positional();
        let mut methods = match (library, name) {
            (Gin, "Handle") | (Echo, "Add") | (Chi, "Method" | "MethodFunc") => {
                vec![reader.text(code, arguments.next()?)]
            }
            (_, "Match") => {
                code.items(arguments.next()?).into_iter().map(|it| reader.text(code, it)).collect()
            }
            (Gin, _) if name.starts_with("Static") => vec!["GET".to_owned(), "HEAD".to_owned()],
            (Echo, "Static" | "StaticFS" | "File" | "FileFS") => vec!["GET".to_owned()],
            _ => vec![method_named(name).unwrap_or(ANY_METHOD).to_owned()],
        };
        let mut path = reader.text(code, arguments.next()?);
        if matches!(library, Standard | Chi)
            && let Some((method, rest)) = path.split_once([' ', '\t'])
        {
            (methods, path) = (vec![method.to_owned()], rest.trim_start().to_owned());
        }
        let mut path = notation(library, &path);
        if lists("Mount Static StaticFS", name) {
            path = format!("{}/{REST}", path.trim_end_matches('/'));
        }
        let serves_files = lists("Static* File*", name);
        let mut middleware =
            Vec::from_iter(arguments.filter(|_| !serves_files).map(|it| reader.cell(code, it)));
        // gin takes the handler after its middleware, and echo before.
        let handler = if library == Gin || middleware.is_empty() {
            middleware.pop()
        } else {
            Some(middleware.remove(0))
        };
        Some(Registration { methods, path, name: String::new(), handler, middleware })
    }
}

fn is_of_interest(library: Library, call: &Call) -> bool {
    let is_verb = |in_capitals: bool| {
        method_named(call.name).is_some()
            && in_capitals == call.name.bytes().all(|it| it.is_ascii_uppercase())
    };
    match (library, call.name) {
        (Standard, name) => matches!(name, "Handle" | "HandleFunc"),
        (_, "Use") | (Gin | Echo | Chi, "Group") | (Gin | Chi | Gorilla, "Handle") => true,
        (Gorilla, name) => matches!(name, "HandleFunc" | "Handler" | "HandlerFunc" | "Subrouter"),
        (Gin | Echo, "Any" | "Match" | "Static" | "StaticFS") => true,
        (Gin, name) => matches!(name, "StaticFile" | "StaticFileFS") || is_verb(true),
        (Echo, "Add") => call.nth(2).is_some(),
        (Echo, name) => matches!(name, "Pre" | "File" | "FileFS") || is_verb(true),
        (Chi, "Route" | "With" | "Mount" | "HandleFunc" | "Method" | "MethodFunc") => true,
        (Chi, _) => is_verb(false) && call.nth(1).is_some(),
    }
}

fn notation(library: Library, path: &str) -> String {
    match library {
        Gin | Echo => from_colons(path),
        Gorilla => from_braces(path),
        Chi => {
            path.strip_suffix('*').map_or_else(|| from_braces(path), |it| from_braces(it) + REST)
        }
        Standard => {
            // A pattern may start with a host.
            let start = path.find('/').filter(|_| !path.starts_with(UNKNOWN));
            let path = &path[start.unwrap_or(0)..];
            match path.strip_suffix("{$}") {
                Some(exact) => from_braces(exact),
                // `/` also gets every request that fits nothing else, which says nothing about a client.
                None if path.ends_with('/') && path != "/" => from_braces(path) + REST,
                None => from_braces(path),
            }
        }
    }
}
