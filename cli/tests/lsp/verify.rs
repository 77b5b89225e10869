//! Which sites `kg verify` takes, and how it goes on where it stopped.

use serde_json::json;

use super::fake::{Act, Fake, name_in};
use super::{UNTYPED, assert_degraded, callers};
use crate::repo::Repo;

/// The names that `verify ARGS` asks about, without its probe of `connect`.
fn asked(repo: &Repo, fake: &Fake, args: &[&str]) -> Vec<String> {
    repo.ok(&[&["verify", "--lsp", &fake.command], args].concat());
    fake.heard().iter().map(name_in).filter(|name| !name.is_empty()).skip(1).collect()
}

#[test]
fn a_run_that_broke_off_is_resumed_least_certain_first() {
    let repo = Repo::new(UNTYPED);
    let mut crashes = 0..1;
    let fake = Fake::start(&repo, move |_, name| match name {
        "rollback" if crashes.next().is_some() => Act::Exit,
        _ => Act::Serve,
    });
    assert_degraded(&repo.json(&["verify", "--lsp", &fake.command]), "run this again to go on");
    fake.heard();
    assert_eq!(
        asked(&repo, &fake, &["--all"]),
        ["rollback", "connect", "Store", "connect", "it", "it"]
    );
    assert_eq!(asked(&repo, &fake, &["--all"]), [""; 0]);
    assert_eq!(asked(&repo, &fake, &["--all", "--again"]).len(), 7);
}

#[test]
fn a_target_takes_its_edges_and_the_uncertain_sites_with_its_name() {
    let repo = Repo::new(UNTYPED);
    let fake = Fake::start(&repo, |_, name| match name {
        "save" => Act::Reply(json!(null)),
        _ => Act::Serve,
    });
    assert_eq!(asked(&repo, &fake, &["Store.save"]), ["save"]);
    assert_eq!(asked(&repo, &fake, &["start"]), ["connect"]);
    // Silence is remembered too, until the text changes.
    assert_eq!(asked(&repo, &fake, &[]), ["rollback"]);
    let app = std::fs::read_to_string(repo.path("app.py")).unwrap();
    repo.write("app.py", app.replace("it.save()", "it.save(); pass"));
    assert_eq!(asked(&repo, &fake, &[]), ["save"]);
}

#[test]
fn bad_requests_name_the_next_step() {
    let repo = Repo::new(UNTYPED);
    assert!(repo.fails(&["verify"]).contains("add --lsp auto"));
    assert!(repo.fails(&["hover", "connect"]).contains("--lsp auto"));
    assert!(repo.fails(&["verify", "--lsp", "serve 'open"]).contains("closing quote"));
    assert!(repo.fails(&["verify", "--lsp=auto", "--max-seconds=nan"]).contains("above 0"));
    assert!(repo.fails(&["verify", "--lsp=auto", "conect"]).contains("connect"));
    assert!(repo.fails(&["verify", "--drop", "connect"]).contains("cannot be used with"));
    for (target, error) in [
        ("app.py:4:gone", "app.py:4 has no name at `gone`"),
        ("app.py:0:1", "has no line 0"),
        ("app.py", "point at a name with path:line:name"),
    ] {
        assert!(repo.fails(&["hover", "--lsp=false", target]).contains(error), "{target}");
    }
    assert_eq!(callers(&repo, "connect"), ["start syntax"]);
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let repo = Repo::new(UNTYPED);
    let fake = Fake::start(&repo, |_, _| Act::Serve);
    let (mut terminal, end) = pty_process::blocking::open().unwrap();
    terminal.resize(pty_process::Size::new(24, 100)).unwrap();
    let kg = pty_process::blocking::Command::new(crate::repo::KG);
    let kg = kg.args(["verify", "--lsp", &fake.command]).current_dir(repo.root());
    let mut kg = kg.env("KG_HOME", repo.kg_home()).env("TERM", "xterm").spawn(end).unwrap();
    let mut shown = Vec::new();
    // Reading fails once kg has closed the terminal.
    let _ = std::io::Read::read_to_end(&mut terminal, &mut shown);
    assert!(kg.wait().unwrap().success());
    let shown = String::from_utf8_lossy(&shown);
    assert!(shown.contains("asking sh") && shown.contains("/2 sites"), "{shown}");
}
