use expect_test::{Expect, expect};
use kg_languages::go::layout::GoModule;
use kg_languages::python::layout::{PythonDependency, PythonProject};
use kg_languages::rust::layout::CargoPackage;
use kg_languages::script::layout::{
    NodePackage, PackageMapping, PackageTarget, PathMapping, TsConfig,
};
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
    fn branches(mapping: &PackageMapping) -> String {
        let branches = mapping.targets.iter().map(|(conditions, target)| {
            let conditions: String = conditions.iter().map(|it| format!("{it}:")).collect();
            match target {
                PackageTarget::File(file) => format!(" {conditions}/{file}"),
                PackageTarget::Package(name) => format!(" {conditions}{name}"),
                PackageTarget::Hidden => format!(" {conditions}null"),
            }
        });
        format!("  {} ->{}", mapping.pattern, branches.collect::<String>())
    }
    let mut lines = Vec::new();
    for config in layout.all::<TsConfig>() {
        lines.push(format!("tsconfig /{}", config.folder));
        lines.push(format!("  files:{}", list(config.files.iter().flatten())));
        lines.push(format!("  baseUrl:{}", list(&config.base_url)));
        lines.push(format!("  outDir:{}", list(&config.out_dir)));
        lines.push(format!("  rootDir:{}", list(&config.root_dir)));
        lines.extend(mappings(config.paths.mappings()));
    }
    for package in layout.all::<NodePackage>() {
        lines.push(format!("node /{} {:?}", package.folder, package.name));
        lines.push(format!("  entries:{}", list(&package.entries)));
        lines.extend(package.exports.iter().chain(&package.imports).map(branches));
    }
    for project in layout.all::<PythonProject>() {
        lines.push(format!("python /{} ->{}", project.folder, list(&project.roots)));
    }
    for module in layout.all::<GoModule>() {
        lines.push(format!("go /{} {}", module.folder, module.path));
        lines.extend(module.replacements.iter().map(|(from, to)| format!("  {from} -> /{to}")));
    }
    for package in layout.all::<CargoPackage>() {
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
    assert_eq!(layout.all::<TsConfig>()[0].paths.mappings(), []);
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
          . -> types:/a/a.d.ts node:import:/a/a.mjs default:/a/a.js
          ./x/* -> /a/src/*.js
          ./private -> null
          #db -> node:/a/db.js default:some-package
        node /b None
          . -> import:/b/b.mjs require:/b/b.cjs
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

#[test]
fn a_referenced_tsconfig_governs_the_files_that_it_includes() {
    let tree = Tree::new(
        r#"
=== tsconfig.json
{"files": [], "references": [{"path": "a.json"}, {"path": "b.json"}]}
=== a.json
{"include": ["app/[id]", "flat/*", "deep/**/*.tsx"], "exclude": ["**/*.test.ts", "**/skip"]}
=== b.json
{"files": ["vite.config.ts"]}
"#,
    );
    let tree = tree.with(
        "app/[id]/a.ts app/[id]/a.test.ts app/i/a.ts flat/a.ts flat/below/a.ts deep/a.tsx
         deep/x/a.tsx deep/x/b.ts deep/skip/a.tsx vite.config.ts",
    );
    check(
        &tree,
        expect![[r#"
        tsconfig /
        tsconfig /
          files: /app/[id]/a.ts /deep/a.tsx /deep/x/a.tsx /flat/a.ts
        tsconfig /
          files: /vite.config.ts
    "#]],
    );
}

#[test]
fn python_dependencies_come_from_every_kind_of_manifest() {
    let tree = Tree::new(
        r#"
=== pyproject.toml
project = { name = "no", dependencies = ["PyYAML[c]>=6"], optional-dependencies.no = ["Pillow"] }
dependency-groups.no = ["grouped", { include-group = "no" }]
tool.poetry.group.no.dependencies.poetic = "1"
=== setup.py
REQUIRES = [
    "scripted>=1,<2",
]
setup(name="no", packages=["no"], python_requires=">=3", keywords=["no"],
      install_requires=REQUIRES, classifiers=["no"], extras_require={"x": ["extra[a]", "second"]})
=== setup.cfg
[options]
packages = no
install_requires =
    configured; python_version < "3.11"
=== tox.ini
[testenv]
deps = py312: toxic
=== requirements/dev.txt
# no
-r no.txt
python-dateutil==2.9 \
    --hash=sha256:00
git+https://example.com/no.git#egg=cloned
https://example.com/no.whl
=== a/test_requirements.in
google-cloud-storage
=== notes.txt
no
=== Pipfile
dev-packages.piped = "*"
scripts.no = "no"
=== uv.lock
[[package]]
name = "locked"
=== environment.yml
channels:
  - no
dependencies:
  - conda-forge::condensed=1
"#,
    );
    let layout = tree.ingest().layout;
    let modules = "yaml pil grouped poetic scripted extra second configured toxic dateutil cloned
                   google piped locked condensed setuptools";
    for module in modules.split_whitespace() {
        assert!(layout.all().contains(&PythonDependency(module.into())), "{module}");
    }
    for word in ["no", "git", "https"] {
        assert!(!layout.all().contains(&PythonDependency(word.into())), "{word}");
    }
}

#[test]
fn a_crate_inherits_the_edition_of_its_workspace() {
    let tree = Tree::new(
        r#"
=== Cargo.toml
workspace.package.edition = "2015"
=== a/Cargo.toml
package = { name = "a", edition.workspace = true }
=== b/Cargo.toml
package = { name = "b", edition = "2021" }
=== c/Cargo.toml
package = { name = "c" }
"#,
    );
    let layout = tree.ingest().layout;
    let packages = layout.all::<CargoPackage>();
    assert_eq!(Vec::from_iter(packages.iter().map(|it| it.is_2015_edition)), [true, false, true]);
}

#[test]
fn a_project_file_that_is_not_xml_is_a_warning() {
    let nested = "<a>".repeat(100_000);
    let tree =
        Tree::new(&format!("=== a.csproj\n<Project><Using</Project>\n=== b.csproj\n{nested}"));
    let warnings = tree.ingest().layout.warnings;
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].starts_with("a.csproj is not valid XML"), "{warnings:?}");
}
