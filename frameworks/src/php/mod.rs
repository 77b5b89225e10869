//! The frameworks of PHP.

pub(crate) mod laravel;
mod spelling;
