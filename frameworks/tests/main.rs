mod application;
mod check;
mod fastapi;
mod list;
mod templates;
