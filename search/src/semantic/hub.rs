//! Models by their names on Hugging Face, kept in the cache.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use super::bert::{FILES, POOLING_FILE};
use super::{Error, http};

const HUB: &str = "https://huggingface.co";
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);

/// Where the model lies, or will once it is downloaded.
pub(super) fn folder(name: &str, cache: &Path) -> Result<PathBuf, Error> {
    if Path::new(name).is_absolute() {
        return Ok(name.into());
    }
    let is_plain = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphanumeric())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    match name.split_once('/') {
        Some((owner, model)) if is_plain(owner) && is_plain(model) => {
            Ok(cache.join("models").join(owner).join(model))
        }
        _ => Err(Error {
            message: format!("`{name}` is neither a folder nor the name of a model"),
            advice: "write a name as on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2",
        }),
    }
}

/// The folder appears whole or not at all, so that its files are of one download.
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
    if env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| ["1", "true", "on", "yes"].contains(&&*value.to_lowercase()))
    {
        return Err(failed("HF_HUB_OFFLINE is set".into()));
    }
    let hub = env::var("HF_ENDPOINT").ok().filter(|it| !it.is_empty()).unwrap_or(HUB.into());
    let agent = http::client().timeout_recv_body(Some(DOWNLOAD_TIMEOUT)).build().new_agent();
    let draft = fs::create_dir_all(parent)
        .and_then(|()| tempfile::tempdir_in(parent))
        .map_err(Error::cache(parent))?;
    for file in FILES.into_iter().chain([POOLING_FILE]) {
        let request =
            agent.get(format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/')));
        let response =
            http::authorised(request, "HF_TOKEN").call().map_err(|it| failed(it.to_string()))?;
        match response.status() {
            status if status.is_success() => {}
            status if file == POOLING_FILE && matches!(status.as_u16(), 403 | 404) => continue,
            status => return Err(failed(format!("{file}: {status}"))),
        }
        let path = draft.path().join(file);
        let created = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::File::create(&path));
        let mut out = created.map_err(Error::cache(&path))?;
        io::copy(&mut response.into_body().into_reader(), &mut out)
            .map_err(|it| failed(format!("{file}: {it}")))?;
    }
    match fs::rename(draft.path(), &folder) {
        // Another process was faster.
        Err(_) if folder.exists() => Ok(()),
        outcome => outcome.map_err(Error::cache(&folder)),
    }
}
