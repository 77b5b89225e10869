//! Frameworks of JavaScript and TypeScript.

pub(crate) mod fetch;
pub(crate) mod front_end;

mod arrays;
mod columns;
mod handlers;
pub(crate) mod nest;
pub(crate) mod prisma;
pub(crate) mod routers;
pub(crate) mod supertest;
pub(crate) mod trpc;
pub(crate) mod typeorm;
