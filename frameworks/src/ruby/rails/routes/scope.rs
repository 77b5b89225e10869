//! What the blocks around a route add to its path, its name and its controller.

use kg_languages::ruby::inflection::singular;
use kg_model::Name;
use kg_resolvers::framework::{ExprRef, Identity, lists};

use super::path::joined;

#[derive(Clone, Default)]
pub(super) struct Scope {
    /// The engine whose routes these are.
    pub engine: Option<Name>,
    pub path: String,
    pub name: String,
    pub module: String,
    pub controller: Option<String>,
    /// What a shallow route has in place of `path` and `name`.
    pub shallow_path: String,
    pub shallow_name: String,
    pub is_shallow: bool,
    /// Whether a resource around it was declared within `shallow`.
    pub is_in_shallow_resource: bool,
    pub level: Level,
    pub resource: Option<Resource>,
    /// The options that the routes inside inherit, the innermost last.
    pub options: Vec<(Name, ExprRef)>,
    /// The text of each variable of the loops around it.
    pub variables: Vec<(Identity, String)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Level {
    #[default]
    Top,
    /// Directly in the block of `resources` or `resource`.
    Resource,
    Collection,
    Member,
    New,
    Nested,
}

#[derive(Clone)]
pub(super) struct Resource {
    pub name: String,
    pub path: String,
    pub parameter: String,
    pub is_singleton: bool,
}

impl Scope {
    /// The scope of `member`, `collection`, `new` or `nested`.
    pub fn on(&self, level: Level) -> Self {
        let (mut inner, Some(resource)) = (self.clone(), &self.resource) else {
            return self.clone();
        };
        let is_shallow = self.is_shallow && !resource.is_singleton;
        if is_shallow
            && (level == Level::Member || level == Level::Nested && self.is_in_shallow_resource)
        {
            (inner.path, inner.name) = (self.shallow_path.clone(), self.shallow_name.clone());
        }
        let last = match level {
            Level::New => "new".to_owned(),
            _ if resource.is_singleton => String::new(),
            Level::Member => format!(":{}", resource.parameter),
            Level::Nested => format!(":{}_{}", resource.member_name(), resource.parameter),
            _ => String::new(),
        };
        inner.path = joined(&joined(&inner.path, '/', &resource.path), '/', &last);
        if level == Level::Nested {
            inner.name = joined(&inner.name, '_', &resource.member_name());
        }
        Self { level, ..inner }
    }

    /// Directly inside a resource, another resource or a namespace is nested in it.
    pub fn nested(&self) -> Self {
        if self.level == Level::Resource { self.on(Level::Nested) } else { self.clone() }
    }

    /// Whether the action has the resource's own path and name, as `show` does.
    pub fn is_canonical(&self, action: &str) -> bool {
        matches!(self.level, Level::Collection | Level::Member | Level::New)
            && lists("index create new show update destroy", action)
    }

    /// The whole name of a route whose own part of it is `own`.
    pub fn route_name(&self, own: &str) -> String {
        let own = own.trim_matches('/').replace(['-', '/'], "_");
        let member = self.resource.as_ref().map(Resource::member_name).unwrap_or_default();
        let collection = self.resource.as_ref().map(Resource::collection_name).unwrap_or_default();
        let parts: &[&str] = match self.level {
            Level::Nested => &[&self.name, &own],
            Level::Collection => &[&own, &self.name, &collection],
            Level::New => &[&own, "new", &self.name, &member],
            Level::Member => &[&own, &self.name, &member],
            Level::Top | Level::Resource => &[&self.name, &member, &own],
        };
        parts.iter().fold(String::new(), |name, part| joined(&name, '_', part))
    }
}

impl Resource {
    fn member_name(&self) -> String {
        if self.is_singleton { self.name.clone() } else { singular(&self.name) }
    }

    fn collection_name(&self) -> String {
        match !self.is_singleton && self.member_name() == self.name {
            true => format!("{}_index", self.name),
            false => self.name.clone(),
        }
    }
}
