//! `kg index --scip`, with the real indexers. Scripts stand in for them only to go wrong.
#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::installed::is_installed;
use crate::repo::{Repo, Run, column};

const GO_MODULE: &str = "\
=== svc/go.mod
module example.com/svc
go 1.22
=== svc/main.go
package main
func greet() {}
func main() { greet() }
";

#[test]
fn scip_go_indexes_each_module_and_joins_calls_between_them() {
    let files = r#"
=== go.work
go 1.22
use (
    ./app
    ./geo
)
=== geo/go.mod
module example.com/geo
go 1.22
=== geo/geo.go
package geo
type Shape interface{ Area() int }
func Scale[T any](by T) T { return by }
=== app/go.mod
module example.com/app
go 1.22
=== app/main.go
package main
import g "example.com/geo"
func total(shape g.Shape) int { return len("🦀é"+g.Scale("x")) + shape.Area() }
func main() { total(nil) }
=== app/testdata/broken/go.mod
not a module
=== app/testdata/broken/main.go
package main
"#;
    check(
        "scip-go",
        files,
        &["app", "geo"],
        &["main -> total", "total -> Scale", "total -> Shape.Area"],
    );
}

/// `go` would add the sums of the dependency.
pub const UNTIDY_GO_MODULE: &str = r#"
=== app/go.mod
module example.com/app
go 1.22
require golang.org/x/sync v0.10.0
=== app/main.go
package main
import "golang.org/x/sync/errgroup"
func wait(group *errgroup.Group) { group.Wait() }
func main() { wait(nil) }
"#;
pub const GO_WORKSPACE: &str = "=== go.work\ngo 1.22\nuse app\n=== go.work.sum";

#[test]
fn scip_go_changes_no_module_file() {
    check("scip-go", &format!("{UNTIDY_GO_MODULE}{GO_WORKSPACE}"), &["app"], &["main -> wait"]);
    if is_installed("scip-go") {
        let repo = Repo::new(UNTIDY_GO_MODULE);
        let before = contents_below(&repo.root());
        Run::of(indexing(&repo).env("GOFLAGS", "-mod=mod")).ok();
        assert_eq!(contents_below(&repo.root()), before);
    }
}

#[test]
fn scip_typescript_takes_configured_projects_and_loose_files() {
    let files = r#"
=== web/tsconfig.json
{"compilerOptions": {"strict": true, "lib": ["es5"], "paths": {"~/*": ["./src/*"]}}}
=== web/src/shapes.ts
export class Square { area() { return 1; } }
export class Disc { area() { return 3; } }
export function pick<K extends "square" | "disc">(kind: K): K extends "disc" ? Disc : Square {
  return null!;
}
=== web/src/main.ts
import { pick as choose } from "~/shapes";
export function total() { return "🦀é" + choose("disc").area(); }
=== tools/hose.js
function water() {}
module.exports = { water };
=== tools/garden.js
const { water } = require("./hose");
function tend() { water(); }
"#;
    check(
        "scip-typescript",
        files,
        &[""],
        &["tend -> water", "total -> Disc.area", "total -> pick"],
    );
}

#[test]
fn scip_python_finds_a_src_layout_without_git() {
    let files = r#"
=== pyproject.toml
[project]
name = "shapes"
=== src/shapes/__init__.py
=== src/shapes/core.py
def scale(by): return by
=== tests/test_core.py
from shapes.core import scale as zoom
def test_scale(): return "🦀é" + zoom("x")
"#;
    check("scip-python", files, &[""], &["test_scale -> scale"]);
}

#[test]
fn rust_analyzer_indexes_a_workspace_once_with_every_feature() {
    let files = r#"
=== Cargo.toml
[workspace]
resolver = "2"
members = ["app", "geo"]
=== Cargo.lock
# Out of date.
version = 4
=== geo/Cargo.toml
[package]
name = "geo"
edition = "2021"
=== geo/src/lib.rs
pub fn scale(by: usize) -> usize { by }
=== app/Cargo.toml
[package]
name = "app"
edition = "2021"
[features]
extra = []
[dependencies]
geo = { path = "../geo" }
=== app/src/lib.rs
use geo::scale as zoom;
pub fn total() { println!("🦀é{}", zoom(1)); }
#[cfg(feature = "extra")]
pub fn extra() { total() }
"#;
    check("rust-analyzer", files, &[""], &["extra -> total", "total -> scale"]);
}

#[test]
fn scip_java_builds_with_maven() {
    let files = r#"
=== pom.xml
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>shapes</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
</project>
=== target/shapes-1.jar
the user's last build
=== src/main/java/geo/Main.java
package geo;
class Main {
    interface Shape { int area(); }
    static int scale(int by) { return by; }
    static String total(Shape shape) { return "🦀é" + scale(shape.area()); }
}
"#;
    check(
        "scip-java",
        files,
        &[""],
        &["Main.total -> Main.Shape.area", "Main.total -> Main.scale"],
    );
}

#[test]
fn a_java_build_sees_its_parent_and_git_and_can_harm_neither() {
    let repo = Repo::committed(
        "=== pom.xml\n=== .gitignore\n*.local\n=== app/pom.xml\n=== app/settings.local\n\
         === app/src/target/A.java\nclass A {}\n=== app/target/app.jar\nmine",
    );
    repo.write("../outside/pom.xml", "").write("../outside/target/lib.jar", "mine");
    for (link, target) in [("app/self", "app/src"), ("app/module", "../outside")] {
        std::os::unix::fs::symlink(repo.path(target), repo.path(link)).unwrap();
    }
    let before = contents_below(&repo.root());
    let script = "set -e; ls ../pom.xml settings.local self/target/A.java module/pom.xml >/dev/null
        git log --format=%s; echo \"$PWD/src\"
        rm -rf target module/target self/target ../pom.xml ../.git/HEAD; exit 3";
    fake(&repo, "scip-java", script);
    let error = Run::of(indexing(&repo).args(["--root", "app"])).failed();
    let said = format!("3)\n      next\n      {}\n", repo.path("app/src").display());
    assert!(error.contains(&said), "{error}");
    assert_eq!(contents_below(&repo.root()), before);
}

#[test]
fn a_failing_indexer_does_not_stop_the_rest() {
    if !is_installed("scip-go") {
        return;
    }
    let repo =
        Repo::new(&format!("{GO_MODULE}=== a.py\n=== b.ts\n=== a/go.mod\nrubbish\n=== a/a.go\n"));
    fake(&repo, "scip-python", r"printf '\033[31mout of memory\033[0m\n    at frame\n'; exit 3");
    fake(&repo, "scip-typescript", r#"for output; do :; done; echo rubbish >"$output""#);
    let reply: Value = serde_json::from_str(&Run::of(&mut indexing(&repo)).ok()).unwrap();

    assert_eq!(reply["verdict"], "degraded");
    assert_eq!(column(&reply["indexers"], "outcome"), ["failed", "imported", "failed", "failed"]);
    let warning = |nth: usize| reply["warnings"][nth].as_str().unwrap();
    assert!(warning(0).starts_with("no index has 1 of the 2 go files"), "{reply:#}");
    assert!(warning(1).starts_with("scip-go in a failed"), "{reply:#}");
    assert!(warning(2).contains("3)\n    out of memory\n  KG_LOG=debug"), "{reply:#}");
    assert!(warning(3).starts_with("the index of scip-typescript is truncated"), "{reply:#}");
    assert_eq!(scip_calls(&repo), ["main -> greet"]);
}

#[test]
fn a_missing_indexer_is_named_once_and_one_in_the_checkout_is_not_run() {
    let repo =
        Repo::new(&format!("{GO_MODULE}=== cmd/go.mod\nmodule cmd\n=== cmd/a.go\npackage a"));
    fake(&repo, "scip-go", r#": >"$HOME/ran""#);
    fs::rename(fakes(&repo), repo.path("bin")).unwrap();
    let path = format!("bin:{}", repo.path("bin").display());
    let error = Run::of(repo.command(&["index", "--scip"]).env("PATH", path)).failed();
    assert_eq!(error.matches("scip-go is not on PATH; install it with: go install").count(), 1);
    assert!(!repo.user_home().join("ran").exists());
}

#[test]
fn sources_without_a_build_say_what_is_needed() {
    let error = Repo::new("=== main.go\npackage main").fails(&["index", "--scip"]);
    assert!(error.contains("no SCIP indexer applies") && error.contains("go.mod"), "{error}");
}

#[test]
fn no_process_outlives_kg_and_an_interrupt_leaves_no_scratch_files() {
    for signal in ["INT", "KILL"] {
        let repo = Repo::new(GO_MODULE);
        let (pipe, scratch) = (repo.user_home().join("pipe"), repo.user_home().join("scratch"));
        fs::create_dir(&scratch).unwrap();
        Run::of(Command::new("mkfifo").arg(&pipe)).ok();
        // The pipe ends once the indexer and its child are both gone. A survivor writes more.
        let script = "exec >\"$PIPE\"; (sleep 60; echo survived) & echo started; wait";
        fake(&repo, "scip-go", script);
        let kg = indexing(&repo).env("PIPE", &pipe).env("TMPDIR", &scratch).spawn().unwrap();
        let (mut said, mut pipe) = (String::new(), BufReader::new(fs::File::open(pipe).unwrap()));
        pipe.read_line(&mut said).unwrap();
        Run::of(Command::new("sh").args(["-c", &format!("kill -s {signal} {}", kg.id())])).ok();
        pipe.read_to_string(&mut said).unwrap();
        assert_eq!(said, "started\n");
        let run = Run::from(kg.wait_with_output().unwrap());
        if signal == "INT" {
            assert!(run.failed().contains("interrupted; nothing was imported"));
            assert_eq!(files_below(&scratch), BTreeSet::new());
        }
    }
}

/// `program` must run in `folders`, give exactly `calls`, and leave the checkout as it was.
#[track_caller]
fn check(program: &str, files: &str, folders: &[&str], calls: &[&str]) {
    if !is_installed(program) {
        return;
    }
    let repo = Repo::new(files);
    let before = contents_below(&repo.root());
    let reply: Value = serde_json::from_str(&Run::of(&mut indexing(&repo)).ok()).unwrap();
    assert_eq!(reply["verdict"], "ok", "{reply:#}");
    assert_eq!(column(&reply["indexers"], "folder"), folders);
    assert_eq!(scip_calls(&repo), calls, "{reply:#}");

    assert_eq!(contents_below(&repo.root()), before);
}

fn indexing(repo: &Repo) -> Command {
    let mut command = repo.command(&["index", "--scip", "--format", "json"]);
    let path = format!("{}:{}", fakes(repo).display(), env::var("PATH").unwrap());
    // Toolchains and their caches are in the real home folder.
    command.env("HOME", env::var_os("HOME").unwrap()).env("PATH", path);
    command.env_remove("CARGO_TARGET_DIR");
    command
}

fn scip_calls(repo: &Repo) -> Vec<String> {
    let query = "MATCH (a)-[c:CALLS]->(b) WHERE c.resolver = 'scip' \
                 RETURN a.qualified_name + ' -> ' + b.qualified_name AS pair ORDER BY pair";
    column(&repo.json(&["cypher", query])["results"], "pair")
}

fn fakes(repo: &Repo) -> PathBuf {
    repo.user_home().join("bin")
}

fn fake(repo: &Repo, program: &str, script: &str) {
    fs::create_dir_all(fakes(repo)).unwrap();
    // Written by a child: a file that this process had open may be busy in another test's fork.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
    Run::of(Command::new("sh").args(["-c", write]).arg(fakes(repo).join(program)).arg(script)).ok();
}

pub fn contents_below(folder: &Path) -> BTreeMap<PathBuf, String> {
    let with_text = |path: PathBuf| {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        (path, text)
    };
    files_below(folder).into_iter().map(with_text).collect()
}

fn files_below(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { [path].into() }).collect()
}
