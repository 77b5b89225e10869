//! `--format mermaid` and `dot`.

use expect_test::expect;

use crate::installed::is_installed;
use crate::repo::{Repo, Run};

const FILES: &str = r#"
=== app/main.py
from lib.shapes import Square
def main(): return Square().area()
if __name__ == "__main__": main()
=== lib/shapes.py
import app.main
class Shape:
    def area(self): ...
class Square(Shape):
    def area(self): return 1
"#;

#[test]
fn every_answer_that_is_a_graph_can_be_drawn() {
    let repo = Repo::new(FILES);
    let questions: [&[&str]; 13] = [
        &["callers", "Square.area"],
        &["callees", "app/main.py::main"],
        &["refs", "Square"],
        &["impls", "Shape"],
        &["hierarchy", "Square"],
        &["deps", "app/main.py"],
        &["path", "app/main.py::main", "Square.area"],
        &["impact", "Square.area", "--explain"],
        &["cycles"],
        &["dead-code", "--why", "Square.area"],
        &["metrics", "coupling"],
        &["cypher", "MATCH ()-[e:EXTENDS]->() RETURN e"],
        &["cypher", "MATCH p = (:File)-[:IMPORTS*1..2]->(:File) RETURN p"],
    ];
    for question in questions {
        let [mermaid, dot] =
            ["mermaid", "dot"].map(|it| repo.ok(&[question, &["--format", it]].concat()));
        assert!(mermaid.starts_with("flowchart") && dot.contains(" -> "), "{question:?}: {dot}");
        assert_eq!(mermaid.matches("\"| n").count(), dot.matches(" -> ").count());
    }
    expect![[r#"
        flowchart LR
          n0["app/main.py"]
          n1["lib/shapes.py"]
          n0 ==>|"imports, break here"| n1
          n1 -->|"imports"| n0
    "#]]
    .assert_eq(&repo.ok(&["cycles", "--format=mermaid"]));
    for other in [&["status"][..], &["cypher", "RETURN 1"], &["clean"]] {
        assert!(repo.fails(&[other, &["--format=dot"]].concat()).contains("no graph"));
    }
}

#[cfg(unix)]
#[test]
fn graphviz_reads_a_hostile_name_as_text() {
    let repo = Repo::new("=== b.py\ndef f(): ...");
    repo.write("a\"] n9 [x=\"<b>&lt;\u{1b}.py", "import b\n");
    repo.write("../deps.dot", repo.ok(&["deps", "b.py", "--format=dot"]));
    if is_installed("dot") {
        let svg = Run::of(repo.program("dot").args(["-Tsvg", "../deps.dot"])).ok();
        assert_eq!(svg.matches("class=\"node\"").count(), 2);
        assert!(svg.contains("a&quot;] n9 [x=&quot;&lt;b&gt;&amp;lt;\\u001b.py"), "{svg}");
    }
}
