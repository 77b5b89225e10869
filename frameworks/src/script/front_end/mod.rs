//! Front ends: routers that follow the names of files, components, stores and bundlers.

pub(crate) mod astro;
pub(crate) mod bundler;
mod exports;
mod links;
pub(crate) mod mocks;
pub(crate) mod next;
pub(crate) mod nuxt;
pub(crate) mod query;
pub(crate) mod react;
mod site;
pub(crate) mod stores;
pub(crate) mod sveltekit;
pub(crate) mod vue;

use kg_resolvers::framework::{Call, Code};

/// Whether the function is imported from a package whose name starts with one of the words of `packages`.
fn is_from(code: &Code, call: &Call, packages: &str) -> bool {
    let path = code.import_path(call.callee).unwrap_or_default();
    packages.split_ascii_whitespace().any(|it| path.starts_with(it))
}
