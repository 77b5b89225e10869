//! Who may call a symbol although the checkout holds no call of it.

use std::collections::BTreeSet;

use kg_model::liveness::{EntryReason, KeepReason};
use kg_reply::{Error, Found};
use serde::Deserialize;
use serde_json::json;

use crate::{Context, shipped};

#[derive(Deserialize)]
struct Keeper {
    reason: String,
    /// Of a symbol or a mention. The root has none.
    id: Option<String>,
}

/// A sentence about the symbols with these keys, if nothing sure was found and something may call one.
pub(crate) fn unless_sure(
    context: &Context,
    found: Found,
    keys: &[i64],
) -> Result<Option<String>, Error> {
    if found == Found::Sure {
        return Ok(None);
    }
    let keepers: Vec<Keeper> = context.rows(shipped::OUTSIDE_CALLERS, json!({"keys": keys}))?;
    let callers: BTreeSet<_> = keepers.iter().filter_map(Keeper::caller).collect();
    let callers = Vec::from_iter(callers).join("; ");
    Ok((!callers.is_empty()).then(|| format!("it may be called by {callers}")))
}

impl Keeper {
    fn caller(&self) -> Option<&'static str> {
        let Some(id) = &self.id else {
            return Some(match EntryReason::parse(&self.reason)? {
                EntryReason::Main => "the runtime, as the start of a program",
                EntryReason::Manifest => "whatever runs a program or plug-in that a manifest names",
                EntryReason::Configured => "what kg.toml names it as an entry point for",
                EntryReason::Convention => "a framework that finds it by its name or its file",
                EntryReason::Framework => "a framework, as a handler or a part that it looks for",
                EntryReason::Decorator => "whatever its decorator or annotation registers it with",
                EntryReason::PublicApi => "users of the library, as a part of its public API",
                EntryReason::Ran => "code that kg cannot see, since coverage shows that it ran",
                EntryReason::Test => "the test runner",
                _ => return None,
            });
        };
        Some(match KeepReason::parse(&self.reason)? {
            KeepReason::Runtime => "the language or a library, which calls methods of this name",
            KeepReason::Override | KeepReason::OutsideBase => {
                "outside code, through a base or an interface of its type"
            }
            KeepReason::Framework => "a framework, which calls methods of this name",
            KeepReason::Substitute => "code that takes its type for another with this member",
            KeepReason::Escape | KeepReason::Reflection => "code that computes the name",
            // A mention of only the start of a name.
            KeepReason::Namesake if id.ends_with('…') => "code that computes the name",
            _ => return None,
        })
    }
}
