//! `outline`, `read`, `status` and `index`.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column};

const FILES: &str = "
=== main.go
package main

type Server struct {
\tport int
}

func (s *Server) Run() {
\tlisten(s.port)
}

func listen(port int) { println(port) }
=== lib/deep/only/walk.rs
pub struct Walker;

impl Walker {
    #[inline]
    pub fn step(&self) {}
}
=== lib/deep/only/more/empty.py
=== tests/test_it.py
def test_it(thing): thing.go()
";

#[test]
fn the_outline_of_a_type_has_its_members_in_other_files() {
    let repo = Repo::new(FILES);
    repo.write("a.go", "package main\nfunc (s *Server) Stop() {}\nfunc other() {}\n");
    let results = &repo.json(&["outline", "Server"])["results"];
    assert_eq!(column(results, "name"), ["Server", "port", "Run", "Stop"]);
    assert_eq!(results[3]["file"], "a.go");
}

#[test]
fn an_outline_goes_from_the_repository_down_to_a_type() {
    let repo = Repo::new(FILES);
    let outlines = [
        repo.ok(&["outline"]).replace(repo.root().to_str().unwrap(), "ROOT"),
        repo.ok(&["outline", "lib/deep/only", "main.go", "lib/deep/only/more/empty.py"]),
        repo.ok(&["outline", "Walker"]),
    ];
    expect![[r#"
        ROOT  4 files, 19 lines, 7 symbols; python 2, go 1, rust 1
          lib/deep/only/  2 files, 7 lines, 2 symbols  more/, walk.rs
          tests/          1 file, 1 line, 1 symbol     (test)
          main.go         11 lines, 4 symbols          Server, listen
        most central: Server main.go:3, listen main.go:11
        read first: main.go

        lib/deep/only/  2 files, 7 lines, 2 symbols; python 1, rust 1
          lib/deep/only/more/    1 file, 1 line, 0 symbols  empty.py
          lib/deep/only/walk.rs  6 lines, 2 symbols         Walker
        main.go  go, 11 lines, 4 symbols
          3-5  type Server struct
          4      port int
          7-9  func (s *Server) Run()
          11   func listen(port int)
        lib/deep/only/more/empty.py  python, 1 line, 0 symbols

        lib/deep/only/walk.rs  rust, 6 lines, 2 symbols
          1    pub struct Walker
          4-5  Walker: pub fn step(&self)
    "#]]
    .assert_eq(&outlines.join("\n"));
    let symbols = repo.json(&["outline", "main.go"]);
    assert_eq!(column(&symbols["results"], "line"), ["3", "4", "7", "11"]);
    assert_eq!(symbols["results"][2]["id"], "main.go::Server.Run#method");
}

#[test]
fn an_outline_says_less_of_each_symbol_before_it_leaves_any_out() {
    let class = |name: &str| {
        let methods = ["open", "close"].map(|it| format!("    def {it}(self, force: bool = False) -> None:\n        'Does {it} it at once. More.'\n"));
        format!("=== src/{name}.py\nclass {name}:\n    size = 1\n{}", methods.concat())
    };
    let repo = Repo::new(&(class("Door") + &class("Gate") + "=== other.py"));
    let outlines = ["0", "150", "70", "52"]
        .map(|budget| repo.ok(&["outline", "src/*.py", "--budget", budget]));
    expect![[r#"
        src/Door.py  python, 6 lines, 4 symbols
          1-6  class Door
          2      size = 1
          3-4    def open(self, force: bool = False) -> None - Does open it at once.
          5-6    def close(self, force: bool = False) -> None - Does close it at once.
        src/Gate.py  python, 6 lines, 4 symbols
          1-6  class Gate
          2      size = 1
          3-4    def open(self, force: bool = False) -> None - Does open it at once.
          5-6    def close(self, force: bool = False) -> None - Does close it at once.

        src/Door.py  python, 6 lines, 4 symbols
          Door:1 .open:3 .close:5
        src/Gate.py  python, 6 lines, 4 symbols
          Gate:1 .open:3 .close:5
        shortened to fit: names and lines only

        src/Door.py  python, 6 lines, 4 symbols
          Door:1 .open:3 .close:5
        src/Gate.py  python, 6 lines, 4 symbols
          Gate:1 .open:3 .close:5
        shortened to fit: names and lines only

        src/Door.py  python, 6 lines, 4 symbols
          Door:1
        shortened to fit: top-level names only
        shown: 1-4 of 8; continue with --offset 4
    "#]]
    .assert_eq(&outlines.join("\n"));
    assert!(repo.fails(&["outline", "src/*.go"]).contains("no indexed file matches"));
}

#[test]
fn the_outline_of_the_repository_says_where_to_start() {
    let repo = Repo::new(&format!(
        "{FILES}=== README.md\n=== cmd/main.go\npackage main\nfunc init() {{}}\nfunc main() {{}}"
    ));
    let overview = &repo.json(&["outline"])["overview"];
    assert_eq!(column(&overview["entry_points"], "id"), ["cmd/main.go::main#function"]);
    assert_eq!(column(&overview["central"], "name"), ["Server", "listen"]);
    assert_eq!(overview["read_first"], json!(["README.md", "cmd/main.go", "main.go"]));
}

#[test]
fn read_numbers_the_lines_of_each_target() {
    let repo = Repo::new(FILES);
    expect![[r#"
        lib/deep/only/walk.rs::Walker.step#method
        4      #[inline]
        5      pub fn step(&self) {}

        lib/deep/only/walk.rs:1-3
        1  pub struct Walker;
        2
        3  impl Walker {
    "#]]
    .assert_eq(&repo.ok(&["read", "step", "lib/deep/only/walk.rs:1-3", "Walker.step"]));
    let run = &repo.json(&["read", "Run"])["results"][0];
    assert_eq!(run["source"], "func (s *Server) Run() {\n\tlisten(s.port)\n}");
    assert_eq!((&run["start_line"], &run["end_line"]), (&json!(7), &json!(9)));
}

#[test]
fn control_characters_in_source_are_spelled_out_in_text_and_kept_in_json() {
    let line = "def alarm(text='\u{1b}[2J\u{9b}'): alarm()";
    let repo = Repo::new(&format!("=== a.py\n{line}"));
    for command in ["read", "outline", "callers", "callees"] {
        let text = repo.ok(&[command, "alarm"]);
        assert!(
            text.contains("\\u001b[2J\\u009b") && !text.contains(['\u{1b}', '\u{9b}']),
            "{text}"
        );
    }
    assert_eq!(repo.json(&["read", "alarm"])["results"][0]["source"], line);
}

#[test]
fn index_reports_counts_and_what_it_left_out() {
    let repo = Repo::new(FILES);
    repo.write("blob.js", b"\0\x01\x02").write("broken.py", "def fine(): pass\ndef (:\n");
    let report = repo.ok(&["index"]);
    assert!(report.contains(" s: 5 files parsed, 0 from the cache\n"), "{report}");
    let steady = report.lines().skip(2).filter(|line| !line.starts_with("index: "));
    expect![[r#"
        5 files, 13 symbols, 28 edges
          go      1 file   11 lines  5 symbols  100.0% of calls resolved
          python  3 files  4 lines   5 symbols  0.0% of calls resolved
          rust    1 file   6 lines   3 symbols
        edges: CALLS 1, CONTAINS 13, ENTRY 3, KEEPS 2, MAY_ENTER 6, MAY_KEEP 1, REFERENCES 1, UNRESOLVED 1
        calls: 66.6% of 3 resolved: 1 in the project, 1 external, 1 unresolved
        edges by rung:
          go  syntax 2
        skipped: 1
          blob.js  binary
        partly parsed: 1
          broken.py:2  syntax error"#]]
    .assert_eq(&steady.collect::<Vec<_>>().join("\n"));

    assert!(repo.ok(&["status"]).contains("up to date"));
    let status = repo.json(&["status"]);
    assert_eq!(column(&status["skipped"], "reason"), ["binary"]);
    assert_eq!(column(&status["partly_parsed"], "file"), ["broken.py"]);
    assert_eq!(
        status["results"][0]["calls"],
        json!({"internal": 1, "external": 1, "unresolved": 1})
    );
}

#[test]
fn a_folder_without_source_is_an_answer_that_says_so() {
    let repo = Repo::new("=== notes.txt\nnothing");
    assert!(repo.ok(&["index"]).contains("no source was found"));
    assert_eq!(repo.json(&["outline"])["verdict"], "absent");
    assert!(repo.fails(&["callers", "main"]).contains("no symbol is named `main`"));
}
