mod application;
mod check;
mod fastapi;
mod implicit_calls;
mod list;
mod lombok;
mod spring_web;
mod spring_wiring;
