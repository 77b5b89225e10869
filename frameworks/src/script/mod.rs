//! The frameworks of JavaScript and TypeScript.

mod arrays;
mod columns;
mod handlers;
pub(crate) mod nest;
pub(crate) mod prisma;
pub(crate) mod routers;
pub(crate) mod supertest;
pub(crate) mod typeorm;
