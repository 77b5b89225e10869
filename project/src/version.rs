//! Tells what this build of kg wrote from what another wrote.

use std::sync::LazyLock;

use kg_ingest::EXTRACTOR_VERSION;
use kg_resolvers::LINKER_VERSION;
use xxhash_rust::xxh3::xxh3_64;

/// Changes when the same text could give other facts, or the same facts other bytes.
pub(crate) fn of_facts() -> u64 {
    xxh3_64(EXTRACTOR_VERSION.as_bytes())
}

/// Changes when the same tree could give another snapshot.
pub(crate) fn of_index() -> u64 {
    static VERSION: LazyLock<u64> = LazyLock::new(|| {
        of_facts()
            ^ xxh3_64(
                [
                    LINKER_VERSION,
                    kg_frameworks::VERSION,
                    kg_search::SEARCH_VERSION,
                    env!("KG_PIPELINE_VERSION"),
                ]
                .join(" ")
                .as_bytes(),
            )
    });
    *VERSION
}
