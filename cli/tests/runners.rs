//! Each command that `impact --tests` prints is run, and must reach a test that fails.

#![cfg(unix)]

use crate::installed::is_installed;
use crate::repo::{Repo, Run};

/// Only the target prints this, so no error in starting a runner can pass for a test's failure.
const MARK: &str = "boom42";

#[track_caller]
fn each_command_fails(program: &str, files: &str, commands: usize) {
    if !is_installed(program) {
        return;
    }
    let repo = Repo::new(files);
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let real = |name: &str| folders.iter().find_map(|it| it.join(name).canonicalize().ok());
    // As when pytest's environment is active: `python` is the one beside it.
    let environment = real("pytest").map(|it| it.with_file_name(""));
    let path = std::env::join_paths(environment.iter().chain(&folders)).unwrap();
    // The runners are installed side by side, and npx looks above the checkout too.
    if let Some(jest) = real("jest")
        && let Some(modules) = jest.ancestors().find(|it| it.ends_with("node_modules"))
    {
        std::os::unix::fs::symlink(modules, repo.path("../node_modules")).unwrap();
    }
    let reply = repo.json(&["impact", "fee", "--tests"]);
    let printed = reply["test_commands"].as_array().unwrap();
    assert_eq!(printed.len(), commands, "{reply}");
    for command in printed.iter().map(|it| it.as_str().unwrap()) {
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", command]).current_dir(repo.root()).env_remove("CARGO_TARGET_DIR");
        let run = Run::of(
            shell
                .env("CI", "true")
                .env("PATH", &path)
                .stdout(std::process::Stdio::piped())
                .stderr(std::process::Stdio::piped()),
        );
        assert!(
            run.code != Some(0) && (run.stdout.clone() + &run.stderr).contains(MARK),
            "{command}: {run:#?}"
        );
    }
}

#[test]
fn go_gets_its_build_tags() {
    let files = r#"=== go.mod
module m
=== a.go
package m
func fee() { panic("boom" + "42") }
=== a_test.go
//go:build (integration || slow) && !windows

package m
import "testing"
func TestFee(t *testing.T) { fee() }
"#;
    each_command_fails("go", files, 1);
    each_command_fails(
        "go",
        &files.replace("TestFee(t *testing.T)", "BenchmarkFee(b *testing.B)"),
        1,
    );
}

#[test]
fn cargo_gets_features_module_names_declared_targets_and_doctests() {
    let files = r#"=== Cargo.toml
[package]
name = "a"
edition = "2021"
[workspace]
[features]
slow = []
whole = []
[[test]]
name = "flow"
path = "checks/all.rs"
required-features = ["whole"]
=== src/lib.rs
/// ```
/// a::fee();
/// ```
pub fn fee() { panic!("boom{}", 42) }
#[cfg(all(test, feature = "slow"))]
#[path = "other.rs"]
mod checks;
=== src/other.rs
#[test]
fn one() { crate::fee() }
=== checks/all.rs
#[test]
fn two() { a::fee() }
"#;
    each_command_fails("cargo", files, 3);
}

const FEE: &str = "def fee(): raise ValueError('boom' + '42')";

#[test]
fn pytest_runs_in_each_project_and_runs_doctests() {
    let files = format!(
        "=== one/pyproject.toml\n[tool.pytest.ini_options]\npythonpath = ['src']\naddopts = '--doctest-modules'
=== one/src/tariff.py\n{FEE}\ndef bill():\n    '''\n    >>> fee()\n    '''
=== one/tests/fee_checks.py\nfrom tariff import fee\ndef test_fee(): fee()
=== two/pyproject.toml\n[tool.pytest.ini_options]\npythonpath = ['../one/src']
=== two/test_fee.py\nfrom tariff import fee\ndef test_fee(): fee()"
    );
    each_command_fails("pytest", &files, 3);
}

#[test]
fn pytest_runs_a_test_that_its_settings_leave_out() {
    let files = format!(
        "=== pytest.ini\n[pytest]\naddopts = -m \"not slow\"\n=== tariff.py\n{FEE}
=== test_fee.py\nimport pytest, tariff\n@pytest.mark.slow\ndef test_fee(): tariff.fee()"
    );
    each_command_fails("pytest", &files, 1);
}

#[test]
fn node_s_test_may_have_any_name() {
    let files = "=== package.json\n{\"type\": \"module\"}
=== fee.js\nexport function fee() { throw new Error('boom' + 42) }
=== checks/a.js\nimport { test as t } from 'node:test'\nimport { fee } from '../fee.js'\nt('a', () => fee())";
    each_command_fails("jest", files, 1);
}

#[test]
fn unittest_and_django_run_a_test_case_in_a_file_of_any_name() {
    let case = "from tariff import fee\nclass Fees(TestCase):\n    def test_fee(self): fee()";
    let files =
        format!("=== tariff.py\n{FEE}\n=== checks.py\nfrom unittest import TestCase\n{case}");
    each_command_fails("pytest", &files, 1);
    let files = format!(
        "=== site/tariff.py\n{FEE}\n=== site/shop/__init__.py\n=== site/shop/tests.py
from django.test import SimpleTestCase as TestCase\n{case}\n=== site/manage.py
from django.conf import settings\nfrom django.core.management import execute_from_command_line
settings.configure()\nexecute_from_command_line()"
    );
    each_command_fails("pytest", &files, 1);
}

#[test]
fn javascript_s_runners_keep_the_options_and_variables_of_their_scripts() {
    let fee = "export function fee() { throw new Error('boom' + 42) }";
    let package = |scripts: &str| {
        format!(
            r#"=== package.json
{{"type": "module", "scripts": {{{scripts}}}}}
"#
        )
    };
    let test = "import { fee } from '../fee.js'\ntest('fee', () => { fee() })";
    let cases = [
        package(
            r#""test": "cross-env NODE_OPTIONS=--experimental-vm-modules jest --config own.json --watchAll src""#,
        ) + &format!(
            "=== own.json\n{{\"testRegex\": \"check.js$\"}}\n=== fee.js\n{fee}\n=== qa/fee.check.js\n{test}"
        ),
        package(r#""test": "eslint . && mocha --ui tdd 'test/**'""#)
            + &format!("=== fee.js\n{fee}\n=== test/fee.js\n{test}"),
        package(r#""test": "node --import tsx --test test/*.ts""#)
            + &format!(
                "=== fee.ts\nenum A {{}}\n{fee}\n=== test/fee.test.ts\nimport {{ test }} from 'node:test'\n{test}"
            ),
    ];
    cases.iter().for_each(|files| each_command_fails("jest", files, 1));
    let both = package(r#""test": "vitest --globals", "e2e": "playwright test""#)
        + &format!(
            "=== fee.js\n{fee}\n=== test/fee.test.js\n{test}\n=== e2e/fee.spec.js\nimport {{ test }} from '@playwright/test'\n{test}"
        );
    each_command_fails("jest", &both, 2);
}

#[test]
fn maven_names_a_module_only_where_the_project_above_lists_it() {
    let pom = |name: &str, rest: &str| {
        format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>{name}</artifactId><version>1</version>{rest}</project>"
        )
    };
    let own = "<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>\
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>";
    for modules in ["", "<modules><module>b</module></modules>"] {
        let files = format!(
            "=== pom.xml\n{}\n=== b/pom.xml\n{}
=== b/src/main/java/A.java\nclass A {{ static void fee() {{ throw new Error(\"boom\" + 42); }} }}
=== b/src/test/java/Checks.java\npublic class Checks {{ @org.junit.Test public void one() {{ A.fee(); }} }}",
            pom("top", &format!("<packaging>pom</packaging>{modules}")),
            pom("b", own),
        );
        each_command_fails("mvn", &files, 1);
    }
}

#[test]
fn pest_s_closures_are_tests() {
    let repo = Repo::new(
        "=== composer.json\n{\"require-dev\": {\"pestphp/pest\": \"^3\"}}\n=== src/fee.php\n<?php function fee() {}
=== tests/FeeTest.php\n<?php it('charges', function () { fee(); });",
    );
    assert_eq!(
        repo.json(&["impact", "fee", "--tests"])["test_commands"][0],
        "vendor/bin/pest tests/FeeTest.php"
    );
}
