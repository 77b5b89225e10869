//! Diffs, as real git applies them.

use std::fs;
use std::ops::Range;
use std::process::Command;

use kg_search::patch::{header, hunks};

fn find_secrets(text: &str) -> Vec<Range<usize>> {
    text.match_indices("SECRET").map(|(at, word)| at..at + word.len()).collect()
}

#[test]
fn a_diff_either_applies_and_shows_no_secret_or_is_refused() {
    const LINES: [&str; 8] =
        ["old\n", "old\r\n", "a\n", "a\n", "b\r\n", "\x0c\n", "c\rd\n", "SECRET\n"];
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(14));
    let (mut diff, mut wanted, mut refused) = (String::new(), Vec::new(), 0);
    for n in 0..300 {
        let mut old: String = (0..12).map(|_| LINES[random.usize(..LINES.len())]).collect();
        old.truncate(old.len() - random.usize(..2));
        let new = old.replace("old", ["new", "new\nmore", ""][n % 3]);
        let name = format!("{n} \"é\\\t.txt");
        let Some(hunks) = hunks(&old, &new, find_secrets) else {
            assert!(old.contains("SECRET"));
            refused += 1;
            continue;
        };
        if !hunks.is_empty() {
            diff += &(header(&name, false) + &hunks.concat());
        }
        fs::write(folder.path().join(&name), old).unwrap();
        wanted.push((name, new));
    }
    let with_secrets = wanted.iter().filter(|(_, text)| text.contains("SECRET")).count();
    assert!(refused > 50 && with_secrets > 50, "{refused} {with_secrets}");
    assert!(!diff.contains("SECRET"));
    fs::write(folder.path().join("diff"), diff).unwrap();
    let git = Command::new("git").args(["apply", "diff"]).current_dir(&folder).output().unwrap();
    assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
    for (name, new) in wanted {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), new);
    }
}

#[test]
fn a_secret_in_a_line_that_changes_refuses_the_diff() {
    assert_eq!(hunks("old(SECRET)\n", "new()\n", find_secrets), None);
    assert_eq!(hunks("old()\n", "new(SECRET)\n", find_secrets), None);
    let beside = hunks("SECRET\nold\nx\nSECRET\n", "SECRET\nnew\nx\nSECRET\n", find_secrets);
    assert_eq!(beside.unwrap(), ["@@ -2,2 +2,2 @@\n-old\n+new\n x\n"]);
}
