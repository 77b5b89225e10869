mod application;
mod celery;
mod check;
mod django;
mod fastapi;
mod list;
