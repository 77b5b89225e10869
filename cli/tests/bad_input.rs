//! One bad file never stops a run, and a bad root gets a message that names the next step.

use std::fs;

use crate::freshness::{SHOP, calls, dump, files, functions};
use crate::repo::{Repo, Run, column};

/// One file per language. Each declares `größe`, with a doc comment, and calls it.
const ACCENTED: [(&str, &str); 6] = [
    ("a.go", "package a\n// é\nfunc größe() {}\nfunc use() { _ = \"é\"; größe() }\n"),
    ("A.java", "class A {\n/** é */\nvoid größe() {}\nvoid use() { größe(); }\n}\n"),
    ("a.js", "/** é */\nfunction größe() {}\nfunction use() { 'é'; größe(); }\n"),
    ("a.py", "def größe():\n    '''é\n    è'''\ndef use(): 'é'; größe()\n"),
    ("a.rs", "/// é\nfn größe() {}\nfn used() { \"é\"; größe(); }\n"),
    ("b.ts", "/** é */\nexport function größe() {}\nfunction use() { größe(); }\n"),
];

fn skipped(repo: &Repo) -> Vec<String> {
    let list = &repo.json(&["index"])["skipped"];
    let pairs = column(list, "file").into_iter().zip(column(list, "reason"));
    pairs.map(|(path, reason)| format!("{path} {reason}")).collect()
}

#[test]
fn syntax_errors_keep_what_parsed() {
    let repo = Repo::new(
        "
=== a.go
package a
func inGo() {}
func ( {{
=== a.py
def in_python(): pass
def (((:
=== a.rs
fn in_rust() {}
fn ( {{
=== a.ts
function inTypeScript() {}
class {{ (
",
    );
    assert_eq!(
        column(&repo.json(&["index"])["partly_parsed"], "file"),
        ["a.go", "a.py", "a.rs", "a.ts"]
    );
    assert_eq!(functions(&repo), ["inGo", "inTypeScript", "in_python", "in_rust"]);
}

#[test]
fn binary_minified_and_oversized_files_are_skipped_and_listed() {
    let repo = Repo::new(SHOP);
    let padding = format!("// {}\n", "x".repeat(96));
    repo.write("blob.py", (0..=255).collect::<Vec<u8>>())
        .write("bundle.js", "function a(){return 1};".repeat(1000))
        .write("huge.ts", padding.repeat(90_000))
        .write("checker.ts", padding.repeat(32_000) + "function last() {}")
        .write("data.js", format!("const D = '{}';\nfunction load() {{}}", "QUJD".repeat(50_000)));
    assert_eq!(skipped(&repo), ["blob.py binary", "bundle.js minified", "huge.ts oversized"]);
    assert_eq!(functions(&repo), ["last", "load", "rate", "total"]);
    let text = repo.ok(&["index"]);
    assert!(
        text.lines().any(|line| line.contains("huge.ts") && line.contains("oversized")),
        "{text}"
    );

    repo.write("blob.py", "def mended(): pass").remove("bundle.js");
    assert_eq!(skipped(&repo), ["huge.ts oversized"]);
}

#[test]
#[cfg(unix)]
fn unreadable_files_and_folders_are_skipped_and_listed() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let repo = Repo::new(&format!("{SHOP}=== closed/a.py\n=== secret.py"));
    Run::of(repo.program("mkfifo").arg("pipe.py")).ok();
    let set_modes = |mode| {
        for path in ["closed", "secret.py"] {
            fs::set_permissions(repo.path(path), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    // Permissions do not bind the superuser, so kg then runs without the right to pass over them.
    let is_superuser = fs::metadata(repo.root()).unwrap().uid() == 0;
    let mut command = repo.command(&[]);
    if is_superuser {
        command = repo.program("setpriv");
        command.args(["--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]);
        command.arg(crate::repo::KG);
    }
    command.args(["index", "--format", "json"]);
    let mut unreadable = || {
        let run = Run::of(&mut command);
        set_modes(0o755);
        let report: serde_json::Value = serde_json::from_str(&run.ok()).unwrap();
        let list = &report["skipped"];
        assert!(column(list, "reason").iter().all(|reason| reason == "unreadable"), "{list}");
        column(list, "file")
    };
    set_modes(0);
    assert_eq!(unreadable(), ["closed", "pipe.py", "secret.py"]);
    assert_eq!(unreadable(), ["pipe.py"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_was_not_listed_may_hold_callers() {
    use std::os::unix::ffi::OsStrExt;

    let repo = Repo::new("=== a.py\ndef lonely(): ...");
    assert_eq!(repo.json(&["callers", "lonely"])["verdict"], "absent");
    repo.write(std::ffi::OsStr::from_bytes(b"caf\xe9/b.py"), "from a import lonely\nlonely()\n");
    let reply = repo.json(&["callers", "lonely"]);
    assert_eq!(reply["verdict"], "degraded");
    assert!(reply["warnings"][0].as_str().unwrap().contains("(unreadable)"), "{reply}");
}

#[test]
fn deep_nesting_never_overflows_the_stack() {
    const DEPTH: usize = 20_000;
    let repo = Repo::new(SHOP);
    let nest = |open: &str, close: &str| format!("{}x{}", open.repeat(DEPTH), close.repeat(DEPTH));
    for (name, code) in
        [("calls", nest("f(", ")")), ("chain", nest("", ".f()")), ("sum", nest("1+", ""))]
    {
        repo.write(format!("{name}.go"), format!("package a\nfunc g() {{ _ = {code} }}"))
            .write(format!("{name}.java"), format!("class A {{ int g() {{ return {code}; }} }}"))
            .write(format!("{name}.py"), format!("def g(): return {code}"))
            .write(format!("{name}.rs"), format!("fn g() {{ {code} }}"))
            .write(format!("{name}.ts"), format!("function g() {{ return {code} }}"));
    }
    repo.write("blocks.js", nest("function f() {\n", "}\n"))
        .write("modules.rs", nest("mod m {\n", "}\n"))
        .write("types.ts", format!("let a: {}", nest("Array<", ">")))
        .write(format!("{}a.py", "d/".repeat(300)), "");
    assert_eq!((files(&repo).len(), skipped(&repo)), (21, vec![]));
    assert!(calls(&repo).contains(&"total -> tax.py::rate#function".to_owned()));
}

#[test]
fn every_encoding_and_line_end_gives_the_graph_of_clean_utf8() {
    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }
    let saved = |save: fn(&str) -> Vec<u8>| {
        let repo = Repo::new("");
        for (path, text) in ACCENTED {
            repo.write(path, save(text));
        }
        repo
    };
    let clean = saved(|text| text.into());
    assert_eq!(calls(&clean).len(), ACCENTED.len());
    let clean = dump(&clean);
    let forms = [
        ("BOM and CRLF", saved(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into())),
        ("CR", saved(|text| text.replace('\n', "\r").into())),
        ("UTF-16LE", saved(|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes))),
        ("UTF-16BE", saved(|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes))),
    ];
    for (form, repo) in forms {
        assert_eq!(dump(&repo), clean, "{form}");
        assert!(repo.ok(&["read", "a.py::größe"]).contains("def größe():\n"), "{form}");
    }
}

#[test]
#[cfg(unix)]
fn paths_with_spaces_quotes_commas_and_accents_work() {
    let repo = Repo::new("");
    let odd = "l'été \"à\", [x]*\\";
    let names = ["-dash.py", "a b,c.py", "it's \"q\".py", "line\nbreak.py", "日本語/é.py"];
    for name in names {
        repo.write(format!("{odd}/{name}"), "def f(): pass\ndef g(): f()\n");
    }
    let ask = |args: &[&str]| {
        let mut command = repo.command(&[&["--root", odd, "--format", "json"], args].concat());
        let answer = Run::of(command.env("KG_HOME", repo.user_home().join(odd))).ok();
        serde_json::from_str::<serde_json::Value>(&answer).unwrap()["results"].take()
    };
    assert_eq!(
        column(&ask(&["cypher", "MATCH (f:File) RETURN f.path AS p ORDER BY p"]), "p"),
        names
    );
    for name in names {
        assert_eq!(column(&ask(&["callers", "--", &format!("{name}::f")]), "file"), [name]);
    }
}

#[test]
#[cfg(unix)]
fn symlinks_are_not_followed_and_nothing_outside_the_root_is_read() {
    let repo = Repo::new(SHOP);
    repo.write("../outside/key.py", "def leaked(): pass\n");
    for (link, target) in [("key.py", "../outside/key.py"), ("loop", "."), ("out", "../outside")] {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    assert_eq!(skipped(&repo), ["key.py symlink", "loop symlink", "out symlink"]);
    assert_eq!(functions(&repo), ["rate", "total"]);

    std::os::unix::fs::symlink("../outside/key.py", repo.remove("tax.py").path("tax.py")).unwrap();
    let absolute = repo.path("../outside/key.py").canonicalize().unwrap();
    for path in ["tax.py", "key.py", "out/key.py", "../outside/key.py", absolute.to_str().unwrap()]
    {
        for command in ["read", "outline"] {
            let run = repo.run(&[command, path]);
            assert!(!format!("{run:?}").contains("leaked"), "{run:?}");
            run.failed();
        }
    }
}

#[test]
fn a_root_that_is_missing_or_a_file_names_the_next_step() {
    let repo = Repo::new(SHOP);
    for (args, problem) in [
        (&["index", "nowhere"][..], "nowhere does not exist"),
        (&["--root", "nowhere", "callers", "rate"], "nowhere does not exist"),
        (&["--root", "tax.py", "status"], "tax.py is not a folder"),
    ] {
        let error = repo.fails(args);
        assert!(error.contains(problem) && error.contains("--root DIR"), "{error}");
    }
    assert!(!repo.kg_home().exists());
}

#[test]
#[cfg(unix)]
fn the_home_folder_is_indexed_only_when_asked() {
    let repo = Repo::new(SHOP);
    let at_home = |args: &[&str]| Run::of(repo.command(args).env("HOME", repo.root()));
    for args in [&["index"][..], &["index", "."], &["callers", "rate"]] {
        let error = at_home(args).failed();
        assert!(error.contains("home folder") && error.contains("--allow-broad-root"), "{error}");
    }
    assert!(!repo.kg_home().exists());
    assert!(at_home(&["callers", "rate", "--allow-broad-root"]).ok().contains("total"));
}

#[test]
#[cfg(unix)]
fn the_top_of_the_file_system_is_refused() {
    let repo = Repo::new("");
    // With no usable cache, a broken guard fails here at once and reads nothing.
    fs::write(repo.kg_home(), "").unwrap();
    let error = repo.fails(&["index", "/"]);
    assert!(error.contains("refusing to index /"), "{error}");
}

#[test]
fn a_broken_manifest_is_a_warning() {
    let repo = Repo::new(&format!("{SHOP}=== pyproject.toml\n[project"));
    assert!(repo.ok(&["index"]).contains("pyproject.toml is not valid TOML"));
    assert_eq!(calls(&repo), ["total -> tax.py::rate#function"]);
}

#[test]
fn an_empty_folder_has_nothing_but_the_root() {
    let nodes = Repo::new("").json(&["cypher", "MATCH (n) RETURN label(n) AS label"]);
    assert_eq!(column(&nodes["results"], "label"), ["Root"]);
}
