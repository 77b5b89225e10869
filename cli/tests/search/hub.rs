//! Downloads from a hub on this machine, which answers as Hugging Face does but for the fault under test.
//!
//! Its files are no model, so a download that works ends with the error that they cannot be loaded.

use std::fs;

use kg_search::semantic::DEFAULT_MODEL;

use crate::repo::{Repo, Run};
use crate::service::{response, serve_raw};

const COMMIT: &str = "c0ffee0000000000000000000000000000000000";
const CONTENT: &str = "hello\n";
const GIT_ID: &str = "ce013625030ba8dba906f756967f9e9ca394464a";
const SHA256: &str = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03";
const LOADED: &str = "cannot load the model";

fn download(repo: &Repo, hub: &str, model: &str) -> String {
    let mut index = repo.command(&["index", "--embed", "--model", model]);
    Run::of(index.env("HF_ENDPOINT", hub).env("HF_TOKEN", "sesame").env_remove("HF_HUB_OFFLINE"))
        .failed()
}

fn route(head: &str) -> &str {
    head.split(' ').nth(1).unwrap()
}

fn file(hash: &str, commit: &str, content: &str) -> String {
    response(200, &format!("ETag: W/\"{hash}\"\r\nX-Repo-Commit: {commit}\r\n"), content)
}

#[test]
fn all_files_are_of_one_commit_and_only_the_hub_gets_the_token() {
    let mut breaks = 1..=1;
    let (store, stored) = serve_raw(move |head, _| {
        let own_tag = format!("ETag: \"{}\"\r\n", "0".repeat(64));
        match breaks.next() {
            Some(_) => response(200, &own_tag, CONTENT).replace(CONTENT, &CONTENT[..2]),
            None if head.contains("bytes=2-") => response(206, &own_tag, &CONTENT[2..]),
            None => response(400, "", "the start was sent already"),
        }
    });
    let mut refusals = [429, 503].into_iter();
    let (hub, asked) = serve_raw(move |head, _| {
        let moved = |to: &str, hash: &str| {
            let about = format!("X-Linked-Etag: \"{hash}\"\r\nX-Repo-Commit: {COMMIT}\r\n");
            response(307, &format!("Location: {to}\r\n{about}"), "")
        };
        match (refusals.next(), route(head)) {
            (Some(status), _) => response(status, "Retry-After: 0\r\n", ""),
            _ if !head.contains("Bearer sesame") => response(401, "", ""),
            (_, "/small") => response(200, "", CONTENT),
            (_, it) if it.contains("Pooling") || it.contains("modules") => response(404, "", ""),
            (_, it) if it.ends_with(".json") => moved("/small", GIT_ID),
            _ => moved(&format!("{store}/large"), SHA256),
        }
    });
    let repo = Repo::new("=== a.py");
    let error = download(&repo, &hub, "team/private");
    assert!(error.contains(LOADED) && !error.contains("not checked"), "{error}");
    let folder = repo.kg_home().join("cache/models/team/private");
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), CONTENT);
    }
    let stored: Vec<_> = stored.try_iter().collect();
    assert!(stored.len() == 2 && stored.iter().all(|it| !it.contains("sesame")), "{stored:?}");
    let unpinned = asked.try_iter().filter(|it| !it.contains(COMMIT) && route(it) != "/small");
    let unpinned: Vec<_> = unpinned.map(|it| route(&it).to_owned()).collect();
    assert_eq!(unpinned, ["/team/private/resolve/main/config.json"; 3]);
}

#[test]
fn a_file_that_is_not_the_one_promised_leaves_nothing_in_the_cache() {
    let other_commit = format!("team/model@{}", "1".repeat(40));
    for (model, hash, content, message) in [
        ("team/model", GIT_ID, "jello\n", format!("should be {GIT_ID}")),
        ("team/model", SHA256, "jello\n", format!("should be {SHA256}")),
        (&other_commit, GIT_ID, CONTENT, format!("is of the commit {COMMIT}")),
        // The hub's own word does not count for a default model.
        (DEFAULT_MODEL, SHA256, CONTENT, format!("its hash is {SHA256}")),
    ] {
        let (hub, _) = serve_raw(move |_, _| file(hash, COMMIT, content));
        let repo = Repo::new("=== a.py");
        let error = download(&repo, &hub, model);
        assert!(error.contains(&message), "{error}");
        let folder = repo.kg_home().join("cache/models").join(model);
        assert_eq!(fs::read_dir(folder.parent().unwrap()).unwrap().count(), 0);
    }
}

#[test]
fn a_revision_is_a_model_of_its_own() {
    let (hub, asked) = serve_raw(|_, _| file(GIT_ID, COMMIT, CONTENT));
    let repo = Repo::new("=== a.py");
    assert!(download(&repo, &format!("{hub}/mirror/?k=1"), "team/model@v2").contains(LOADED));
    assert_eq!(route(&asked.recv().unwrap()), "/mirror/team/model/resolve/v2/config.json?k=1");
    assert!(repo.kg_home().join("cache/models/team/model@v2/config.json").exists());
}

#[test]
fn a_mirror_may_give_the_hash_only_when_asked_for_the_head() {
    let (hub, _) = serve_raw(|head, _| match head.starts_with("HEAD") {
        true => file(GIT_ID, COMMIT, ""),
        false => response(200, "", "jello\n"),
    });
    let error = download(&Repo::new("=== a.py"), &hub, "team/model");
    assert!(error.contains(&format!("should be {GIT_ID}")), "{error}");
}
