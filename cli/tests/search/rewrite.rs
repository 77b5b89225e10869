use std::fs;

use expect_test::expect;
use serde_json::json;

use crate::mcp::client::Client;
use crate::repo::{Repo, Run};

const FILES: &str = "=== a.py\ndef f():\n    old(1, old(2))  # old(3)\n=== b.py\nold()";
const REWRITE: [&str; 3] = ["search", "old($$$ALL)", "--rewrite=new($$$ALL)"];

fn text(repo: &Repo, file: &str) -> String {
    fs::read_to_string(repo.path(file)).unwrap()
}

#[test]
fn a_rewrite_is_a_diff_that_git_applies_until_it_is_told_to_write() {
    let repo = Repo::committed(FILES);
    let diff = repo.ok(&REWRITE);
    expect![[r#"
        2 replacements in 2 files; --write applies it
        --- a/a.py
        +++ b/a.py
        @@ -1,2 +1,2 @@
         def f():
        -    old(1, old(2))  # old(3)
        +    new(1, old(2))  # old(3)
        --- a/b.py
        +++ b/b.py
        @@ -1 +1 @@
        -old()
        +new()
        warning: left alone inside other matches: 1
    "#]]
    .assert_eq(&diff);
    assert_eq!(repo.git(&["status", "--short"]), "");
    fs::write(repo.user_home().join("diff"), diff).unwrap();
    repo.git(&["apply", "--cached", "../home/diff"]);

    assert!(
        repo.ok(&[&REWRITE[..], &["--write", "--budget=1"]].concat())
            .starts_with("wrote 2 replacements in 2 files")
    );
    assert_eq!(repo.git(&["status", "--short"]), "M  a.py\nM  b.py\n");
}

/// Runs the rewrite in one folder of the checkout, and `git apply` in another.
fn apply_diff(repo: &Repo, kg_in: &str, flags: &[&str], git_in: &str) -> (Run, Run) {
    let kg = Run::of(repo.command(&[&REWRITE[..], flags].concat()).current_dir(repo.path(kg_in)));
    let diff = repo.user_home().join("diff");
    fs::write(&diff, &kg.stdout).unwrap();
    (kg, Run::of(repo.git_command().current_dir(repo.path(git_in)).arg("apply").arg(diff)))
}

fn many_files(count: usize) -> Repo {
    let repo = Repo::new("");
    for n in 0..count {
        repo.write(format!("m{n:03}.py"), "x = 1\nold(1)\ny = 2\n");
    }
    repo
}

fn files_with(repo: &Repo, word: &str) -> usize {
    let paths = fs::read_dir(repo.root()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| fs::read_to_string(path).is_ok_and(|it| it.contains(word))).count()
}

#[test]
fn the_diff_and_the_write_agree_however_a_file_was_saved_or_named() {
    let files = [
        ("crlf.py", "x = 1\r\nold(1)\r\n"),
        ("mixed.py", "x = 1\r\nold(1)\ny = 2\r\n"),
        ("mark.py", "\u{feff}old(1)\n"),
        ("controls.py", "\x0c\nold('\x1b\u{202e}')\n"),
        ("unended.py", "x = 1\nold(1)"),
        ("mac.py", "x = 1\rold(1)\r"),
        ("a b/é 'c'.py", "old(1)\n"),
    ];
    for is_written in [false, true] {
        let repo = Repo::new("");
        files.iter().fold(repo.init(), |repo, (file, old)| repo.write(file, old));
        match is_written {
            true => repo.ok(&[&REWRITE[..], &["--write"]].concat()),
            false => apply_diff(&repo, "", &[], "").1.ok(),
        };
        for (file, old) in files {
            assert_eq!(text(&repo, file), old.replace("old", "new"));
        }
    }
}

#[test]
fn a_diff_applies_in_a_sub_folder_or_fails_there_but_never_applies_in_part() {
    let repo = Repo::committed("=== a.py\nold()\n=== sub/b.py\nold()");
    for (kg_in, flag, git_in) in [
        ("sub", "--path=sub", "sub"),
        ("sub", "--root=.", "sub"),
        ("sub", "--root=.", ""),
        ("", "--root=sub", ""),
    ] {
        apply_diff(&repo, kg_in, &[flag], git_in).1.ok();
        assert_eq!(repo.git(&["status", "--short"]), " M sub/b.py\n");
        repo.git(&["checkout", "."]);
    }
    let (kg, git) = apply_diff(&repo, "sub", &[], "sub");
    assert!(kg.stderr.contains("so apply it in") && git.code != Some(0), "{kg:?} {git:?}");
    apply_diff(&repo, "sub", &[], "").1.ok();
    assert_eq!(repo.git(&["status", "--short"]), " M a.py\n M sub/b.py\n");
}

#[test]
fn a_diff_is_whole_unless_it_says_so_first() {
    let repo = many_files(500);
    let part = repo.run(&[&REWRITE[..], &["--limit=2"]].concat());
    assert!(part.stdout.starts_with("PARTIAL DIFF, with only 2 of 500 hunks"), "{part:?}");
    assert!(part.stderr.contains("only a part of the diff"), "{part:?}");
    let call = json!({"query": "old($A)", "rewrite": "new($A)"});
    assert!(Client::start(&repo, &[]).call("search", call).unwrap().starts_with("PARTIAL DIFF"));
    assert!(repo.fails(&[&REWRITE[..], &["--limit=2", "--write"]].concat()).contains("a limit"));
    assert_eq!(repo.json(&REWRITE)["truncated"], false);

    let (kg, git) = apply_diff(&repo, "", &[], "");
    assert_eq!((kg.code, kg.stderr.as_str(), git.code), (Some(0), "", Some(0)));
    assert_eq!(files_with(&repo, "new(1)"), 500);
}

#[test]
fn what_cannot_be_rewritten_is_named_and_the_rest_is_done() {
    let repo = Repo::new("=== a.py\nold(1)\nold(k=1)\n=== locked.py\nold(1)");
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
    let latin = b"# \xe9\nold(1)\n";
    repo.write("wide.py", wide("\u{feff}# é\r\nold(1)\r\n")).write("latin.py", latin);
    let mut permissions = fs::metadata(repo.path("locked.py")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(repo.path("locked.py"), permissions).unwrap();
    let rewrite = ["search", "old($$$ALL)", "--rewrite=new($$$ALL, 2)"];

    let diff = repo.run(&rewrite);
    assert!(diff.code == Some(1) && diff.stderr.contains("wide.py: a diff cannot hold UTF-16"));
    let run = repo.run(&[&rewrite[..], &["--write"]].concat());
    assert_eq!(run.code, Some(1));
    expect![[r#"
        warning: skipped latin.py: it is not valid text; save it as UTF-8
        warning: skipped locked.py: it is read-only
        warning: skipped a.py:2: the rewrite leaves a syntax error
    "#]]
    .assert_eq(&run.stderr);
    assert!(run.stdout.starts_with("wrote 2 replacements in 2 files, with 3 places skipped"));
    assert_eq!(
        [text(&repo, "a.py"), text(&repo, "locked.py")],
        ["new(1, 2)\nold(k=1)\n", "old(1)\n"]
    );
    assert_eq!(fs::read(repo.path("wide.py")).unwrap(), wide("\u{feff}# é\r\nnew(1, 2)\r\n"));
    assert_eq!(fs::read(repo.path("latin.py")).unwrap(), latin);
}

#[test]
fn a_bad_rewrite_writes_nothing() {
    let repo = Repo::committed(FILES);
    for (rewrite, message) in [
        ("new($$$ALL", "skipped a.py:2, b.py:1: the rewrite leaves a syntax error"),
        ("new($OTHER)", "uses $OTHER, which the pattern does not capture"),
        ("new($ALL)", "uses $ALL, but the pattern calls that hole $$$ALL"),
    ] {
        let error = repo.fails(&["search", REWRITE[1], "--rewrite", rewrite, "--write"]);
        assert!(error.contains(message), "{error}");
        assert_eq!(repo.git(&["status", "--short"]), "");
    }
}

/// Starts the write, and stops the process between its first file and its last.
#[cfg(unix)]
fn stopped_halfway(repo: &Repo, files: usize) -> std::process::Child {
    loop {
        let mut kg = repo.command(&[&REWRITE[..], &["--write"]].concat()).spawn().unwrap();
        while !text(repo, "m000.py").contains("new") {
            assert_eq!(kg.try_wait().unwrap().filter(|it| !it.success()), None);
        }
        send("STOP", &kg);
        if files_with(repo, "old(1)") > 2 {
            return kg;
        }
        send("CONT", &kg);
        kg.wait().unwrap();
        (0..files).for_each(|n| _ = repo.write(format!("m{n:03}.py"), "old(1)\n"));
    }
}

#[cfg(unix)]
fn send(signal: &str, kg: &std::process::Child) {
    Run::of(
        std::process::Command::new("sh").args(["-c", &format!("kill -s {signal} {}", kg.id())]),
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_undoes_the_write_and_leaves_nothing_behind() {
    let repo = many_files(300);
    for signal in ["TERM", "HUP", "INT"] {
        let mut kg = stopped_halfway(&repo, 300);
        [signal, "CONT"].iter().for_each(|signal| send(signal, &kg));
        // A shell starts its background jobs with SIGINT ignored, and nohup does so with SIGHUP.
        if kg.wait().unwrap().success() && signal != "TERM" {
            break;
        }
        assert_eq!([files_with(&repo, "old(1)"), files_with(&repo, "")], [300, 300], "{signal}");
    }
}

#[cfg(unix)]
#[test]
fn a_save_during_the_write_is_kept() {
    let repo = many_files(300);
    let kg = stopped_halfway(&repo, 300);
    repo.write("m299.py", "mine = old(1)\n");
    send("CONT", &kg);
    let run = Run::from(kg.wait_with_output().unwrap());
    assert!(run.code == Some(1) && run.stderr.contains("m299.py: it has just been edited"));
    assert_eq!(
        (text(&repo, "m299.py").as_str(), files_with(&repo, "new(1)")),
        ("mine = old(1)\n", 299)
    );
}

#[test]
fn a_server_writes_only_if_it_was_started_to() {
    let repo = Repo::new(FILES);
    let call = json!({"query": "old()", "rewrite": "new()", "write": true});
    let is_read_only = |client: &mut Client| {
        client.act("list", json!(null)).unwrap()["tools"][1]["annotations"]["readOnlyHint"] == true
    };

    let mut plain = Client::start(&repo, &[]);
    assert!(plain.call("search", call.clone()).unwrap_err().contains("--allow-write"));
    assert!(is_read_only(&mut plain) && text(&repo, "b.py") == "old()\n");

    let mut allowed = Client::start(&repo, &["--allow-write"]);
    allowed.call("search", call).unwrap();
    assert!(!is_read_only(&mut allowed) && text(&repo, "b.py") == "new()\n");
}
