//! What kg knows of each framework, one module each.
//!
//! A module fills in a [`Framework`](kg_resolvers::framework::Framework), and [`ALL`] names it.

mod cpp;
mod dotnet;
mod go;
mod grpc;
mod jvm;
mod locals;
mod notation;
mod php;
mod programs;
mod python;
mod ruby;
mod rust;
mod script;
mod templates;

use kg_model::FrameworkList;
use kg_resolvers::framework::Frameworks;

/// Changes whenever the same facts could give other links.
pub const VERSION: &str = env!("KG_FRAMEWORKS_VERSION");

/// The only list of frameworks. Where several explain a name, the first one counts.
#[rustfmt::skip]
pub static ALL: Frameworks = &[
    &python::celery::CELERY,
    &python::celery::HUEY,
    &python::django::FRAMEWORK,
    &python::fastapi::FRAMEWORK,
    &python::flask::FRAMEWORK,
    &python::pydantic::FRAMEWORK,
    &python::sqlalchemy::FRAMEWORK,
    &python::sqlalchemy::ALEMBIC,
    &python::pytest::FRAMEWORK,
    &python::mock::FRAMEWORK,
    &python::importlib::FRAMEWORK,
    &python::attrs::FRAMEWORK,
    &python::commands::FRAMEWORK,
    &python::http_clients::FRAMEWORK,
    &script::fetch::FRAMEWORK,
    &script::front_end::astro::FRAMEWORK,
    &script::front_end::bundler::FRAMEWORK,
    &script::front_end::mocks::FRAMEWORK,
    &script::front_end::next::FRAMEWORK,
    &script::front_end::nuxt::FRAMEWORK,
    &script::front_end::query::FRAMEWORK,
    &script::front_end::react::FRAMEWORK,
    &script::front_end::stores::FRAMEWORK,
    &script::front_end::sveltekit::FRAMEWORK,
    &script::front_end::vue::FRAMEWORK,
    &script::nest::FRAMEWORK,
    &script::prisma::FRAMEWORK,
    &script::routers::express::FRAMEWORK,
    &script::routers::fastify::FRAMEWORK,
    &script::routers::hono::FRAMEWORK,
    &script::supertest::FRAMEWORK,
    &script::trpc::FRAMEWORK,
    &script::typeorm::FRAMEWORK,
    &templates::angular::FRAMEWORK,
    &templates::browser::FRAMEWORK,
    &templates::go::FRAMEWORK,
    &templates::python::DJANGO,
    &templates::python::JINJA,
    &templates::thymeleaf::FRAMEWORK,
    &jvm::spring::FRAMEWORK,
    &jvm::jpa::FRAMEWORK,
    &jvm::lombok::FRAMEWORK,
    &dotnet::aspnet::FRAMEWORK,
    &dotnet::blazor::FRAMEWORK,
    &dotnet::container::FRAMEWORK,
    &dotnet::entity_framework::FRAMEWORK,
    &dotnet::http_client::FRAMEWORK,
    &dotnet::mediatr::FRAMEWORK,
    &dotnet::xaml::FRAMEWORK,
    &ruby::rails::FRAMEWORK,
    &ruby::rake::FRAMEWORK,
    &php::laravel::FRAMEWORK,
    &go::application::FRAMEWORK,
    &go::gorm::FRAMEWORK,
    &go::web::CHI,
    &go::web::ECHO,
    &go::web::GIN,
    &go::web::GORILLA,
    &go::web::NET_HTTP,
    &rust::actix::FRAMEWORK,
    &rust::axum::FRAMEWORK,
    &programs::cargo::FRAMEWORK,
    &programs::node::FRAMEWORK,
    &programs::python::FRAMEWORK,
    &grpc::FRAMEWORK,
    &cpp::qt::FRAMEWORK,
];

inventory::submit!(FrameworkList(|| ALL.iter().map(|it| it.name).collect()));
