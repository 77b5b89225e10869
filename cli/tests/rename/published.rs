//! Names that are known outside the code, although no declaration says so.

use expect_test::expect;

use super::{changed, refused};

/// The reason for the first place, or else the error.
fn reasons(files: &str, targets: &[&str]) -> String {
    let reason = |target: &&str| {
        let said = refused(files, &[target, "Other"]);
        let line = said.lines().find(|it| it.contains(" column ") || it.starts_with("error"));
        format!("{target}: {}\n", line.unwrap().rsplit("  ").next().unwrap())
    };
    targets.iter().map(reason).collect()
}

#[test]
fn what_spring_sends_takes_or_finds_by_name() {
    let files = r#"
=== src/shop/Api.java
package shop;
import org.springframework.web.bind.annotation.*;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.JpaRepository;
import jakarta.persistence.Entity;
record Out(String displayName) {}
enum Level { GOLD }
class Page { public int getSize() { return 1; } int helper() { return 2; } }
class Visit {}
@Entity class Owner { String lastName; }
interface Owners extends JpaRepository<Owner, Integer> { Owner findByLastNameStartingWith(String it); }
@RestController class Api {
  @GetMapping("/me") Out me() { return new Out("x"); }
  @GetMapping("/page") Page page(@RequestParam Level level) { return new Page(); }
  @ModelAttribute("visit") Visit load() { return new Visit(); }
  @PostMapping("/visit") void save(Visit it) {}
  @Bean Object localeResolver() { return null; }
  @Bean("clock") Object makeClock() { return null; }
}
"#;
    let targets =
        ["displayName", "GOLD", "getSize", "Visit", "localeResolver", "findByLastNameStartingWith"];
    expect![[r#"
        displayName: GET /me may take or send Out, under the names of its members
        GOLD: GET /page may take or send Level, under the names of its members
        getSize: error: cannot rename Page.getSize at src/shop/Api.java:8: a framework calls it by this name
        Visit: POST /visit may call its value "visit", after the type
        localeResolver: `Bean` may make it known by this name outside the code
        findByLastNameStartingWith: error: cannot rename Owners.findByLastNameStartingWith at src/shop/Api.java:11: a framework derives what it does from its name
    "#]].assert_eq(&reasons(files, &targets));
    for target in ["helper", "makeClock", "Page"] {
        assert!(changed(files, &[target, "Other"]).contains("Other"));
    }
}

#[test]
fn decoded_data_and_the_arguments_of_encoders() {
    let files = r#"
=== package.json
{"dependencies": {"@nestjs/common": "10", "axios": "1"}}
=== api.ts
import { Body, Controller, Post } from "@nestjs/common";
import axios from "axios";
class Draft { nickName: string }
@Controller("u") class Users { @Post() create(@Body() it: Draft) { return it.nickName } }
interface Repo { starCount: number }
interface Team { teamSize: number }
interface Shop { shopName: string }
export async function one() { const it: Repo = await (await fetch("/a")).json(); }
export async function two(): Promise<Team> {
  return JSON.parse("{}");
}
declare global { interface Window { trackPage(): void } }
export const three = () => axios.get<Shop[]>("/b");
=== go.mod
module a.b/c
=== main.go
package main
import "encoding/json"
type Reply struct{ Greeting string }
func write(v any) { json.Marshal(v) }
func send(how Style, v any) { write(v) }
func main() { send(Style{}, Reply{}) }
type Style struct{ Indent int }
=== conf.py
import json, dataclasses
@dataclasses.dataclass
class Conf:
    retries: int
def load(text): return Conf(**json.loads(text))
"#;
    let targets =
        ["nickName", "starCount", "teamSize", "shopName", "Greeting", "retries", "trackPage"];
    assert!(changed(files, &["Indent", "Depth"]).contains("Depth int"));
    expect![[r#"
        nickName: POST /u may take or send Draft, under the names of its members
        starCount: data may be read into Repo here, under the names of its members
        teamSize: data may be read into Team here, under the names of its members
        shopName: data may be read into Shop here, under the names of its members
        Greeting: error: cannot rename Reply.Greeting at main.go:3: main.go:6 encodes Reply under the names of its fields
        retries: data may be read into Conf here, under the names of its members
        trackPage: error: cannot rename Window.trackPage at api.ts:12: it only describes code outside the checkout
    "#]].assert_eq(&reasons(files, &targets));
}

#[test]
fn commands_jobs_settings_and_generated_values() {
    let files = r#"
=== app.py
import enum, typer, plugins
from celery import shared_task
from pydantic_settings import BaseSettings
app = typer.Typer()
class State(enum.StrEnum):
    PENDING = enum.auto()
    DONE = "done"
class Settings(BaseSettings):
    SMTP_SSL: bool = False
@app.command()
def sync_users(): ...
@shared_task
def send_mail(): ...
@shared_task(name="mail.retry")
def retry_mail(): ...
@plugins.hook
def on_start(): ...
def register_user(session, statement): return session.exec(statement)
"#;
    let targets = ["PENDING", "SMTP_SSL", "sync_users", "send_mail", "on_start"];
    expect![[r#"
        PENDING: error: cannot rename State.PENDING at app.py:6: State is encoded under the names of its fields (it has StrEnum)
        SMTP_SSL: error: cannot rename Settings.SMTP_SSL at app.py:9: Settings is encoded under the names of its fields (it has BaseSettings)
        sync_users: `command` may make it known by this name outside the code
        send_mail: `shared_task` may make it known by this name outside the code
        on_start: kg does not know whether `hook` uses the name
    "#]].assert_eq(&reasons(files, &targets));
    for target in ["DONE", "retry_mail", "register_user"] {
        assert!(changed(files, &[target, "OTHER"]).contains("OTHER"));
    }
}

#[test]
fn rails_finds_a_class_by_its_file_and_writes_the_methods_that_it_is_given() {
    let files = "=== Gemfile\ngem 'rails'\n=== config/application.rb\nrequire 'rails'\n\
        === app/services/price_list.rb\nclass PriceList\n  def sum; 1; end\n  def count; 2; end\n  def size; 3; end\nend\n\
        === app/models/post.rb\nclass Post < ActiveRecord::Base\n  def teaser; end\n  \
        def shown; as_json(methods: :teaser); end\nend";
    expect![[r#"
        app/services/cost_table.rb
        class CostTable
    "#]]
    .assert_eq(&changed(files, &["PriceList", "CostTable"]));
    expect![[r#"
        teaser: `as_json` may write the name
    "#]]
    .assert_eq(&reasons(files, &["teaser"]));
}
