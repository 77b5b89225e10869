use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::edges::confidence::Provenance;
use crate::edges::site::Site;

/// One symbol's use of another, at a site.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Usage {
    #[serde(flatten)]
    pub site: Site,
    /// `call`, `dispatch`, or the kind of a reference.
    pub usage: String,
    pub target: String,
    #[serde(skip_serializing)]
    pub target_name: String,
    #[serde(skip_serializing)]
    pub propagates: Option<bool>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl AsRef<Provenance> for Usage {
    fn as_ref(&self) -> &Provenance {
        &self.provenance
    }
}

impl Usage {
    pub fn arrow(&self) -> (&str, &str, String) {
        (&self.site.id, &self.target, self.usage.clone())
    }

    pub fn quotable(&mut self) -> (&mut Site, &str) {
        (&mut self.site, &self.target_name)
    }
}
