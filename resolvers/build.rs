//! Derives the linker's version from its sources, so that no change can meet a stale snapshot.

#[path = "../model/source_hash.rs"]
mod source_hash;

fn main() -> std::io::Result<()> {
    source_hash::export("KG_LINKER_VERSION", &["src", "../languages/src", "../model/src"])
}
