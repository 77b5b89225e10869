mod boundary;
mod flags;
mod list;
mod testing;
