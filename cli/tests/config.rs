//! `kg.toml`.

use crate::repo::{Repo, column};

const JOBS: &str = "\
=== __main__.py
import functools
def by_name(): behind()
def behind(): ...
@functools.cache
def by_decorator(): ...
=== jobs/café.py
def by_path(): ...
";

fn dead(repo: &Repo) -> Vec<String> {
    column(&repo.json(&["dead-code"])["results"], "name")
}

#[test]
fn each_change_shows_in_the_next_answer() {
    let repo = Repo::new(JOBS);
    assert_eq!(dead(&repo), ["by_name", "behind", "by_decorator", "by_path"]);
    let patterns = "names = ['by_n*']\ndecorators = ['@cache']\npaths = ['jobs']\n";
    assert_eq!(dead(repo.write("kg.toml", format!("[dead_code.entry]\n{patterns}"))), [""; 0]);
    assert_eq!(dead(repo.write("kg.toml", format!("[dead_code.allow]\n{patterns}"))), ["behind"]);
    let as_library = dead(repo.write("kg.toml", "dead_code.library = true"));
    assert_eq!(as_library, ["by_name", "behind", "by_decorator"]);
    assert_eq!(dead(repo.remove("kg.toml")).len(), 4);
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let repo = Repo::new(JOBS);
    let text = "\u{feff}[dead_code.allow]\r\npaths = ['jobs\\café.py']\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        assert_eq!(dead(repo.write("kg.toml", bytes)), ["by_name", "behind", "by_decorator"]);
    }
}

#[test]
fn an_error_gives_the_line_and_the_next_step() {
    let repo = Repo::new(JOBS);
    for (text, problem, advice) in [
        ("[dead-code]", ":1: unknown key `dead-code`", "did you mean `dead_code`?"),
        ("[dead_code]\ncommand = 'ls'", ":2: unknown key `command`", "the keys here are `library`"),
        ("\n[dead_code", ":2: ", "correct that line"),
        ("[dead_code.entry]\npaths = 'jobs'", ":2: invalid type", "write a list"),
        ("[dead_code]\nallow = ['save']", ":2: invalid type", "takes a table"),
        (
            "[dead_code.entry]\npaths = ['../x']",
            ":2: `../x` is not below the root",
            "relative to the root",
        ),
        ("[dead_code.allow]\nnames = ['a[']", ":2: `a[` is not a glob", "write a literal"),
    ] {
        let error = repo.write("kg.toml", text).fails(&["dead-code"]);
        assert!(error.contains(&format!("kg.toml{problem}")) && error.contains(advice), "{error}");
    }
}

#[test]
fn a_bad_file_is_named_with_its_line_and_stops_no_other_question() {
    let repo = Repo::new("=== a.py\ndef f(): ...\n=== kg.toml\n[dead_code]\nlibary = true");
    let status = repo.ok(&["status"]);
    assert!(
        status.contains("kg.toml:2: unknown key `libary`; did you mean `library`?"),
        "{status}"
    );
    repo.write("kg.toml", "[dead_code]\nlibrary = true\n");
    assert!(!repo.ok(&["status"]).contains("kg.toml"));
}
