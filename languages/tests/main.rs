mod boundary;
mod flags;
mod list;
mod runners;
mod testing;
