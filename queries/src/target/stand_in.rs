//! A prototype, a description or a later part of a type has no edges of its own to ask about.

use kg_languages::HasSpec;
use kg_reply::Error;
use serde::Deserialize;
use serde_json::json;

use crate::target::symbol::{Symbol, keys};
use crate::{Context, shipped};

#[derive(Deserialize)]
pub(super) struct StandIn {
    /// The id of the symbol that it stands in for.
    pub asked: String,
    #[serde(flatten)]
    pub symbol: Symbol,
}

pub(super) fn of(context: &Context, symbols: &[Symbol]) -> Result<Vec<StandIn>, Error> {
    let may_have_one =
        |it: &&Symbol| (it.language.family().spec().structure.may_be_redeclared)(it.kind);
    let keys = keys(symbols.iter().filter(may_have_one));
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    context.rows(shipped::STAND_INS, json!({"keys": keys}))
}
