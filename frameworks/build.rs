//! Derives a version from the sources, so that no change can meet a stale snapshot.

#[path = "../model/source_hash.rs"]
mod source_hash;

fn main() -> std::io::Result<()> {
    source_hash::export("KG_FRAMEWORKS_VERSION", &["src"])
}
