//! Models by their names on Hugging Face, kept in the cache.

mod client;
mod pins;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha1::Sha1;
use sha2::{Digest, Sha256};

use self::client::{Hub, SHA256_DIGITS, as_hash};
use self::pins::PINS;
use super::retry::Failure;
use super::{Error, model_files, pooling};

const DEFAULT_BRANCH: &str = "main";

/// Where the model lies, or will once it is downloaded. `name` is a folder, or `OWNER/MODEL[@REVISION]`.
pub(super) fn folder(name: &str, cache: &Path) -> Result<PathBuf, Error> {
    if Path::new(name).is_absolute() {
        return Ok(name.into());
    }
    let is_plain = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    match name.split_once('/') {
        Some((owner, model)) if is_plain(owner) && model.splitn(2, '@').all(is_plain) => {
            Ok(cache.join("models").join(owner).join(model))
        }
        _ => Err(Error {
            message: format!("`{name}` is neither a folder nor the name of a model"),
            advice: "write a name as on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2",
        }),
    }
}

/// Downloads a model unless it is there already. Its folder appears only when complete and
/// verified, and is never updated.
pub(super) fn download(name: &str, cache: &Path) -> Result<(), Error> {
    let folder = folder(name, cache)?;
    let Some(parent) =
        folder.parent().filter(|_| Path::new(name).is_relative() && !folder.exists())
    else {
        return Ok(());
    };
    let failed = |cause: String| Error {
        message: format!("cannot download {name}: {cause}"),
        advice: "check its name and the network, or give a folder that holds the model; \
                 HF_TOKEN and HF_ENDPOINT are honoured",
    };
    if std::env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| ["1", "true", "on", "yes"].contains(&&*value.to_lowercase()))
    {
        return Err(failed("HF_HUB_OFFLINE is set".into()));
    }
    let temp = fs::create_dir_all(parent)
        .and_then(|()| tempfile::tempdir_in(parent))
        .map_err(Error::cache(parent))?;
    fetch_files(name, temp.path()).map_err(failed)?;
    match fs::rename(temp.path(), &folder) {
        // Another process was faster.
        Err(_) if folder.exists() => Ok(()),
        outcome => outcome.map_err(Error::cache(&folder)),
    }
}

/// The first file tells which commit a branch is at, and the others are taken from that commit.
/// The weights come last, so that a failure wastes little.
fn fetch_files(name: &str, into: &Path) -> Result<(), String> {
    let (hub, pin) = (Hub::of_environment(), PINS.iter().find(|pin| pin.model == name));
    let (model, revision) =
        name.split_once('@').unwrap_or((name, pin.map_or(DEFAULT_BRANCH, |pin| pin.commit)));
    let [config, tokenizer, weights] = model_files::NAMES;
    let mut revision = revision.to_owned();
    for file in [config].into_iter().chain(pooling::FILES).chain([tokenizer, weights]) {
        let pinned = pin.and_then(|pin| pin.files.iter().find(|it| it.0 == file)).map(|it| it.1);
        if pin.is_some() && pinned.is_none() {
            continue;
        }
        let path = into.join(file);
        let route = |revision: &str| format!("/{model}/resolve/{revision}/{file}");
        let fetch = |revision: &str| hub.fetch(&route(revision), &path);
        let fetched = match fetch(&revision) {
            // Some mirrors have only the branch. The pinned hash tells whether it is the same file.
            Err(failure) if is_absent(&failure) && pin.is_some() => fetch(DEFAULT_BRANCH),
            Err(failure) if is_absent(&failure) && pooling::FILES.contains(&file) => continue,
            Ok(metadata) if metadata.hash.is_none() && pin.is_none() => {
                hub.describe(&route(&revision))
            }
            fetched => fetched,
        };
        let metadata = fetched.map_err(|failure| format!("{file}: {failure}"))?;
        match (metadata.commit.filter(|_| pin.is_none()), as_hash(&revision)) {
            (Some(served), Some(asked)) if served != asked => {
                return Err(format!("{file} is of the commit {served}, not of {asked}"));
            }
            (Some(served), _) => revision = served,
            (None, _) => {}
        }
        match pinned.or(metadata.hash.as_deref()) {
            Some(hash) => check(&path, hash).map_err(|cause| format!("{file}: {cause}"))?,
            None => tracing::warn!("the mirror gives no hash of {file}, so it is not checked"),
        }
    }
    tracing::info!("downloaded {model} at {revision}");
    Ok(())
}

fn is_absent(failure: &Failure) -> bool {
    failure.status.is_some_and(|status| matches!(status.as_u16(), 403 | 404))
}

fn check(path: &Path, expected: &str) -> io::Result<()> {
    let file = File::open(path)?;
    let found = if expected.len() == SHA256_DIGITS {
        hash_of::<Sha256>(file)?
    } else {
        let git_header = format!("blob {}\0", file.metadata()?.len());
        hash_of::<Sha1>(git_header.as_bytes().chain(file))?
    };
    if found != expected {
        return Err(io::Error::other(format!("its hash is {found}, and should be {expected}")));
    }
    Ok(())
}

fn hash_of<D: Digest>(mut bytes: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (D::new(), vec![0; 1 << 16]);
    loop {
        match bytes.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            length => hasher.update(&buffer[..length]),
        }
    }
}
