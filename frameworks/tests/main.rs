mod application;
mod check;
mod dotnet;
mod fastapi;
mod list;
