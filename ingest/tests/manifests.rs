use expect_test::{Expect, expect};
use kg_model::layout::PathMapping;
use kg_model::{Layout, RepoPath};

use crate::tree::Tree;

fn check(tree: &Tree, expected: Expect) {
    expected.assert_eq(&describe(&tree.ingest().layout));
}

/// One line per entry, and below it one per setting that is not empty.
fn describe(layout: &Layout) -> String {
    fn list<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> String {
        paths.into_iter().map(|path| format!(" /{path}")).collect()
    }
    fn mappings(mappings: &[PathMapping]) -> impl Iterator<Item = String> {
        mappings.iter().map(|it| format!("  {} ->{}", it.pattern, list(&it.targets)))
    }
    let mut lines = Vec::new();
    for config in &layout.ts_configs {
        lines.push(format!("tsconfig /{}", config.folder));
        lines.push(format!("  baseUrl:{}", list(&config.base_url)));
        lines.push(format!("  outDir:{}", list(&config.out_dir)));
        lines.push(format!("  rootDir:{}", list(&config.root_dir)));
        lines.extend(mappings(&config.paths));
    }
    for package in &layout.node_packages {
        lines.push(format!("node /{} {:?}", package.folder, package.name));
        lines.push(format!("  entries:{}", list(&package.entries)));
        lines.extend(mappings(&package.exports).chain(mappings(&package.imports)));
    }
    for project in &layout.python_projects {
        lines.push(format!("python /{} ->{}", project.folder, list(&project.roots)));
    }
    for module in &layout.go_modules {
        lines.push(format!("go /{} {}", module.folder, module.path));
        lines.extend(module.replacements.iter().map(|(from, to)| format!("  {from} -> /{to}")));
    }
    for package in &layout.cargo_packages {
        lines.push(format!("cargo /{} {}", package.folder, package.name));
        lines.extend(package.library.iter().map(|(name, root)| format!("  lib {name} /{root}")));
        lines.push(format!("  roots:{}", list(&package.other_roots)));
        lines.extend(package.dependencies.iter().map(|it| {
            let rename = it.rename.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
            format!("  uses {}{rename}{}", it.package, list(&it.folder))
        }));
    }
    lines.extend(layout.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.iter().filter(|line| !line.ends_with(':')).map(|line| format!("{line}\n")).collect()
}

#[test]
fn tsconfig_options_are_relative_to_the_file_that_sets_them() {
    let tree = Tree::new(
        r#"
=== configs/first.json
{"compilerOptions": {"paths": {"lost/*": ["x/*"]}, "outDir": "${configDir}/dist"}}
=== configs/second.json
// The later base wins.
{"compilerOptions": {"paths": {"@/*": ["../src/*", "../../outside/*",],},},}
=== a/tsconfig.json
{"extends": ["../configs/first", "../configs/second.json"]}
=== a/jsconfig.json
{"compilerOptions": {"baseUrl": "unused"}}
=== b/jsconfig.json
{"extends": "../configs/second.json", "compilerOptions": {"baseUrl": ".\\lib", "rootDir": "."}}
"#,
    );
    check(
        &tree,
        expect![[r#"
        tsconfig /a
          outDir: /a/dist
          @/* -> /src/*
        tsconfig /b
          baseUrl: /b/lib
          rootDir: /b
          @/* -> /b/src/* /outside/*
    "#]],
    );
}

#[test]
fn tsconfig_extends_workspace_packages_and_ignored_files() {
    let tree = Tree::new(
        r#"
=== config/package.json
{"name": "@acme/config", "exports": {"./*": "./presets/*.json"}}
=== config/presets/web.json
{"compilerOptions": {"baseUrl": "../.."}}
=== web/.svelte-kit/tsconfig.json
{"compilerOptions": {"paths": {"$lib": ["web/src/lib"]}}}
=== web/tsconfig.json
{"extends": ["@tsconfig/node22", "@acme/config/web", "./.svelte-kit/tsconfig.json"]}
"#,
    );
    check(
        &tree,
        expect![[r#"
        tsconfig /web
          baseUrl: /
          $lib -> /web/src/lib
        node /config Some("@acme/config")
          ./* -> /config/presets/*.json
    "#]],
    );
}

#[test]
fn tsconfig_references_lend_their_options_unless_they_are_projects_of_their_own() {
    let tree = Tree::new(
        r#"
=== tsconfig.json
{"references": [{"path": "./tsconfig.app.json"}, {"path": "lib"}, {"path": "gone"}]}
=== tsconfig.app.json
{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}, "references": [{"path": "."}]}
=== lib/tsconfig.json
{"compilerOptions": {"paths": {"~/*": ["./*"]}}}
"#,
    );
    check(
        &tree,
        expect![[r#"
        tsconfig /
          @/* -> /src/*
        tsconfig /lib
          ~/* -> /lib/*
        warning: tsconfig.json refers to gone/tsconfig.json, which is missing
    "#]],
    );
}

#[test]
#[cfg(unix)]
fn tsconfig_never_extends_a_file_outside_the_root() {
    let tree =
        Tree::new("=== ../outside/base.json\n{\"compilerOptions\": {\"paths\": {\"leak\": []}}}");
    std::os::unix::fs::symlink("../outside", tree.path("link")).unwrap();
    let absolute = tree.path("../outside/base.json");
    let bases = [absolute.to_str().unwrap(), "../outside/base.json", "./link/base.json"];
    tree.write("tsconfig.json", serde_json::json!({"extends": bases}).to_string());
    let layout = tree.ingest().layout;
    assert_eq!(layout.ts_configs[0].paths, []);
    assert_eq!(layout.warnings.len(), bases.len(), "{:?}", layout.warnings);
}

#[test]
fn package_json_gives_entries_exports_and_imports() {
    let tree = Tree::new(
        r##"
=== a/package.json
{"name": "a", "main": "dist/index.js", "source": "./src/index.ts", "module": "../../x.js",
 "exports": {".": {"types": "./a.d.ts", "node": {"import": ["./a.mjs"]}, "default": "./a.js"},
             "./x/*": "./src/*.js", "./private": null},
 "imports": {"#db": {"node": "./db.js", "default": "some-package"}}}
=== b/package.json
{"exports": {"import": "./b.mjs", "require": "./b.cjs"}}
=== c/package.json
{"name": "c", "exports": "./c.js"}
"##,
    );
    check(
        &tree,
        expect![[r#"
        node /a Some("a")
          entries: /a/src/index.ts /a/dist/index.js
          . -> /a/a.d.ts /a/a.mjs /a/a.js
          ./x/* -> /a/src/*.js
          ./private ->
          #db -> /a/db.js
        node /b None
          . -> /b/b.mjs /b/b.cjs
        node /c Some("c")
          . -> /c/c.js
    "#]],
    );
}

#[test]
fn python_roots_come_from_each_build_tool() {
    let tree = Tree::new(
        r#"
=== cfg/setup.cfg
[options]
package_dir =
    =lib
=== hatch/pyproject.toml
[tool.hatch.build.targets.wheel]
packages = ["lib/pkg"]
=== plain/pyproject.toml
released = 2024-01-02
=== poetry/pyproject.toml
[tool.poetry]
packages = [{ include = "pkg", from = "lib" }]
=== script/setup.py
setup(package_dir = {'': 'lib'}, packages=find_packages(where="other"))
=== script/pyproject.toml
tool.pytest.ini_options.pythonpath = ["../../outside", "testing"]
=== tools/pyproject.toml
tool.setuptools.package-dir = { "a.b" = "lib/a/b" }
"#,
    );
    let tree = tree.with(
        "cfg/lib/a.py cfg/src/a.py hatch/lib/pkg/a.py plain/src/a.rs poetry/lib/pkg/a.py
         script/lib/a.py script/other/a.py script/testing/a.py tools/lib/a/b/c.py",
    );
    check(
        &tree,
        expect![[r#"
        python /cfg -> /cfg/lib /cfg/src /cfg
        python /hatch -> /hatch/lib /hatch
        python /plain -> /plain
        python /poetry -> /poetry/lib /poetry
        python /script -> /script/testing /script/lib /script/other /script
        python /tools -> /tools/lib /tools
    "#]],
    );
}

#[test]
fn go_workspaces_override_the_replacements_of_the_modules_they_use() {
    let tree = Tree::new(
        r#"
=== go.work
use (
    ./app // the service
)
replace example.com/lib => ./fork
=== app/go.mod
// module example.com/old
module "example.com/app"
replace(
    example.com/lib v1.0.0 => ../lib
    example.com/spaced => "../my lib"
    example.com/remote => example.com/other v1.2.0
    example.com/far => ../../far
)
=== lib/go.mod
module example.com/lib/v2
"#,
    );
    check(
        &tree,
        expect![[r#"
        go /app example.com/app
          example.com/spaced -> /my lib
          example.com/lib -> /fork
        go /lib example.com/lib/v2
    "#]],
    );
}

#[test]
fn cargo_targets_are_found_and_workspace_dependencies_filled_in() {
    let tree = Tree::new(
        r#"
=== Cargo.toml
[workspace.dependencies]
my-core = { path = "crates/core", package = "acme-core" }
[patch.crates-io]
log = { path = "crates/log" }
=== crates/app/Cargo.toml
package.name = "app"
[dependencies]
my-core.workspace = true
log = "0.4"
far = { path = "../../../far" }
[target.'cfg(unix)'.dev-dependencies]
log = "0.4"
libc = "0.2"
=== crates/core/Cargo.toml
package = { name = "acme-core", autotests = false, build = false }
lib.path = "core.rs"
test = [{ name = "all" }, { name = "odd", path = "odd.rs" }]
"#,
    );
    let tree = tree.with(
        "crates/app/build.rs crates/app/src/main.rs crates/app/src/cli.rs crates/app/src/bin/a.rs
         crates/app/src/bin/b/main.rs crates/app/src/bin/b/part.rs crates/app/tests/t.rs
         crates/app/tests/shared/mod.rs crates/core/core.rs crates/core/build.rs
         crates/core/odd.rs crates/core/tests/all/main.rs crates/core/tests/part.rs",
    );
    check(
        &tree,
        expect![[r#"
        cargo /crates/app app
          roots: /crates/app/build.rs /crates/app/src/bin/a.rs /crates/app/src/bin/b/main.rs /crates/app/src/main.rs /crates/app/tests/t.rs
          uses acme-core as my_core /crates/core
          uses far
          uses libc
          uses log /crates/log
        cargo /crates/core acme-core
          lib acme_core /crates/core/core.rs
          roots: /crates/core/odd.rs /crates/core/tests/all/main.rs
    "#]],
    );
}

#[test]
fn a_broken_manifest_is_a_warning_and_the_others_still_count() {
    let tree = Tree::new(
        r#"
=== Cargo.toml
[package]
name = 
=== go.mod
go 1.22
=== ok/go.mod
module ok
=== package.json
{"name": "a"
=== loop/tsconfig.json
{"extends": ["./tsconfig.json", "./.nuxt/tsconfig.json", 7], "compilerOptions": {"paths": 1}}
"#,
    );
    check(
        &tree,
        expect![[r#"
        tsconfig /loop
        node / None
        go /ok ok
        warning: Cargo.toml is not valid TOML: string values must be quoted, expected literal string on line 2
        warning: go.mod has no `module` line
        warning: loop/tsconfig.json extends ./.nuxt/tsconfig.json, which is missing; generate it if a tool does
        warning: package.json is not valid JSON: Unterminated object on line 1 column 13
    "#]],
    );
}

#[test]
fn a_deeply_nested_manifest_does_not_overflow_the_stack() {
    let nested = "[".repeat(100_000);
    let tree = Tree::new(&format!("=== package.json\n{nested}\n=== Cargo.toml\na = {nested}"));
    assert_eq!(tree.ingest().layout.warnings.len(), 2);
}
