//! What the questions that follow edges share.

pub(crate) mod calls;
pub(crate) mod confidence;
pub(crate) mod endpoints;
pub(crate) mod findings;
pub(crate) mod outside_callers;
pub(crate) mod parameters;
pub(crate) mod read_ahead;
pub(crate) mod site;
pub(crate) mod traverse;
pub(crate) mod unexplained;
pub(crate) mod usage;
