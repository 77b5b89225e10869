//! Derives a version from the code that loads and describes a snapshot, so that a change rebuilds it.

#[path = "../model/source_hash.rs"]
mod source_hash;

fn main() -> std::io::Result<()> {
    source_hash::export("KG_PIPELINE_VERSION", &["src", "../graph/src"])
}
