//! JavaScript's modules are found as Node and `tsc` find them.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use expect_test::expect;
use kg_model::ImportTarget;

use crate::check::{check_edges, link_in};

/// Each file below `app` only imports.
const PACKAGES: &str = r##"
=== package.json
{"private": true, "workspaces": ["packages/*"]}
=== packages/dual/package.json
{"name": "dual", "exports": {
  ".": {"browser": "./browser.js", "require": "./a.cjs", "node": {"import": "./b.mjs"}, "default": "./browser.js"},
  "./x/*": "./x/*.js", "./x/*.js": "./x/*.js", "./x/hidden/*": null}}
=== packages/dual/a.cjs
=== packages/dual/b.mjs
=== packages/dual/browser.js
=== packages/dual/x/one.js
=== packages/dual/x/two.js
=== packages/dual/x/hidden/three.js
=== packages/plain/package.json
{"name": "plain", "main": "main.js"}
=== packages/plain/main.js
=== packages/plain/src/main.js
=== packages/events/package.json
{"name": "events"}
=== packages/events/index.js
=== fixtures/stray/package.json
{"name": "stray"}
=== fixtures/stray/index.js
=== vendored/package.json
{"name": "its-own-name"}
=== vendored/index.js
=== app/package.json
{"name": "app", "type": "module", "exports": {"./self": "./self.js"},
 "imports": {"#own": {"require": "./own.cjs", "default": "./self.js"}, "#other": "plain"},
 "dependencies": {"renamed": "file:../vendored"}}
=== app/self.js
=== app/own.cjs
=== app/module.js
import "dual";
import "dual/x/one";
import "dual/x/two.js";
import "dual/x/hidden/three";
import "events";
import "stray";
import "renamed";
import "#own";
import "#other";
=== app/common.cjs
require("dual");
require("plain");
require("#own");
require("app/self");
=== app/dynamic.cjs
import("dual");
=== app/late.mjs
function load(require) { require("dual"); }
"##;

/// Prints each import that Node finds a file for.
const ASK_NODE: &str = r#"
const fs = require("fs"), path = require("path"), url = require("url");
const { createRequire } = require("module"), { execFileSync } = require("child_process");
fs.mkdirSync("node_modules");
for (const name of fs.readdirSync("packages")) {
  fs.symlinkSync(path.resolve("packages", name), "node_modules/" + name, "junction");
}
fs.symlinkSync(path.resolve("vendored"), "node_modules/renamed", "junction");
const imports = [];
for (const file of fs.readdirSync("app").filter((name) => name.endsWith("js"))) {
  const text = fs.readFileSync("app/" + file, "utf8");
  for (const [, how, name] of text.matchAll(/(import|require)[ (]"(.*?)"/g)) imports.push([file, how, name]);
}
const ask = `console.log(JSON.stringify(${JSON.stringify(imports)}.map(([, , name]) => {
  try { return import.meta.resolve(name); } catch { return ""; } })))`;
const urls = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", ask], { cwd: "app" }));
imports.forEach(([file, how, name], index) => {
  try {
    const found = how == "import"
      ? url.fileURLToPath(urls[index]) : createRequire(path.resolve("app", file)).resolve(name);
    console.log(`app/${file} ${path.relative(".", found).replaceAll(path.sep, "/")}`);
  } catch {}
});
"#;

const CONFIGS: &str = r##"
=== package.json
{"name": "own", "imports": {"#it": {"custom": {"import": "./lib/esm.mts", "require": "./lib/cjs.cts"}, "default": "./lib/other.ts"},
 "#where": {"node": "./lib/other.ts", "default": "./lib/esm.mts"}}}
=== tsconfig.json
{"files": [], "references": [{"path": "./tsconfig.main.json"}, {"path": "./tsconfig.web.json"}]}
=== tsconfig.main.json
{"compilerOptions": {"module": "nodenext", "customConditions": ["custom"], "paths": {"@/*": ["./main/*"]}},
 "include": ["main"]}
=== tsconfig.web.json
{"compilerOptions": {"module": "esnext", "moduleResolution": "bundler", "moduleSuffixes": [".ios", ""],
  "rootDirs": ["web", "generated"], "paths": {"@/*": ["./web/*"], "@/deep/*": ["./none/*", "./lib/*"]}},
 "include": ["web/**/*.ts"]}
=== lib/esm.mts
=== lib/cjs.cts
=== lib/other.ts
=== generated/view.ts
=== main/util.ts
=== main/app.ts
import {} from "@/util";
import {} from "#it";
import {} from "#where";
=== main/module.mts
import {} from "#it";
import {} from "./util.js";
=== web/util.ts
=== web/button.ts
=== web/button.ios.ts
=== web/parts/index.ts
=== web/parts/index.ios.ts
=== web/app.ts
import {} from "@/util";
import {} from "@/deep/other";
import {} from "./button";
import {} from "./parts";
import {} from "./view";
import {} from "#where";
"##;

#[test]
fn packages_resolve_as_in_node() {
    let root = tempfile::tempdir().unwrap();
    let ours = imported_files(root.path(), PACKAGES);
    expect![[r#"
        app/common.cjs app/own.cjs
        app/common.cjs app/self.js
        app/common.cjs packages/dual/a.cjs
        app/common.cjs packages/plain/main.js
        app/dynamic.cjs packages/dual/b.mjs
        app/late.mjs packages/dual/a.cjs
        app/module.js app/self.js
        app/module.js packages/dual/b.mjs
        app/module.js packages/dual/x/one.js
        app/module.js packages/dual/x/two.js
        app/module.js packages/plain/main.js
        app/module.js vendored/index.js
    "#]]
    .assert_eq(&lines(&ours));
    if let Some(theirs) = run(root.path(), "node", &["-e", ASK_NODE]) {
        assert_eq!(ours, theirs.lines().map(String::from).collect());
    }
}

#[test]
fn configs_resolve_as_in_tsc() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let ours = imported_files(&root, CONFIGS);
    expect![[r#"
        main/app.ts lib/cjs.cts
        main/app.ts lib/other.ts
        main/app.ts main/util.ts
        main/module.mts lib/esm.mts
        main/module.mts main/util.ts
        web/app.ts generated/view.ts
        web/app.ts lib/esm.mts
        web/app.ts lib/other.ts
        web/app.ts web/button.ios.ts
        web/app.ts web/parts/index.ios.ts
        web/app.ts web/util.ts
    "#]]
    .assert_eq(&lines(&ours));
    let mut theirs = BTreeSet::new();
    for config in ["tsconfig.main.json", "tsconfig.web.json"] {
        let arguments = ["-p", config, "--traceResolution", "--listFilesOnly", "--noLib"];
        let Some(trace) = run(&root, "tsc", &arguments) else { return };
        let (trace, mut from) = (trace.replace(&format!("{}/", root.display()), ""), "");
        for line in trace.lines().filter(|line| line.starts_with("========")) {
            match line.split('\'').collect::<Vec<_>>()[..] {
                [_, _, " from ", importer, ..] => from = importer,
                [_, _, " was successfully resolved to ", file, ..] => {
                    theirs.insert(format!("{from} {file}"));
                }
                _ => {}
            }
        }
    }
    assert_eq!(ours, theirs);
}

#[test]
fn only_a_linked_package_is_in_the_project() {
    check_edges(
        &["IMPORTS"],
        r#"
=== pnpm-workspace.yaml
packages:
  - "packages/**" # all of them
  - '!**/fixtures/**'
catalog:
  - elsewhere
=== packages/core/package.json
{"name": "@acme/core"}
=== packages/core/index.js
=== packages/core/fixtures/lodash/package.json
{"name": "lodash"}
=== packages/core/fixtures/lodash/index.js
=== packages/ui/package.json
{"name": "ui"}
=== packages/ui/index.js
=== tools/bare/index.js
=== packages/app/package.json
{"dependencies": {"lodash": "^4", "ui": "npm:other-ui@1", "core": "workspace:@acme/core@*",
 "kit": "workspace:../ui", "bare": "link:../../tools/bare", "packed": "file:./packed.tgz"}}
=== packages/app/main.js
import "lodash"; import "ui"; import "core"; import "kit"; import "bare"; import "packed";
"#,
        expect![[r#"
            packages/app/main.js IMPORTS package lodash
            packages/app/main.js IMPORTS package ui
            packages/app/main.js IMPORTS packages/core/index.js
            packages/app/main.js IMPORTS packages/ui/index.js
            packages/app/main.js IMPORTS tools/bare/index.js
            packages/app/main.js IMPORTS package packed
        "#]],
    );
}

#[test]
fn deno_has_import_maps_and_workspaces() {
    check_edges(
        &["IMPORTS"],
        r#"
=== deno.jsonc
{"workspace": ["./lib", "./app"], "imports": {"@/": "./shared/", "chalk": "npm:chalk@5"}}
=== shared/log.ts
=== lib/deno.json
{"name": "@acme/lib", "exports": "./mod.ts"}
=== lib/mod.ts
=== app/deno.json
{"importMap": "maps/map.json"}
=== app/maps/map.json
{"imports": {"settings": "../settings.ts"}}
=== app/settings.ts
=== app/main.ts
import "@/log.ts"; import "@acme/lib"; import "settings"; import "chalk";
"#,
        expect![[r#"
            app/main.ts IMPORTS shared/log.ts
            app/main.ts IMPORTS lib/mod.ts
            app/main.ts IMPORTS app/settings.ts
            app/main.ts IMPORTS package chalk
        "#]],
    );
}

/// Each import of a file, as the two paths.
fn imported_files(root: &Path, project: &str) -> BTreeSet<String> {
    let linked = link_in(root, project);
    let path = |file: kg_model::FileIx| &linked.checkout.files[file.index()].path;
    let imports = linked.links.imports.iter().filter_map(|import| match import.to {
        ImportTarget::File(file) => Some(format!("{} {}", path(import.from), path(file))),
        ImportTarget::Package(_) => None,
    });
    imports.collect()
}

fn lines(imports: &BTreeSet<String>) -> String {
    imports.iter().flat_map(|line| [line, "\n"]).collect()
}

/// What `program` prints. Without it, says that the comparison is skipped, or under `CI=true` fails.
fn run(root: &Path, program: &str, arguments: &[&str]) -> Option<String> {
    let Ok(output) = Command::new(program).args(arguments).current_dir(root).output() else {
        let note = format!("{program} is missing; scripts/install-tools prints a folder with it\n");
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{note}");
        // The test harness would capture `eprintln!`.
        std::io::stderr().write_all(format!("skipped: {note}").as_bytes()).unwrap();
        return None;
    };
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    Some(String::from_utf8(output.stdout).unwrap())
}
