//! `--with`, `kg mcp --multi` and the keys in `kg export`.

mod joins;
mod questions;

use serde_json::Value;

use crate::repo::Repo;

/// Each top folder of `files` becomes a repository with one commit.
fn checkouts(files: &str) -> Repo {
    let repo = Repo::new(files);
    for folder in std::fs::read_dir(repo.root()).unwrap().map(|it| it.unwrap().file_name()) {
        let git =
            |arguments: &[&str]| repo.git(&[&["-C", folder.to_str().unwrap()], arguments].concat());
        git(&["init", "--quiet"]);
        git(&["add", "--all"]);
        git(&["commit", "--quiet", "--message=first"]);
    }
    repo
}

/// Asks `lib`, with `app`.
fn ask(repo: &Repo, arguments: &[&str]) -> Value {
    repo.json(&[arguments, &["--root=lib", "--with=app", "--budget=0"]].concat())
}

/// The sure results, and then the possible ones.
fn places(reply: &Value) -> Vec<String> {
    let lists = [("", &reply["results"]), ("? ", &reply["possible"])];
    let each = lists.into_iter().flat_map(|(mark, list)| {
        list.as_array().into_iter().flatten().map(move |it| {
            format!(
                "{mark}{} {}:{}",
                it["repository"].as_str().unwrap(),
                it["name"].as_str().unwrap(),
                it["line"]
            )
        })
    });
    each.collect()
}
