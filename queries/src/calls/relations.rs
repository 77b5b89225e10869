use schemars::JsonSchema;
use serde::Deserialize;

use super::{CalleesRequest, CallersRequest, Parameters};
use crate::target::{Subject, Target};
use crate::{Answer, Bounds, Context, Error, Focus, HoverRequest, Question};

/// List the callers or the callees of a function, a type or a file
///
/// Each call comes with its source line, resolver and confidence. A type's callers are its
/// instantiations, and callers through an interface or an overridden method are labelled `via`.
/// Weaker edges and unresolved calls are listed apart, so an empty list says how far to trust it.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RelationsRequest {
    /// callers: who calls the target; callees: what the target calls; hover: the type of the name
    /// at path:line:name or path:line:column and where it is declared, even inside a dependency
    /// (only if kg was started with --lsp)
    #[serde(default)]
    #[schemars(extend("default" = "callers"))]
    relation: Relation,
    #[serde(flatten)]
    parameters: Parameters,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Relation {
    #[default]
    Callers,
    Callees,
    Hover,
}

impl Question for RelationsRequest {
    type Answer = Box<dyn Answer>;

    fn bounds(&self) -> Bounds {
        self.parameters.bounds
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        let parameters = self.parameters.clone();
        Ok(match self.relation {
            Relation::Callers => Box::new(CallersRequest { parameters }.answer(context)?),
            Relation::Callees => Box::new(CalleesRequest { parameters }.answer(context)?),
            Relation::Hover => {
                let Parameters { target, bounds, .. } = parameters;
                Box::new(HoverRequest { target, bounds }.answer(context)?)
            }
        })
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        let focus = match self.relation {
            Relation::Callers => Focus::on_uses_of,
            Relation::Callees => Focus::on_calls_in,
            Relation::Hover => return Ok(None),
        };
        let subject = Subject::of(context, Target::resolve(context, &self.parameters.target)?)?;
        Ok(Some(focus(&subject.with_members(context, |_| true)?)))
    }
}
