//! Derives a version from the code that builds the index, so that a change rebuilds it.

#[path = "../model/source_hash.rs"]
mod source_hash;

fn main() -> std::io::Result<()> {
    source_hash::export("KG_SEARCH_VERSION", &["src"])
}
