//! `kg evidence export` and `kg evidence import`.

use std::fs::File;

use expect_test::expect;

use super::*;

fn in_newer_format() -> Vec<u8> {
    let mut bytes = EVIDENCE.to_vec();
    bytes["kg evidence\n".len()] = 99;
    bytes
}

#[test]
fn one_file_carries_both_rungs_to_a_machine_with_other_line_ends() {
    let (here, there) = (with_evidence(), Repo::new(SOURCES));
    expect![[r#"
        wrote ../out.kge
          scip  15 sites
          lsp   23 sites
    "#]]
    .assert_eq(&here.ok(&["evidence", "export", "../out.kge"]));
    for file in ["web/main.ts", "shop/app.py"] {
        there.write(file, format!("\u{feff}{}", there.read(file).replace('\n', "\r\n")));
    }
    fs::copy(here.path("../out.kge"), there.path("../in.kge")).unwrap();
    expect![[r#"
        imported ../in.kge
          scip  15 sites (15 new): holding 15, carried 0, lapsed 0
          lsp   23 sites (23 new): holding 23, carried 0, lapsed 0
    "#]]
    .assert_eq(&there.ok(&["evidence", "import", "../in.kge"]));
    assert_eq!(first_release::edges(&there), first_release::edges(&here));

    crate::manual::check_schema(&here, "evidence-export", &["evidence", "export", "../out.kge"]);
    crate::manual::check_schema(&there, "evidence-import", &["evidence", "import", "../in.kge"]);
}

#[test]
fn an_import_adds_to_what_is_there_and_a_second_one_changes_nothing() {
    let (here, there) = (with_evidence(), with_evidence());
    let whole = first_release::edges(&here);
    here.ok(&["import-scip", "--drop"]);
    there.ok(&["verify", "--drop"]);
    let piped = here.path("../piped.kge");
    Run::of(there.command(&["evidence", "export", "-"]).stdout(File::create(&piped).unwrap())).ok();
    Run::of(here.command(&["evidence", "import", "-"]).stdin(File::open(&piped).unwrap())).ok();
    assert_eq!(first_release::edges(&here), whole);

    let before = fs::read(evidence_file(&here)).unwrap();
    assert_eq!(column(&here.json(&["evidence", "import", EXPORT])["results"], "new"), ["0", "0"]);
    assert!(fs::read(evidence_file(&here)).unwrap() == before);
}

#[test]
fn evidence_for_code_that_differs_is_counted_apart_and_kept() {
    let repo = sample();
    let (app, main) = (repo.read("shop/app.py"), repo.read("web/main.ts"));
    repo.write("shop/app.py", app.replace("return connect()", "return [connect()]"));
    repo.write("web/main.ts", format!("{main}export function added() {{}}\n"));
    expect![[r#"
        imported ../sample.kge
          scip  15 sites (15 new): holding 14, carried 1, lapsed 0
          lsp   23 sites (23 new): holding 21, carried 1, lapsed 1
    "#]]
    .assert_eq(&repo.ok(&["evidence", "import", EXPORT]));
    repo.write("shop/app.py", app).write("web/main.ts", main);
    assert_eq!(first_release::edges(&repo), first_release::EDGES);
}

#[test]
fn a_bad_file_is_refused_with_a_next_step_and_changes_nothing() {
    let repo = with_evidence();
    let mut flipped = EVIDENCE.to_vec();
    flipped[EVIDENCE.len() / 2] ^= 1;
    for (bytes, problem, step) in [
        (&EVIDENCE[..EVIDENCE.len() - 1], "is damaged or cut short", "export it again"),
        (&flipped, "is damaged or cut short", "export it again"),
        (&in_newer_format(), "was written by a newer kg", "upgrade kg"),
        (b"", "is not a file of kg's evidence", "kg evidence export"),
        (SOURCES.as_bytes(), "is not a file of kg's evidence", "kg import-scip"),
    ] {
        let error = repo.write("../bad.kge", bytes).fails(&["evidence", "import", "../bad.kge"]);
        assert!(error.contains(problem) && error.contains(step), "{error}");
    }
    for missing in ["nowhere.kge", "web"] {
        assert!(repo.fails(&["evidence", "import", missing]).contains("cannot be read"));
    }
    assert!(fs::read(evidence_file(&repo)).unwrap() == EVIDENCE);

    let other = Repo::new("=== shop/app.py\ndef start(): start()");
    let error = other.write(EXPORT, EVIDENCE).fails(&["evidence", "import", EXPORT]);
    assert!(error.contains("none of the code") && error.contains("shop/app.py"), "{error}");
    assert!(other.fails(&["evidence", "export", "out.kge"]).contains("no evidence to export"));
    assert!(!other.path("out.kge").exists());
}

#[test]
fn an_export_replaces_only_an_earlier_export() {
    let repo = with_evidence();
    repo.write("newer.kge", in_newer_format());
    for file in ["web/main.ts", "newer.kge"] {
        let before = fs::read(repo.path(file)).unwrap();
        assert!(repo.fails(&["evidence", "export", file]).contains("it exists"));
        assert!(fs::read(repo.path(file)).unwrap() == before);
    }
    assert!(repo.fails(&["evidence", "export", "web"]).contains("name a new file"));
    repo.ok(&["verify", "--drop"]);
    repo.ok(&["evidence", "export", EXPORT]);
    assert!(fs::read(repo.path(EXPORT)).unwrap() == fs::read(evidence_file(&repo)).unwrap());
}

#[test]
fn stored_evidence_that_cannot_be_read_is_never_overwritten() {
    let repo = with_evidence();
    let file = evidence_file(&repo);
    fs::write(&file, in_newer_format()).unwrap();
    for command in [
        &["evidence", "import", EXPORT][..],
        &["evidence", "export", "../out.kge"],
        &["import-scip", "--drop"],
        &["verify", "--drop"],
    ] {
        assert!(repo.fails(command).contains("upgrade kg"), "{command:?}");
    }
    assert!(fs::read(&file).unwrap() == in_newer_format());

    for damage in ["first", "second"] {
        fs::write(&file, damage).unwrap();
        assert!(repo.fails(&["evidence", "import", EXPORT]).contains("it is damaged"));
        repo.ok(&["import-scip", "--drop"]);
    }
    let aside = ["unreadable", "unreadable-2"].map(|it| file.with_extension(it));
    assert_eq!(aside.map(|path| fs::read_to_string(path).unwrap()), ["first", "second"]);
}
