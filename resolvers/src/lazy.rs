//! A stored value that is decoded when it is first used.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug)]
pub(crate) struct Lazy<T> {
    bytes: Vec<u8>,
    value: OnceLock<T>,
}

impl<T: DeserializeOwned> Lazy<T> {
    pub fn new(value: T) -> Self {
        Self { bytes: Vec::new(), value: value.into() }
    }

    pub fn get(&self) -> &T {
        let decode =
            || postcard::from_bytes(&self.bytes).expect("a checksum covers what is stored");
        self.value.get_or_init(decode)
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_stdvec(self.get()).map_err(S::Error::custom)?)
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { bytes: <&[u8]>::deserialize(deserializer)?.to_vec(), value: OnceLock::new() })
    }
}
