//! What an outline says first of an application: its frameworks, its routes and its models.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use kg_model::RepoPath;
use kg_reply::Error;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::overview::Landmark;
use crate::edges::endpoints::Endpoint;
use crate::{Context, shipped};

const MAX_ROUTE_GROUPS: usize = 10;
const MAX_MODELS: usize = 12;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(super) struct Application {
    frameworks: Vec<String>,
    routes_total: usize,
    /// The largest groups of routes, by the start of their paths.
    route_groups: Vec<RouteGroup>,
    models: Vec<Landmark>,
    models_total: usize,
    /// The file that declares the most routes, and that of the most central model.
    #[serde(skip)]
    pub key_files: Vec<RepoPath>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct RouteGroup {
    prefix: String,
    routes: usize,
}

impl Application {
    pub fn of(context: &Context) -> Result<Self, Error> {
        let frameworks = context.summary().frameworks.clone();
        if frameworks.is_empty() {
            return Ok(Self::default());
        }
        let (mut endpoints, mut counts) = (Endpoint::all(context)?, BTreeMap::<_, usize>::new());
        endpoints.retain(|it| !it.is_test);
        endpoints.iter().for_each(|it| *counts.entry(prefix_of(&it.path)).or_default() += 1);
        let groups = counts.into_iter().map(|(prefix, routes)| RouteGroup { prefix, routes });
        let mut route_groups = Vec::from_iter(groups);
        route_groups.sort_by_key(|it| Reverse(it.routes));
        route_groups.truncate(MAX_ROUTE_GROUPS);
        let mut models: Vec<Landmark> = context.rows(shipped::MODELS, json!({}))?;
        let models_total = models.len();
        models.truncate(MAX_MODELS);
        let mut by_file = BTreeMap::<_, usize>::new();
        endpoints.iter().for_each(|it| *by_file.entry(&it.declared_file).or_default() += 1);
        let routes_file = by_file.into_iter().max_by_key(|it| it.1).map(|it| it.0);
        let key_files =
            routes_file.into_iter().chain(models.first().map(|it| &it.file)).cloned().collect();
        Ok(Self {
            frameworks,
            routes_total: endpoints.len(),
            route_groups,
            models,
            models_total,
            key_files,
        })
    }

    /// With at most `most` items in each list.
    pub fn text(&self, most: usize) -> String {
        let groups =
            self.route_groups.iter().take(most).map(|it| format!("{} ({})", it.prefix, it.routes));
        let models = self.models.iter().take(most).map(|it| it.name.clone());
        let lists = [
            ("frameworks: ".to_owned(), self.frameworks.clone()),
            (format!("routes: {}, most under ", self.routes_total), groups.collect()),
            (format!("models: {}, the most central being ", self.models_total), models.collect()),
        ];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        lists.map(|(title, items)| format!("{title}{}\n", items.join(", "))).collect()
    }
}

/// A path up to its first segment that says what it is about: `/api/v1/users` for `/api/v1/users/{id}`.
fn prefix_of(path: &str) -> String {
    let is_version = |it: &str| {
        it.strip_prefix('v').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    let segments = Vec::from_iter(path.split('/').filter(|it| !it.is_empty()));
    let general = segments.iter().take_while(|it| **it == "api" || is_version(it)).count();
    format!("/{}", segments[..segments.len().min(general + 1)].join("/"))
}
