//! `tune`.

use crate::repo::Repo;

const TOPICS: [&str; 8] = ["apple", "brick", "cedar", "daisy", "eagle", "flint", "grape", "heron"];

/// Each message names its topic. The topic's folder has the fix, and a decoy has the words.
fn history(commits: usize, changed: &str) -> Repo {
    let repo = Repo::new("");
    let texts = |topic: &str, round: usize| {
        let folder = (format!("{topic}/part.py"), format!("def step():\n    return {round}\n"));
        let text = format!("def mend_{topic}():\n    # A wobble, {topic} has.\n    {round}\n");
        [folder, (format!("other/{}.py", &topic[..1]), text)]
    };
    TOPICS.iter().flat_map(|it| texts(it, 0)).for_each(|(path, text)| _ = repo.write(path, text));
    repo.init().commit();
    for round in 1..=commits {
        let topic = TOPICS[round % TOPICS.len()];
        let [folder, decoy] = texts(topic, round);
        let (path, text) = if changed == "folder" { folder } else { decoy };
        repo.write(path, text);
        repo.git(&["commit", "--quiet", "--all", "-m", &format!("Mend the wobble of {topic}")]);
    }
    repo
}

#[test]
fn weights_that_win_on_the_newest_commits_are_kept_until_they_are_undone() {
    let repo = history(90, "folder");
    let first =
        || repo.json(&["explore", "Mend the wobble of cedar"])["results"][0]["file"].clone();
    assert_eq!(first(), "other/c.py");
    let tuned = &repo.json(&["tune"])["results"][0];
    let rank = |weights: &str| tuned["trial"][weights]["reciprocal_rank"].as_f64().unwrap();
    assert!(tuned["kept"] == true && rank("tuned") > rank("default"), "{tuned}");
    assert_eq!(tuned["trial"]["commits_held_out"], 30);
    assert_eq!(first(), "cedar/part.py");
    repo.ok(&["tune", "--undo"]);
    assert_eq!(first(), "other/c.py");
}

#[test]
fn weights_that_do_not_win_are_dropped() {
    let text = history(60, "decoy").ok(&["tune"]);
    assert!(text.contains("do not clearly win") && text.matches("1.000").count() == 2, "{text}");
}

#[test]
fn a_short_history_is_refused() {
    assert!(history(5, "folder").fails(&["tune"]).contains("needs 60 commits"));
    assert!(Repo::new("=== a.py\n").fails(&["tune"]).contains("no git history"));
}
