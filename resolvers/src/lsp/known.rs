//! The servers that kg knows by name. Any other works too, without their settings.

use kg_languages::tools::LanguageServer;
use kg_languages::{HasSpec, families};
use kg_model::Family;

/// The server that `auto` looks for first, and the command that installs it.
pub fn usual_server(family: Family) -> Option<(&'static str, &'static str)> {
    family.spec().tools.servers.first().map(|it| (it.program, it.install))
}

pub(super) fn all() -> impl Iterator<Item = (Family, &'static LanguageServer)> {
    families().flat_map(|family| family.spec().tools.servers.iter().map(move |it| (family, it)))
}
