//! Templates in HTML, and the code that renders them.
//!
//! The code provides each place where it names a template. A template looks those up, works out what
//! its names hold, and links their members. A use that gets no sure edge stays an unexplained place.

pub(crate) mod angular;
pub(crate) mod browser;
mod engine;
mod evaluate;
mod files;
pub(crate) mod go;
mod link;
pub(crate) mod python;
pub(crate) mod thymeleaf;
