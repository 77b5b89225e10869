//! `kg.toml`.

use crate::repo::Repo;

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
