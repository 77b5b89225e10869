//! Files that are not valid UTF-8.

use serde_json::json;

use crate::repo::{Repo, column};

/// `old.py` has one stray byte, and `latin.py` is in Latin-1.
fn checkout() -> Repo {
    let repo = Repo::committed("=== a.py\ndef café(): ...\ndef alone(): ...\ndef used(): ...");
    let stray = ["from a import used\ndef größe(): used()\n# it".as_bytes(), b"\x92s\n"].concat();
    repo.write("old.py", stray).write("latin.py", b"from a import *\ncaf\xe9()\n");
    repo.write("notes.txt", b"na\xefve\n").write("package.json", b"{\"author\": \"Ren\xe9\"}");
    repo
}

#[test]
fn a_bad_byte_costs_only_itself_and_status_names_its_file() {
    let repo = checkout();
    assert!(repo.ok(&["read", "old.py"]).contains("def größe(): used()\n3  # it\u{fffd}s"));
    assert_eq!(
        repo.json(&["status"])["invalid_text"],
        json!(["latin.py", "old.py", "package.json"])
    );
    assert!(repo.ok(&["status"]).contains("replaced: 3\n  latin.py\n"));
    repo.write("old.py", "# it\u{fffd}s valid");
    assert_eq!(repo.json(&["status"])["invalid_text"], json!(["latin.py", "package.json"]));
}

#[test]
fn an_answer_names_the_files_that_could_change_it_and_no_others() {
    let repo = checkout();
    for (question, named) in [
        ("callers alone", ""),
        ("callers used", "old.py"),
        ("callers a.py::café", "latin.py"),
        ("callees größe", "old.py"),
        ("callees alone", ""),
        ("outline a.py", ""),
        ("outline old.py", "old.py"),
        ("read alone", ""),
        ("read größe", "old.py"),
        ("read notes.txt", "notes.txt"),
        ("search alone", ""),
        ("search größe", "old.py"),
        ("search --mode=text alone", ""),
        ("search --mode=text naïve", "notes.txt"),
        ("search --mode=text größe", "old.py"),
        ("explore größe", "old.py"),
        ("changes", "latin.py, old.py"),
        ("cypher RETURN\t1", ""),
        ("cypher MATCH\t(s:Symbol)\tRETURN\ts.name", "latin.py, old.py, package.json"),
    ] {
        let answer = repo.json(&Vec::from_iter(question.split(' ')));
        let mut warnings = answer["warnings"].as_array().unwrap().iter();
        let files = warnings.find_map(|it| it.as_str()?.split_once("bytes replaced: "));
        assert_eq!(files.map_or("", |it| it.1), named, "{question}");
    }
    let verdict = |text| repo.json(&["search", "--mode=text", text])["verdict"].take();
    assert_eq!([verdict("naïve"), verdict("nowhere")], ["degraded", "absent"]);
    assert!(repo.fails(&["callers", "cafés"]).contains("bytes replaced: latin.py"));
}

#[test]
fn utf16_without_a_mark_is_named_where_it_could_matter() {
    let repo = Repo::new("=== a.py\ndef used(): ...\ndef alone(): ...");
    let wide = "from a import used\nused()\n".encode_utf16().flat_map(u16::to_le_bytes);
    repo.write("wide.py", Vec::from_iter(wide));
    assert_eq!(column(&repo.json(&["status"])["skipped"], "file"), ["wide.py"]);
    assert_eq!(
        repo.json(&["callers", "used"])["warnings"],
        json!(["1 file skipped: wide.py (binary)"])
    );
    assert_eq!(repo.json(&["callers", "alone"])["verdict"], "absent");
}

#[test]
fn a_cypher_file_is_decoded_like_source() {
    let repo = Repo::new("=== a.py");
    let wide = "\u{feff}RETURN 'é' AS a".encode_utf16().flat_map(u16::to_le_bytes);
    repo.write("wide.cypher", Vec::from_iter(wide));
    assert_eq!(repo.ok(&["cypher", "--format=csv", "wide.cypher"]), "a\né\n");
    let run = repo.write("old.cypher", b"// \xe9\nRETURN 1 AS a").run(&[
        "cypher",
        "--format=csv",
        "old.cypher",
    ]);
    assert!(run.stderr.contains("old.cypher is not valid UTF-8"), "{run:?}");
    assert_eq!(run.ok(), "a\n1\n");
}
