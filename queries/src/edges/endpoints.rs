//! The endpoints of the graph, and those that a user means by `POST /users/7`.

use kg_model::routes::{METHODS, PathPattern, UNKNOWN, Url, methods_agree};
use kg_model::{RepoPath, node_key};
use kg_reply::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Context, shipped};

/// An endpoint with its handler.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(from = "EndpointRow")]
#[schemars(!from)]
pub(crate) struct Endpoint {
    pub method: String,
    /// With each parameter as `{name}`, and `{?}` for a part that could not be worked out.
    pub path: String,
    /// Whether all of the path could be worked out.
    pub complete: bool,
    /// The handler's id. It is null if the handler is outside the project, or was not found.
    pub id: Option<String>,
    pub name: Option<String>,
    /// The handler's place, or else the route's.
    pub file: RepoPath,
    pub line: u32,
    /// The id of the `Endpoint` node.
    pub endpoint: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub route_name: String,
    pub framework: String,
    /// Whether a test declares it, for an application of its own.
    pub is_test: bool,
    pub declared_file: RepoPath,
    pub declared_line: u32,
    #[serde(skip)]
    pub pattern: PathPattern,
}

#[derive(Deserialize)]
struct EndpointRow {
    endpoint: String,
    method: String,
    pattern: PathPattern,
    route_name: String,
    framework: String,
    is_test: bool,
    declared_file: RepoPath,
    declared_line: u32,
    id: Option<String>,
    name: Option<String>,
    file: Option<RepoPath>,
    line: Option<u32>,
}

/// A method and a URL or a path, as a user types them.
pub(crate) struct TypedRoute<'t> {
    pub method: &'static str,
    pub path: &'t str,
}

impl Endpoint {
    /// By path and method.
    pub fn all(context: &Context) -> Result<Vec<Self>, Error> {
        if context.summary().endpoints == 0 {
            return Ok(Vec::new());
        }
        let mut all: Vec<Self> = context.rows(shipped::ENDPOINTS, json!({}))?;
        all.sort_by(|a, b| a.order().cmp(&b.order()));
        Ok(all)
    }

    /// Those that a target such as `POST /users/7` means. `None` if it is no route.
    pub fn meant_by(context: &Context, typed: &str) -> Result<Option<Vec<Self>>, Error> {
        let route = TypedRoute::parse(typed).filter(TypedRoute::has_path);
        if route.is_none() && !typed.contains("#endpoint") {
            return Ok(None);
        }
        let all = Self::all(context)?;
        Ok(Some(match route {
            Some(route) => route.best(&all).into_iter().cloned().collect(),
            None => all.into_iter().filter(|it| it.endpoint == typed).collect(),
        }))
    }

    pub fn key(&self) -> i64 {
        node_key(&self.endpoint)
    }

    /// As in `GET /users/{id}`.
    pub fn title(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// As in `read_user api/users.py:12`.
    pub fn handler(&self) -> String {
        let name = self.name.as_deref().unwrap_or("(no handler in the project)");
        format!("{name} {}:{}", self.file, self.line)
    }

    fn order(&self) -> impl Ord {
        let method = METHODS.iter().position(|it| *it == self.method);
        (!self.complete, &self.path, method, &self.endpoint)
    }
}

impl From<EndpointRow> for Endpoint {
    fn from(row: EndpointRow) -> Self {
        let EndpointRow { endpoint, method, pattern, route_name, framework, id, name, .. } = row;
        Self {
            path: pattern.shown(),
            complete: pattern.is_complete(),
            file: row.file.unwrap_or_else(|| row.declared_file.clone()),
            line: row.line.unwrap_or(row.declared_line),
            declared_file: row.declared_file,
            declared_line: row.declared_line,
            is_test: row.is_test,
            method,
            id,
            name,
            endpoint,
            route_name,
            framework,
            pattern,
        }
    }
}

impl<'t> TypedRoute<'t> {
    /// `None` unless the text starts with a method.
    pub fn parse(typed: &'t str) -> Option<Self> {
        let (first, path) = typed.trim().split_once(' ').unwrap_or((typed.trim(), ""));
        let method = METHODS.iter().find(|it| it.eq_ignore_ascii_case(first))?;
        Some(Self { method, path: path.trim() })
    }

    pub fn has_path(&self) -> bool {
        self.path.starts_with(['/', '{']) || self.path.contains("://")
    }

    /// The endpoints that a server would choose among. A path that is typed as kg shows it wins.
    pub fn best<'e>(&self, all: &'e [Endpoint]) -> Vec<&'e Endpoint> {
        let is_parameter = |it: &str| it.starts_with(['{', ':', '<']);
        let segments = self.path.split('/').map(|it| if is_parameter(it) { UNKNOWN } else { it });
        let url = Url::parse(&Vec::from_iter(segments).join("/"));
        let rank = |it: &'e Endpoint| {
            let fit = it.pattern.fit(&url).filter(|_| methods_agree(&it.method, self.method))?;
            let is_exact = it.path == self.path;
            (is_exact || fit.is_sure() || !it.complete)
                .then_some(((!it.is_test, is_exact, fit, it.method == self.method), it))
        };
        let ranked = Vec::from_iter(all.iter().filter_map(rank));
        let best = ranked.iter().map(|it| it.0).max();
        ranked.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect()
    }
}
