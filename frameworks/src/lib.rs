//! What kg knows of each framework, one module each.
//!
//! A module fills in a [`Framework`](kg_resolvers::framework::Framework), and [`ALL`] names it.

mod dotnet;
mod notation;
mod python;

use kg_model::FrameworkList;
use kg_resolvers::framework::Frameworks;

/// Changes whenever the same facts could give other links.
pub const VERSION: &str = env!("KG_FRAMEWORKS_VERSION");

/// The only list of frameworks. Where several explain a name, the first one counts.
#[rustfmt::skip]
pub static ALL: Frameworks = &[
    &python::fastapi::FRAMEWORK,
    &dotnet::aspnet::FRAMEWORK,
    &dotnet::blazor::FRAMEWORK,
    &dotnet::container::FRAMEWORK,
    &dotnet::entity_framework::FRAMEWORK,
    &dotnet::http_client::FRAMEWORK,
    &dotnet::mediatr::FRAMEWORK,
    &dotnet::xaml::FRAMEWORK,
];

inventory::submit!(FrameworkList(|| ALL.iter().map(|it| it.name).collect()));
