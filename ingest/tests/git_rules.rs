//! What kg lists, against what real git does.

use std::collections::BTreeSet;
use std::process::Command;

use kg_ingest::{Gate, list_files};
use kg_model::RepoPath;

use crate::tree::Tree;

const FILES: &[&str] = &[
    "a",
    "A",
    "b.py",
    "c.PY",
    "ab",
    "a b",
    "a ",
    " a",
    "{a,b}",
    "{{c.x}}/a",
    "[a]",
    "a]",
    "a-",
    "#a",
    "!a",
    "$a",
    "*",
    "a\\b",
    "7",
    "é",
    "d/a",
    "d/b.py",
    "d/e/a",
    "d/e/f/b.py",
    "D2/a",
    "e/d/a",
    "a\t",
];
const PATTERNS: &[&str] = &[
    "a",
    "A",
    "/a",
    "a/",
    "*",
    "*.py",
    "*.PY",
    "?",
    "??",
    "a?",
    "a ",
    "a\\ ",
    " a",
    "a\t",
    "{a,b}",
    "*.{py,PY}",
    "{{c.x}}/a",
    "{",
    "[a]",
    "\\[a]",
    "[a",
    "[!a]",
    "[^a]",
    "[a-c].py",
    "[9-0]",
    "a[]]",
    "a[-]",
    "[[:digit:]]",
    "[[:upper:]]",
    "[[:nothing:]]",
    "#a",
    "\\#a",
    "\\!a",
    "$a",
    "\\*",
    "a\\\\b",
    "a\\",
    "é",
    "d",
    "d/",
    "/d",
    "d2",
    "d/*",
    "d/**",
    "d/**/a",
    "**/a",
    "**/e/",
    "*/a",
    "d/e",
    "**",
    "**.py",
    "d/*/a",
    "/*",
    "/",
    "./a",
    "e/d",
    "d//a",
    "*/",
];

#[track_caller]
fn git(tree: &Tree, folder: &str, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.args(["-c", "user.name=kg", "-c", "user.email=kg@example.invalid", "--literal-pathspecs"]);
    let output = git.current_dir(tree.path(folder)).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Its global excludes are the file `../global`.
fn repository(files: &str, options: &[&str]) -> Tree {
    let tree = Tree::new(files);
    git(&tree, "", &[&["init", "--quiet"], options].concat());
    git(&tree, "", &["config", "core.excludesFile", tree.path("../global").to_str().unwrap()]);
    tree
}

fn listed(tree: &Tree, root: &str) -> Vec<String> {
    let files = list_files(&tree.path(root).canonicalize().unwrap()).unwrap();
    files.iter().map(RepoPath::to_string).collect()
}

#[track_caller]
fn assert_agrees(tree: &Tree, root: &str, about: &str) {
    let shown = git(tree, root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let shown = BTreeSet::from_iter(shown.split_terminator('\0').map(str::to_owned));
    assert_eq!(BTreeSet::from_iter(listed(tree, root)), shown, "{about}");
    let mut gate = Gate::new(&tree.path(root).canonicalize().unwrap());
    for file in FILES.iter().filter(|file| tree.path(root).join(file).is_file()) {
        let is_admitted = gate.admits(&RepoPath::new(file).unwrap());
        assert_eq!(is_admitted, shown.contains(*file), "{file:?} with {about}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn each_pattern_and_any_mix_of_them_ignores_what_it_does_in_git() {
    let tree = repository("", &[]);
    for file in FILES {
        tree.write(file, "");
    }
    for pattern in PATTERNS {
        assert_agrees(tree.write(".gitignore", pattern), "", pattern);
    }
    git(&tree, "", &["add", "--force", "ab", "d/e/a"]);
    let mut dice = fastrand::Rng::with_seed(1);
    for round in 0..120 {
        if round == 80 {
            git(&tree, "", &["config", "core.ignoreCase", "true"]);
        }
        let texts = ["../global", ".git/info/exclude", ".gitignore", "d/.gitignore"].map(|file| {
            let mut text = ["", "\u{feff}"][dice.usize(..2)].to_owned();
            for _ in 0..dice.usize(..4) {
                text += ["", "", "!"][dice.usize(..3)];
                text += PATTERNS[dice.usize(..PATTERNS.len())];
                text += ["\n", "\r\n", "  \n", "\r"][dice.usize(..4)];
            }
            tree.write(file, &text);
            text
        });
        for root in ["", "d"] {
            assert_agrees(&tree, root, &format!("{texts:?} from {root:?} in round {round}"));
        }
    }
}

#[test]
fn a_linked_worktree_shares_the_excludes_and_has_its_own_index() {
    let tree = repository("=== ../global\nb.py", &[]).with("a");
    git(&tree, "", &["commit", "--quiet", "--allow-empty", "--message=first"]);
    git(&tree, "", &["worktree", "add", "--quiet", "../linked"]);
    let tree = tree.with("../linked/a ../linked/ab ../linked/b.py ../linked/d/a ../linked/d/7");
    tree.write(".git/info/exclude", "a\nab");
    git(&tree, "../linked", &["add", "--force", "ab"]);
    assert_eq!(listed(&tree, "../linked"), ["ab", "d/7"]);
    assert_eq!(listed(&tree, "../linked/d"), ["7"]);
}

#[test]
fn tracked_files_are_listed_from_any_index_unless_kg_itself_hides_them() {
    for (options, change) in [
        (&[][..], &["update-index", "--split-index"][..]),
        (&[], &["update-index", "--index-version", "4"]),
        (&["--object-format=sha256"], &["status"]),
    ] {
        let tree = repository("=== .gitignore\nlib/\n.*\n=== .kgignore\nprod.py", options);
        let tree = tree.with("lib/a.py lib/local.py lib/prod.py lib/.env");
        git(&tree, "", &["add", "--force", "lib/a.py", "lib/prod.py", "lib/.env"]);
        git(&tree, "", change);
        assert_eq!(listed(&tree, ""), ["lib/a.py"], "{change:?}");
    }
}

#[test]
#[cfg(unix)]
fn asking_git_runs_no_program_of_the_repository() {
    let tree = repository("=== .gitignore\n*", &[]).with("a.py");
    git(&tree, "", &["add", "--force", "a.py"]);
    git(&tree, "", &["config", "core.fsmonitor", "touch ../ran; false"]);
    assert_eq!(listed(&tree, ""), ["a.py"]);
    assert!(!tree.path("../ran").exists());
}

#[test]
#[cfg(unix)]
fn a_kgignore_counts_through_a_link_and_hides_its_folder_where_it_cannot_be_read() {
    let tree = Tree::new("=== ../rules\nprod.py").with("a.py prod.py lib/b.py");
    std::os::unix::fs::symlink("../rules", tree.path(".kgignore")).unwrap();
    std::os::unix::fs::symlink("nowhere", tree.path("lib/.kgignore")).unwrap();
    assert_eq!(listed(&tree, ""), ["a.py"]);
    assert_eq!(crate::tree::skipped(&tree.ingest()), ["lib/.kgignore symlink"]);
}
