//! The one MCP tool that asks any of the questions about a target's edges.

use std::sync::Arc;

use kg_queries::across::{Joined, Repository};
use kg_queries::questions::callees::CalleesRequest;
use kg_queries::questions::callers::CallersRequest;
use kg_queries::questions::deps::{DepsRequest, Direction};
use kg_queries::questions::hierarchy::{HierarchyRequest, ImplsRequest};
use kg_queries::questions::path::PathRequest;
use kg_queries::questions::refs::RefsRequest;
use kg_queries::{Context, Focus, Parameters, Question};
use kg_reply::{Answer, Bounds, Error, ErrorKind};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{BackgroundIndex, HoverRequest, WarmServers};

/// Follow edges from a symbol or file, each with its line and confidence; weak edges and unresolved calls are listed apart
///
/// Each edge comes with its line, resolver and confidence. A type's callers are its instantiations,
/// and callers through an interface or an overridden method are labelled `via`. Weaker edges and
/// unresolved calls are listed apart, so an empty list says how far to trust it.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RelationsRequest {
    /// refs: every use; deps: imports both ways; path: calls from target to `to`; hover: the type at path:line:name (needs --lsp)
    #[schemars(extend("default" = "callers"))]
    relation: Option<Relation>,
    /// For path: its end
    to: Option<String>,
    /// Edges to follow; 0 for all
    ///
    /// The default is 1, but no bound for hierarchy and path.
    depth: Option<usize>,
    /// For deps
    direction: Option<Direction>,
    #[serde(flatten)]
    parameters: Parameters,
    #[serde(skip)]
    servers: Option<Arc<WarmServers>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Relation {
    Callers,
    Callees,
    Refs,
    Impls,
    Hierarchy,
    Deps,
    Path,
    Hover,
}

impl RelationsRequest {
    /// Lets `hover` use the language servers of `index`.
    pub fn served_by(self, index: &BackgroundIndex) -> Self {
        Self { servers: index.servers(), ..self }
    }

    /// The relation that was asked for. If none was, `to` implies `path` and `direction` implies
    /// `deps`.
    fn relation(&self) -> Relation {
        let implied =
            self.to.as_ref().map(|_| Relation::Path).or(self.direction.map(|_| Relation::Deps));
        self.relation.or(implied).unwrap_or(Relation::Callers)
    }

    fn note_unused(&self, context: &Context) {
        use Relation::{Deps, Hover, Impls, Path, Refs};
        let relation = self.relation();
        context.note_unused(
            "this relation",
            [
                ("to", self.to.is_some() && relation != Path),
                ("direction", self.direction.is_some() && relation != Deps),
                ("depth", self.depth.is_some() && matches!(relation, Refs | Impls | Hover)),
            ],
        );
    }
}

impl Question for RelationsRequest {
    type Answer = Box<dyn Answer>;

    const CROSSES: bool = true;

    const HAS_PICTURE: bool = true;

    fn bounds(&self) -> Bounds {
        self.parameters.bounds
    }

    fn explains(&self) -> bool {
        self.parameters.explain
    }

    fn reads_overlay(&self) -> bool {
        matches!(self.relation(), Relation::Callers | Relation::Callees | Relation::Refs)
            && !self.explains()
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        let (parameters, direction) = (self.parameters.clone(), self.direction);
        let (near, far) = (self.depth.unwrap_or(1), self.depth.unwrap_or(0));
        self.note_unused(context);
        Ok(match self.relation() {
            Relation::Callers => {
                Box::new(CallersRequest { depth: near, parameters }.answer(context)?)
            }
            Relation::Callees => {
                Box::new(CalleesRequest { depth: near, parameters }.answer(context)?)
            }
            Relation::Refs => Box::new(RefsRequest { parameters }.answer(context)?),
            Relation::Impls => Box::new(ImplsRequest { parameters }.answer(context)?),
            Relation::Hierarchy => {
                Box::new(HierarchyRequest { depth: far, parameters }.answer(context)?)
            }
            Relation::Deps => {
                Box::new(DepsRequest { depth: near, direction, parameters }.answer(context)?)
            }
            Relation::Path => {
                let to = self.to.clone().ok_or_else(|| {
                    Error::new(ErrorKind::BadRequest, "a path needs the argument `to`")
                        .with_advice("`target` is where it starts, and `to` is where it ends")
                })?;
                Box::new(PathRequest { parameters, to, depth: far }.answer(context)?)
            }
            Relation::Hover => {
                let Parameters { target, bounds, .. } = parameters;
                Box::new(
                    HoverRequest { target, bounds, servers: self.servers.clone() }
                        .answer(context)?,
                )
            }
        })
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        let focus = match self.relation() {
            Relation::Callers | Relation::Refs => Focus::on_uses_of,
            Relation::Callees | Relation::Path => Focus::on_calls_in,
            Relation::Impls | Relation::Hierarchy | Relation::Deps | Relation::Hover => {
                return Ok(None);
            }
        };
        Ok(Some(focus(&self.parameters.subject(context)?.with_members(context, |_| true)?)))
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        let parameters = self.parameters.clone();
        match self.relation() {
            Relation::Callers => CallersRequest { depth: self.depth.unwrap_or(1), parameters }
                .answer_across(home, others),
            Relation::Refs => RefsRequest { parameters }.answer_across(home, others),
            Relation::Impls => ImplsRequest { parameters }.answer_across(home, others),
            _ => {
                Err(Error::new(ErrorKind::BadRequest, "this relation cannot take other checkouts")
                    .with_advice("callers, refs and impls can"))
            }
        }
    }
}
