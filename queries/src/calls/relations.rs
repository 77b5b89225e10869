use schemars::JsonSchema;
use serde::Deserialize;

use super::{CalleesRequest, CallersRequest, Parameters};
use crate::{Answer, Bounds, Context, Error, Question};

/// List the callers or the callees of a function, a type or a file
///
/// Each call comes with its source line, resolver and confidence. A type's callers are its
/// instantiations, and callers through an interface or an overridden method are labelled `via`.
/// Weaker edges and unresolved calls are listed apart, so an empty list says how far to trust it.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RelationsRequest {
    /// callers: who calls the target; callees: what the target calls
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
        })
    }
}
