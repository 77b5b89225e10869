use kg_reply::{Answer, Bounds, Error, ErrorKind};
use schemars::JsonSchema;
use serde::Deserialize;

use super::ImpactRequest;
use crate::across::{Joined, Repository};
use crate::questions::changes::ChangesRequest;
use crate::{Context, Focus, Question};

/// Show what a change can break: dependents by depth, risk, and tests to run. Give `targets` before an edit, or diff="HEAD" after
///
/// Give `targets` before an edit, or diff="HEAD" after it. Follows calls, references, subtypes and
/// dispatch, and never spreads to sibling implementations. Each dependent has its line, its chain
/// back to the change and that chain's weakest confidence. Says what it could not see.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct BlastRadiusRequest {
    /// List the changed symbols and forgotten callers instead
    #[serde(default)]
    changes: bool,
    #[serde(flatten)]
    impact: ImpactRequest,
}

impl Question for BlastRadiusRequest {
    type Answer = Box<dyn Answer>;

    const HAS_PICTURE: bool = true;

    const CROSSES: bool = true;

    fn bounds(&self) -> Bounds {
        self.impact.bounds
    }

    fn explains(&self) -> bool {
        self.impact.explains()
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        match self.as_changes(context)? {
            Some(changes) => Ok(Box::new(changes.answer(context)?)),
            None => self.impact.answer(context),
        }
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        match self.as_changes(&home.context)? {
            Some(changes) => changes.answer_across(home, others),
            None => self.impact.answer_across(home, others),
        }
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        if self.changes { Ok(None) } else { self.impact.focus(context) }
    }
}

impl BlastRadiusRequest {
    fn as_changes(&self, context: &Context) -> Result<Option<ChangesRequest>, Error> {
        let ImpactRequest { targets, diff, tests, paths, floor, explain, bounds, .. } =
            &self.impact;
        if !self.changes {
            return Ok(None);
        }
        if !targets.is_empty() || *tests {
            return Err(Error::new(
                ErrorKind::BadRequest,
                "`changes` takes no targets, and lists no tests",
            )
            .with_advice("narrow it with `path`, or leave `changes` out"));
        }
        let ImpactRequest { depth, decorator, source, .. } = &self.impact;
        context.note_unused(
            "`changes`",
            [
                ("depth", *depth != super::DEFAULT_DEPTH),
                ("decorator", !decorator.is_empty()),
                ("source", *source),
            ],
        );
        let revision = diff.clone().unwrap_or_else(|| "HEAD".to_owned());
        let (paths, floor, explain, bounds) = (paths.clone(), *floor, *explain, *bounds);
        Ok(Some(ChangesRequest { revision, paths, floor, explain, bounds }))
    }
}
