//! Keeps the index of one checkout fresh.
