//! Tests that reach code through a command line, a task's name or a mock's string.

use expect_test::expect;

use crate::check::{check_dead, check_edges};

const CLICK: &str = r#"
=== shop/cli.py
import click
@click.group()
def cli(): ...
@cli.command()
def sync_all(): ...
@cli.command("push")
def upload(): ...
@cli.group()
def db(): ...
@click.command()
def init_command(): ...
db.add_command(init_command)
@click.command()
def push(): ...
"#;

#[test]
fn a_runner_calls_the_subcommands_that_its_words_name() {
    let tests = r#"=== test_cli.py
from shop.cli import cli
def test_sync(runner): runner.invoke(cli, ["sync-all", "push"])
def test_init(runner): runner.invoke(cli, "--user push db init")
def test_any(runner, words): runner.invoke(cli, words)
def test_other(chain, model): chain.invoke(model, ["push"])
"#;
    check_edges(
        &format!("{CLICK}{tests}"),
        expect![[r#"
        test_cli.py:2 test_sync calls shop/cli.py::cli (framework:click)
        test_cli.py:2 test_sync calls shop/cli.py::sync_all (framework:click)
        test_cli.py:3 test_init calls shop/cli.py::cli (framework:click)
        test_cli.py:3 test_init calls shop/cli.py::db (framework:click)
        test_cli.py:3 test_init calls shop/cli.py::init_command (framework:click)
        test_cli.py:4 test_any calls shop/cli.py::cli (framework:click)
        test_cli.py:4 test_any calls shop/cli.py::sync_all (framework:click), possible
        test_cli.py:4 test_any calls shop/cli.py::upload (framework:click), possible
        test_cli.py:4 test_any calls shop/cli.py::db (framework:click), possible
        test_cli.py:4 test_any calls shop/cli.py::init_command (framework:click), possible
    "#]],
    );
}

#[test]
fn typer_s_and_flask_s_commands_are_called() {
    let project = r#"
=== tool.py
import typer
accounts = typer.Typer()
main = typer.Typer()
main.add_typer(accounts, name="users")
@main.callback()
def setup(): ...
@accounts.command()
def add(): ...
@accounts.command()
def drop(): ...
single = typer.Typer()
@single.command()
def only(name): ...
=== web.py
from flask import Flask
app = Flask(__name__)
@app.cli.command("init-db")
def init(): ...
@app.cli.command()
def seed(): ...
=== test_cli.py
from tool import main, single
def test_add(runner): runner.invoke(main, ["users", "add"])
def test_only(runner): runner.invoke(single, ["Ann"])
def test_init(runner): runner.invoke(args=["init-db"])
"#;
    check_edges(
        project,
        expect![[r#"
        test_cli.py:2 test_add calls tool.py::setup (framework:click)
        test_cli.py:2 test_add calls tool.py::add (framework:click)
        test_cli.py:3 test_only calls tool.py::only (framework:click)
        test_cli.py:4 test_init calls web.py::init (framework:click)
    "#]],
    );
}

#[test]
fn a_python_test_starts_a_module_a_script_or_a_console_script() {
    let files = r#"=== pyproject.toml
[project]
name = "shop"
scripts = { shopctl = "shop.cli:cli" }
=== shop/__init__.py
=== shop/__main__.py
from shop.cli import cli
cli()
=== tools/report.py
print(1)
=== tests/test_run.py
import os, subprocess, sys
from pathlib import Path
ROOT = Path(__file__).resolve().parents[1]
def test_module(): subprocess.run([sys.executable, "-X", "dev", "-m", "shop", "push"])
def test_console(): subprocess.check_output("shopctl sync-all", shell=True)
def test_script(): subprocess.run([sys.executable, str(ROOT / "tools" / "report.py")])
def test_joined(): subprocess.run(["python", os.path.join(os.path.dirname(__file__), "..", "tools/report.py")])
def test_decoys(tmp_path, pool):
    subprocess.run([sys.executable, tmp_path / "tools/report.py"])
    subprocess.run(["python", "tools/report.py"], cwd=tmp_path)
    subprocess.run(["git", "add", "tools/report.py"])
    subprocess.run([sys.executable, "-m", "flake8", "tools/report.py"])
    pool.run(["shopctl"])
"#;
    check_edges(
        &format!("{CLICK}{files}"),
        expect![[r#"
            tests/test_run.py:4 test_module calls shop/__main__.py::<module> (framework:subprocess)
            tests/test_run.py:4 test_module calls shop/cli.py::upload (framework:subprocess)
            tests/test_run.py:5 test_console calls shop/cli.py::cli (framework:subprocess)
            tests/test_run.py:5 test_console calls shop/cli.py::sync_all (framework:subprocess)
            tests/test_run.py:6 test_script calls tools/report.py::<module> (framework:subprocess)
            tests/test_run.py:7 test_joined calls tools/report.py::<module> (framework:subprocess)
        "#]],
    );
}

#[test]
fn a_node_test_starts_a_file_or_a_bin() {
    let project = r#"
=== package.json
{"name": "@acme/shop", "bin": "./dist/cli.js"}
=== tsconfig.json
{"compilerOptions": {"outDir": "dist", "rootDir": "src"}}
=== src/cli.ts
console.log(1)
=== src/worker.js
console.log(1)
=== test/cli.test.js
import { exec, fork, spawnSync } from "node:child_process"
import path from "node:path"
import { promisify } from "node:util"
const execAsync = promisify(exec)
const CLI = path.join(__dirname, "..", "dist", "cli.js")
it("spawns", () => spawnSync(process.execPath, ["--import", "tsx", CLI, "--help"]))
it("forks", () => fork(new URL("../src/worker.js", import.meta.url)))
it("has a bin", () => execAsync("npx shop --help"))
it("interpolates", () => execAsync(`node ${CLI} --help`))
it("has decoys", (temporary) => {
  spawnSync("node", [path.join(temporary, "src/worker.js")])
  spawnSync("node", ["src/worker.js"], { cwd: temporary })
  spawnSync("cat", ["src/worker.js"])
  pattern.exec("src/worker.js")
})
"#;
    check_edges(
        project,
        expect![[r#"
            test/cli.test.js:6 <it spawns> calls src/cli.ts::<module> (framework:child-process)
            test/cli.test.js:7 <it forks> calls src/worker.js::<module> (framework:child-process)
            test/cli.test.js:8 <it has a bin> calls src/cli.ts::<module> (framework:child-process)
            test/cli.test.js:9 <it interpolates> calls src/cli.ts::<module> (framework:child-process)
        "#]],
    );
}

#[test]
fn a_rust_test_starts_a_binary() {
    let project = r#"
=== Cargo.toml
[package]
name = "shop"
[[bin]]
name = "shop-admin"
path = "tools/admin.rs"
=== src/main.rs
fn main() {}
=== src/bin/report.rs
fn main() {}
=== tools/admin.rs
fn main() {}
=== tests/cli.rs
fn own() { Command::cargo_bin(env!("CARGO_PKG_NAME")); }
fn admin() { Command::new(env!("CARGO_BIN_EXE_shop-admin")); }
fn report() { Command::cargo_bin("report"); }
fn decoys() { env!("report"); Command::cargo_bin("admin"); }
"#;
    check_edges(
        project,
        expect![[r#"
            tests/cli.rs:1 own calls src/main.rs::main (framework:cargo-bin)
            tests/cli.rs:2 admin calls tools/admin.rs::main (framework:cargo-bin)
            tests/cli.rs:3 report calls src/bin/report.rs::main (framework:cargo-bin)
        "#]],
    );
}

#[test]
fn a_rake_task_is_called_by_its_name() {
    let project = r#"
=== lib/tasks/mail.rake
namespace :mail do
  task(:check) { puts 1 }
  task send: [:environment, :check] do
    puts 2
  end
end
task :check do
  puts 3
end
=== spec/mail_spec.rb
describe "mail" do
  it("sends") { Rake::Task["mail:send"].invoke }
  it("has a decoy") { Task["check"] }
end
"#;
    check_edges(
        project,
        expect![[r#"
        lib/tasks/mail.rake:3 <task mail:send> calls lib/tasks/mail.rake::<task mail:check> (framework:rake)
        spec/mail_spec.rb:2 <describe mail>.<it sends> calls lib/tasks/mail.rake::<task mail:send> (framework:rake)
    "#]],
    );
}

#[test]
fn a_spy_refers_to_the_member_that_it_names() {
    let project = r#"
=== package.json
{"devDependencies": {"jest": "29"}}
=== mail.js
export class Mailer { send() {} }
export function deliver() {}
=== mail.test.js
import * as mail from "./mail"
jest.mock("./mail")
it("spies", () => {
  jest.spyOn(mail, "deliver")
  jest.spyOn(mail.Mailer.prototype, "send")
  sinon.stub(new mail.Mailer(), "send")
  jest.spyOn(console, "deliver")
  form.stub(mail, "deliver")
})
=== mail.py
class Mailer:
    def send(self): ...
def deliver(): ...
=== test_mail.py
import pytest, mail
def test_spies(mocker, monkeypatch):
    mocker.patch("mail.deliver")
    mocker.patch.object(mail, "deliver")
    mocker.spy(mail.Mailer, "send")
    mocker.patch.multiple("mail.Mailer", send=None, other=None)
    mocker.patch.multiple(mail, deliver=None)
    monkeypatch.setattr(mail, name="deliver", value=None)
"#;
    check_edges(
        project,
        expect![[r#"
        mail.test.js:2 <module> value mail.js::<module> (framework:module-mock)
        mail.test.js:4 <it spies> value mail.js::deliver (framework:module-mock)
        mail.test.js:5 <it spies> value mail.js::Mailer.send (framework:module-mock)
        mail.test.js:6 <it spies> value mail.js::Mailer.send (framework:module-mock)
        test_mail.py:3 test_spies value mail.py::deliver (framework:mock)
        test_mail.py:4 test_spies value mail.py::deliver (framework:mock)
        test_mail.py:5 test_spies value mail.py::Mailer.send (framework:mock)
        test_mail.py:6 test_spies value mail.py::Mailer (framework:mock)
        test_mail.py:6 test_spies value mail.py::Mailer.send (framework:mock)
        test_mail.py:7 test_spies value mail.py::deliver (framework:mock)
        test_mail.py:8 test_spies value mail.py::deliver (framework:mock)
    "#]],
    );
}

#[test]
fn tests_that_are_closures_are_alive_with_what_they_use() {
    let project = r#"
=== package.json
{"private": true, "bin": "main.js"}
=== main.js
import "./cart"
=== cart.js
export function add() {}
export function reset() {}
function unused() {}
=== cart.test.js
import { add, reset } from "./cart"
describe("Cart", () => {
  beforeEach(() => reset())
  it("adds", () => add())
})
=== lib/cart.rb
class Cart
  def add; end
end
=== test/cart_test.rb
class CartTest < ActiveSupport::TestCase
  test("adds") { @cart = Cart.new; @cart.add }
end
=== spec/cart_spec.rb
describe Cart do
  def helper; end
  it("adds") { helper }
end
"#;
    check_dead(
        project,
        expect![[r#"
        cart.js:3 unused
    "#]],
    );
}
