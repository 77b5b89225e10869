//! Which commits a file or a symbol is given.

use expect_test::expect;

use super::{ADA, Tracked};

const TAX: &str = "
=== tax.py
def rate(country):
    base = 20
    return base


def rounded(amount):
    cents = amount * 100
    whole = int(cents)
    return whole / 100
";

#[test]
fn symbols_keep_their_commits_through_later_edits_renames_and_uncommitted_work() {
    let repo = Tracked::new(TAX);
    repo.edit("tax.py", "base = 20", "base = 21").record("raise");
    repo.edit("tax.py", "def rate", "def first():\n    return 1\n\n\ndef rate").record("prepend");
    repo.edit("tax.py", "    whole = int(cents)\n", "").record("shorten");
    repo.git(&["mv", "tax.py", "stéuer.py"]);
    repo.record("move");
    repo.git(&["mv", "stéuer.py", "vat.py"]);
    repo.edit("vat.py", "def rounded", "def to_cents").record("rename");
    let expected = expect![[r#"
        vat.py: move +0 -0, prepend +4 -0, raise +1 -1, rename +1 -1, shorten +0 -1, start +9 -0
        vat.py::first#function: prepend +2 -0
        vat.py::rate#function: raise +1 -1, start +3 -0
        vat.py::to_cents#function: rename +1 -1, shorten +0 -1, start +4 -0
    "#]];
    expected.assert_eq(&repo.touches());

    repo.edit("vat.py", "def first", "def draft():\n    a = 1\n    b = 2\n\n\ndef first");
    repo.write("untracked.py", "def new(): pass\n");
    expected.assert_eq(&repo.touches());

    let text = std::fs::read_to_string(repo.path("vat.py")).unwrap();
    repo.write("vat.py", text.replace('\n', "\r\n"));
    expected.assert_eq(&repo.touches());
}

#[test]
fn both_sides_of_a_merge_count_and_the_merge_itself_does_not() {
    let repo = Tracked::new(&format!("{TAX}=== other.py\ndef other():\n    return 1"));
    repo.git(&["checkout", "-q", "-b", "side"]);
    repo.edit("tax.py", "int(cents)", "round(cents)").edit("other.py", "1", "2").record("side");
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["mv", "tax.py", "vat.py"]);
    repo.edit("vat.py", "    base = 20\n", "    a = 1\n    b = 2\n    base = 20\n").record("main");
    repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "side"]);
    expect![[r#"
        other.py: side +1 -1, start +2 -0
        other.py::other#function: side +1 -1, start +2 -0
        vat.py: main +2 -0, side +1 -1, start +9 -0
        vat.py::rate#function: main +2 -0, start +3 -0
        vat.py::rounded#function: side +1 -1, start +4 -0
    "#]]
    .assert_eq(&repo.touches());
    let subjects = repo.lines("MATCH (c:`commit`) RETURN c.subject AS line ORDER BY line");
    assert_eq!(subjects, "main\nmerge\nside\nstart\n");
}

#[test]
fn each_commit_is_read_once_and_only_when_a_question_needs_it() {
    let repo = Tracked::new(TAX);
    repo.edit("tax.py", "20", "21").record("one");
    let newly_read = || repo.json(&["hotspots"])["history"]["newly_read"].as_u64().unwrap();
    for args in
        [&["index"][..], &["callers", "rate"], &["cypher", "MATCH (f:File) RETURN 'Commit'"]]
    {
        repo.ok(args);
    }
    assert_eq!([newly_read(), newly_read()], [2, 0]);

    repo.edit("tax.py", "21", "22");
    assert_eq!(newly_read(), 0);
    repo.record("two");
    assert_eq!(newly_read(), 1);

    repo.git(&["reset", "-q", "--hard", "HEAD~2"]);
    repo.edit("tax.py", "int(", "round(").record("rewritten");
    assert_eq!(newly_read(), 1);
    let expected = expect![[r#"
        tax.py: rewritten +1 -1, start +9 -0
        tax.py::rate#function: start +3 -0
        tax.py::rounded#function: rewritten +1 -1, start +4 -0
    "#]];
    expected.assert_eq(&repo.touches());

    for file in ["history/snapshots/current", "store/store.sqlite"] {
        std::fs::write(repo.build_folder().join(file), "damaged").unwrap();
    }
    assert_eq!(newly_read(), 2);
    expected.assert_eq(&repo.touches());
}

#[test]
fn a_commit_has_its_time_and_the_author_that_the_mailmap_names() {
    let repo = Tracked::new(TAX);
    repo.record_as("it's \"quoted\"\n\nbody", "ada l <old@example.com>", 0);
    let query =
        "MATCH (c:Commit) RETURN c.subject + ' ' + c.author + ' ' + c.email AS line ORDER BY line";
    let expected = |author| format!("it's \"quoted\" {author}\nstart Ada ada@example.com\n");
    assert_eq!(repo.lines(query), expected("ada l old@example.com"));
    repo.write(".mailmap", format!("{ADA} <old@example.com>\n"));
    assert_eq!(repo.lines(query), expected("Ada ada@example.com"));

    let head = "MATCH (c:Commit) WHERE c.subject <> 'start' \
                RETURN c.sha + ' ' + string(to_epoch_ms(c.time) / 1000) AS line";
    assert_eq!(repo.lines(head), repo.git(&["log", "-1", "--format=%H %ct"]));
}

#[test]
fn files_co_change_after_two_recent_commits_that_are_not_sweeps() {
    let repo = Tracked::unborn("");
    let commit = |subject: &str, days_ago, files: &[String]| {
        for file in files {
            repo.write(format!("{file}.py"), format!("{file} = '{subject}'\n"));
        }
        repo.record_as(subject, ADA, days_ago);
    };
    let named = |names: &str| names.split(' ').map(String::from).collect::<Vec<_>>();
    commit("long ago", 400, &named("a c"));
    commit("one", 4, &named("a b c"));
    commit("two", 3, &named("a b"));
    commit("three", 2, &named("a"));
    commit("four", 2, &named("a"));
    commit("sweep", 1, &[named("a b c"), (0..28).map(|n| format!("f{n}")).collect()].concat());
    let query = "MATCH (a:File)-[c:CO_CHANGES]->(b:File) \
                 RETURN a.path + ' ' + b.path + ' ' + string(c.commits) + ' ' + \
                 string(CAST(c.share * 100 AS INT64)) + '%' AS line ORDER BY line";
    let expected = "a.py b.py 2 50%\nb.py a.py 2 100%\n";
    assert_eq!(repo.lines(query), expected);
    // Reading further back for another question changes nothing.
    assert_eq!(repo.lines("MATCH (c:Commit) RETURN count(*) AS line"), "6\n");
    assert_eq!(repo.lines(query), expected);
}

#[test]
fn a_pattern_without_labels_sees_the_history() {
    let repo = Tracked::new("=== a.py\ndef f(): return 0\n=== b.py\nB = 0");
    for round in 1..=3 {
        repo.write("a.py", format!("def f(): return {round}\n"));
        repo.write("b.py", format!("B = {round}\n"));
        repo.record("both");
    }
    let count = |pattern: &str| repo.lines(&format!("MATCH {pattern} RETURN count(*) AS line"));
    for (pattern, expected) in [
        ("(n) WHERE n.sha IS NOT NULL", "4\n"),
        ("(n {subject: 'both'})", "3\n"),
        ("(:File {path: 'a.py'})<--()", "5\n"),
        ("(:File)-[e]->(:File)", "2\n"),
        ("(s:Symbol {name: 'f'}) WITH s MATCH (s)-[e]-() WHERE e.added > 0", "4\n"),
    ] {
        assert_eq!(count(pattern), expected, "{pattern}");
    }

    let untracked =
        crate::repo::Repo::new("=== a.py\nx = 1").json(&["cypher", "MATCH (n) RETURN n"]);
    assert_eq!(untracked["verdict"], "ok", "{untracked}");
}
