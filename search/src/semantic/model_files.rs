//! The files that every local model has.

use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3Default;

use super::Error;

pub(super) const NAMES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

type Cause = Box<dyn std::error::Error + Send + Sync>;
pub(super) type ModelResult<T> = Result<T, Cause>;

/// In the order of [`NAMES`]. Their bytes are added to `hasher`.
pub(super) fn read(folder: &Path, hasher: &mut Xxh3Default) -> [Result<Vec<u8>, String>; 3] {
    NAMES.map(|name| {
        let bytes = fs::read(folder.join(name)).map_err(|cause| format!("{name}: {cause}"));
        bytes.inspect(|bytes| hasher.update(bytes))
    })
}

pub(super) fn unusable(folder: &Path) -> impl FnOnce(Cause) -> Error {
    move |cause| Error {
        message: format!("cannot load the model in {}: {cause}", folder.display()),
        advice: "kg runs BERT and model2vec models with config.json, tokenizer.json and \
                 model.safetensors; delete a damaged download, and run `kg index --embed` again",
    }
}

pub(super) fn failed(cause: Cause) -> Error {
    Error {
        message: format!("the model failed: {cause}"),
        advice: "choose another with `kg index --embed --model`",
    }
}
