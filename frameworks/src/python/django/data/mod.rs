//! Models: the types that flow out of the ORM, and the keywords and strings that name fields.

pub(super) mod declarations;
pub(super) mod factories;
pub(super) mod flow;
mod lookups;
pub(super) mod models;
pub(super) mod queries;
