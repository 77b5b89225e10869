mod application;
mod check;
mod fastapi;
mod list;
mod nest;
mod node_routers;
mod prisma;
mod typeorm;
