mod boundary;
mod flags;
mod frames;
mod list;
mod runners;
mod testing;
