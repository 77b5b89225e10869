//! `routes`: the endpoints of an application, and the requests that lead to none.

mod across;

use std::collections::HashMap;
use std::ops::Range;

use kg_model::RepoPath;
use kg_model::routes::{ANY_METHOD, UNKNOWN, methods_agree};
use kg_reply::listing::{aligned, by_file, counted};
use kg_reply::{Answer, Bounds, Coverage, Error, Found, Outcome, Typed, on_page, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::across::{Joined, Repository};
use crate::edges::confidence::Provenance;
use crate::edges::endpoints::{Endpoint, TypedRoute};
use crate::edges::site::{self, Site, Unresolved};
use crate::explain::Explain;
use crate::scope::PathFilter;
use crate::{Context, Question, shipped};

/// The text lists the clients of each route where no more routes than this match.
const MAX_ROUTES_WITH_CLIENTS: usize = 5;
/// A route lists no more clients than this. `refs` lists all.
const MAX_CLIENTS_LISTED: usize = 10;

/// List HTTP endpoints with their handlers, and requests that match none
///
/// Each has its method, its full path, its handler and its middleware. A pattern that leaves only a
/// few also lists their clients. `'POST /users/7'` is a target for every other question.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct RoutesRequest {
    /// Part of a path or name, or a URL; may start with a method
    pattern: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
    #[command(flatten)]
    #[serde(flatten)]
    explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Debug)]
pub struct Routes {
    routes: Vec<Route>,
    unmatched: Vec<Unresolved>,
    frameworks: Vec<String>,
    coverage: Coverage,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Route {
    #[serde(flatten)]
    endpoint: Endpoint,
    /// Outermost first.
    middleware: Vec<Middleware>,
    /// The project's own source comes first.
    clients: Vec<Client>,
    clients_total: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Middleware {
    #[serde(skip_serializing)]
    endpoint: String,
    id: String,
    name: String,
    file: RepoPath,
    line: u32,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Client {
    #[serde(skip_serializing)]
    endpoint: String,
    #[serde(flatten)]
    site: Site,
    #[serde(flatten)]
    provenance: Provenance,
    /// Only for a client in another checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    repository: Option<String>,
}

impl Question for RoutesRequest {
    type Answer = Routes;

    const CROSSES: bool = true;

    const UNBOUNDED_ON_COMMAND_LINE: bool = true;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Routes, Error> {
        let (paths, typed) = (self.paths.compile()?, self.pattern.as_deref().unwrap_or_default());
        let wanted = TypedRoute::parse(typed)
            .unwrap_or(TypedRoute { method: ANY_METHOD, path: typed.trim() });
        let (all, part) = (Endpoint::all(context)?, wanted.path.to_lowercase());
        let fitting = if wanted.has_path() { wanted.best(&all) } else { Vec::new() };
        let has_part = |text: &str| text.to_lowercase().contains(&part);
        let is_wanted = |it: &&Endpoint| {
            let is_named =
                [&it.path, &it.route_name].into_iter().chain(&it.name).any(|it| has_part(it));
            let is_fitting = fitting.iter().any(|fitting| fitting.endpoint == it.endpoint);
            (is_fitting || is_named && methods_agree(&it.method, wanted.method))
                && (paths.admit(&it.file) || paths.admit(&it.declared_file))
        };
        let is_listed = |it: &Endpoint| !it.is_test || !self.paths.path.is_empty();
        let (listed, of_tests): (_, Vec<_>) =
            all.iter().filter(is_wanted).cloned().partition(is_listed);
        let routes = Route::of(context, listed)?;
        let of_tests = (!of_tests.is_empty()).then(|| {
            let (count, option) =
                (counted(of_tests.len(), "route"), context.audience().option("path", "FOLDER"));
            format!("left out {count} that tests declare; {option} lists those too")
        });

        let mut unmatched: Vec<Unresolved> =
            context.rows(shipped::UNMATCHED_REQUESTS, json!({}))?;
        unmatched.retain(|it| {
            let (method, address) = it.called.split_once(' ').unwrap_or_default();
            methods_agree(method, wanted.method) && has_part(address) && paths.admit(&it.site.file)
        });
        site::quote(context, unmatched.iter_mut().map(|it| (&mut it.site, "")))?;
        unmatched.sort_by(|a, b| a.site.order().cmp(&b.site.order()));
        // A request whose URL is known and fits nothing is likely broken, so it comes first.
        unmatched.sort_by_key(|it| it.called.ends_with(&format!(" {UNKNOWN}")));
        context.note_work("kept the endpoints and the requests that fit the pattern");

        let partial = routes.iter().filter(|it| !it.endpoint.complete).count();
        let partial = (partial > 0).then(|| {
            format!(
                "{{?}} stands for what could not be worked out, in {}",
                counted(partial, "path")
            )
        });
        let unknown = all.is_empty().then(|| {
            "kg found no routes in this checkout; it sees those of the frameworks that docs/frameworks.md lists"
                .to_owned()
        });
        let coverage = context.looked_through(|file| paths.admit(file));
        let coverage =
            coverage.and(context.looked_in(all.iter().map(|it| &it.declared_file).collect()));
        let coverage =
            coverage.notes(partial).notes(of_tests).notes(unknown).notes(paths.warning(context)?);
        Ok(Routes { routes, unmatched, frameworks: context.summary().frameworks.clone(), coverage })
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        across::answer(self, home, others)
    }
}

impl Route {
    fn of(context: &Context, endpoints: Vec<Endpoint>) -> Result<Vec<Self>, Error> {
        let keys = json!({"keys": Vec::from_iter(endpoints.iter().map(Endpoint::key))});
        let places: HashMap<_, _> =
            endpoints.iter().map(|it| it.endpoint.clone()).zip(0..).collect();
        let bare = |endpoint| Self {
            endpoint,
            middleware: Vec::new(),
            clients: Vec::new(),
            clients_total: 0,
        };
        let mut routes = Vec::from_iter(endpoints.into_iter().map(bare));
        for middleware in context.rows::<Middleware>(shipped::MIDDLEWARE, keys.clone())? {
            let place: usize = places[&middleware.endpoint];
            routes[place].middleware.push(middleware);
        }
        let mut clients: Vec<Client> = context.rows(shipped::CLIENTS, keys)?;
        site::quote(context, clients.iter_mut().map(|it| (&mut it.site, "")))?;
        clients.sort_by(|a, b| a.order().cmp(&b.order()));
        for client in clients {
            let route = &mut routes[places[&client.endpoint]];
            route.clients_total += 1;
            route.clients.extend((route.clients_total <= MAX_CLIENTS_LISTED).then_some(client));
        }
        Ok(routes)
    }

    fn cells(&self) -> Vec<String> {
        let Self { endpoint, middleware, clients_total, .. } = self;
        let guards = Vec::from_iter(middleware.iter().map(|it| it.name.as_str())).join(", ");
        let notes = [
            (!endpoint.route_name.is_empty()).then(|| format!("as {}", endpoint.route_name)),
            (!guards.is_empty()).then(|| format!("behind {guards}")),
            (*clients_total > 0).then(|| counted(clients_total, "client")),
        ];
        let notes = Vec::from_iter(notes.into_iter().flatten()).join("; ");
        vec![endpoint.method.clone(), endpoint.path.clone(), endpoint.handler(), notes]
    }

    fn clients_text(&self) -> String {
        let line = |Client { site, provenance, repository, .. }: &Client| {
            let repository = repository.as_ref().map(|it| format!("{it} ")).unwrap_or_default();
            let lead = if provenance.is_sure() { "from" } else { "possibly from" };
            format!(
                "    {lead} {repository}{}:{} {}  {}  {provenance}\n",
                site.file, site.line, site.name, site.source
            )
        };
        let more = self.clients_total - self.clients.len();
        let more = (more > 0).then(|| format!("    and {more} more, which `refs` lists\n"));
        self.clients.iter().map(line).chain(more).collect()
    }
}

impl Client {
    fn order(&self) -> impl Ord {
        (!self.provenance.is_sure(), self.site.order())
    }
}

impl Routes {
    fn on_page(&self, page: &Range<usize>) -> (&[Route], &[Unresolved]) {
        (on_page(&self.routes, 0, page), on_page(&self.unmatched, self.routes.len(), page))
    }
}

impl Answer for Routes {
    fn entries(&self) -> usize {
        self.routes.len() + self.unmatched.len()
    }

    fn total(&self) -> usize {
        self.routes.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.routes.is_empty())
            .or_leads(self.entries() > 0)
            .within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (routes, unmatched) = self.on_page(&page);
        let mut text = format!("{}\n", counted(self.routes.len(), "route"));
        for (route, line) in
            routes.iter().zip(aligned(&Vec::from_iter(routes.iter().map(Route::cells))))
        {
            text += &format!("  {line}\n");
            text.extend(
                (self.routes.len() <= MAX_ROUTES_WITH_CLIENTS).then(|| route.clients_text()),
            );
        }
        text += &format!("requests without a sure route: {}\n", self.unmatched.len());
        text + &by_file(
            unmatched.iter().map(|it| it.site.row(vec![it.called.clone(), it.site.source.clone()])),
        )
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let (routes, unmatched) = self.on_page(&page);
        record! {
            results: routes,
            unmatched: unmatched,
            unmatched_total: self.unmatched.len(),
            frameworks: &self.frameworks,
        }
    }
}
