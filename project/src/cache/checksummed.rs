//! Encodes values as compact bytes with a checksum.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// `version` seeds the checksum, so bytes from another version are rejected like damaged ones.
pub(crate) fn encode(value: &impl Serialize, version: u64) -> Vec<u8> {
    // A value that cannot be encoded leaves no bytes, which no reader accepts.
    let Ok(mut bytes) = postcard::to_stdvec(value) else { return Vec::new() };
    bytes.extend(xxh3_64_with_seed(&bytes, version).to_le_bytes());
    bytes
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8], version: u64) -> Option<T> {
    postcard::from_bytes(payload(bytes, version)?).ok()
}

/// `None` when the checksum is wrong.
pub(super) fn payload(bytes: &[u8], version: u64) -> Option<&[u8]> {
    let (payload, checksum) = bytes.split_last_chunk()?;
    (xxh3_64_with_seed(payload, version) == u64::from_le_bytes(*checksum)).then_some(payload)
}
