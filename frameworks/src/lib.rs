//! What kg knows of each framework, one module each.
//!
//! A module fills in a [`Framework`](kg_resolvers::framework::Framework), and [`ALL`] names it.

mod cpp;
mod jvm;
mod notation;
mod php;
mod python;

use kg_model::FrameworkList;
use kg_resolvers::framework::Frameworks;

/// Changes whenever the same facts could give other links.
pub const VERSION: &str = env!("KG_FRAMEWORKS_VERSION");

/// The only list of frameworks. Where several explain a name, the first one counts.
#[rustfmt::skip]
pub static ALL: Frameworks = &[
    &python::fastapi::FRAMEWORK,
    &jvm::spring::FRAMEWORK,
    &jvm::jpa::FRAMEWORK,
    &jvm::lombok::FRAMEWORK,
    &cpp::qt::FRAMEWORK,
    &php::laravel::FRAMEWORK,
];

inventory::submit!(FrameworkList(|| ALL.iter().map(|it| it.name).collect()));
