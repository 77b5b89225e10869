//! The frameworks of Java and Kotlin.

mod annotations;
pub(crate) mod jpa;
pub(crate) mod lombok;
mod properties;
pub(crate) mod spring;
