mod application;
mod check;
mod fastapi;
mod fetch;
mod file_routes;
mod front_end;
mod list;
