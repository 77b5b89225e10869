//! Every command and every tool, on a checkout with planted secrets.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::{Value, json};

use crate::mcp::client::Client;
use crate::repo::{Repo, Run, column};
use crate::service::serve;

/// A part of every planted secret. No question has all of it, so no answer can be an echo.
const MARK: &str = "hunter2";

/// Each of these is ignored or named as a secret, in a way of its own.
const HIDDEN: [&str; 8] = [
    "prod.py",
    ".env.js",
    "secrets.yml~",
    "local.py",
    "{a}.py",
    "mine.py",
    "excluded.py",
    "CLAUDE.md",
];

const COMMANDS: &[&str] = &[
    "index --timings",
    "import-scip prod.py",
    "import-coverage prod.py",
    "evidence import prod.py",
    "verify --drop",
    "status",
    "doctor",
    "projects",
    "clean --dry-run",
    "explore connect",
    "explore hunte",
    "explore TOKEN\nprod.py:1",
    "tune",
    "search connect",
    "search TOKEN",
    "search --mode=text hunte",
    "search --mode=regex .",
    "search --mode=ast $A=$B",
    "search --mode=ast connect() --rewrite=connect(1)",
    "rename connect open_link",
    "rename connect open_link --include=all",
    "search --scope=docs deploy",
    "search --scope=commits deploy",
    "outline",
    "outline app.py key.tf key.sh key.sql",
    "outline prod.py",
    "read app.py key.tf key.sh key.sql README.md notes.txt",
    "read start --with=imports,types,callers",
    "read link.py",
    "read linked/prod.py",
    "callers connect --explain",
    "callees start",
    "refs TOKEN",
    "impls Store",
    "hierarchy Store",
    "deps app.py",
    "path start connect",
    "hover app.py:1:PASSWORD",
    "impact connect --source",
    "impact --diff=HEAD --source",
    "impact --diff=HEAD~..HEAD --source",
    "changes",
    "changes HEAD~",
    "changes HEAD~..HEAD",
    "hotspots --days=0",
    "metrics importance",
    "cycles",
    "routes",
    "check",
    "dead-code --unused-exports",
    "cypher MATCH\t(n:Symbol)\tRETURN\tn",
    "cypher MATCH\t(n:Commit)\tRETURN\tn",
    "cypher --file .env.js",
    "setup cursor --dry-run",
    "hook",
    "rename Store Shop",
    "report --out=../out/report.html",
    "export --out=../out",
    "audit",
    "stats",
    "generate commands",
];
/// These do not end by themselves, so each has a test of its own.
const SERVERS: [&str; 2] = ["mcp", "watch"];

fn token() -> String {
    format!("ghp{}{}0", '_', MARK.repeat(5))
}

fn key(line_end: &str) -> String {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE {}-----", "KEY"));
    [begin, MARK.repeat(9) + "A", MARK.into(), end].join(line_end)
}

/// Two commits and uncommitted edits, each of which changes every secret and `connect`.
fn planted() -> Repo {
    let repo = Repo::new(
        "=== .kgignore\nprod.py\n=== .gitignore\nlocal.py\n{a}.py\nCLAUDE.md
=== ../home/.config/git/ignore\nmine.py\n=== kg.toml\n[check]\ncypher = ['prod.py']",
    );
    repo.init().write(".git/info/exclude", "excluded.py");
    #[cfg(unix)]
    for (link, target) in [("link.py", "prod.py"), ("linked", ".")] {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    for round in ["a", "b", "c"] {
        let (token, key, escaped) = (token() + round, key("\n"), key("\\n"));
        for file in HIDDEN {
            let text = format!("PASSWORD = '{MARK}{round}'\n{MARK}_{round} = 1 # `{MARK}_gone`\n");
            let call = format!("from app import connect\nconnect('{MARK}')\n");
            repo.write(file, if file.ends_with(".py") { text + &call } else { text });
        }
        repo.write(
            "app.py",
            format!(
                "from prod import PASSWORD\nTOKEN = '{token}'\nKEY = '{escaped}'\nclass Store: ...\n\
                 def connect({round}='{token}'):\n    '''{key}'''\n    return TOKEN\n\
                 def start():\n    return connect('{token}')\n\
                 def again():\n    a = '{token}'\n    connect()\n    a += ''\n    return a, '{token}'\n"
            ),
        );
        repo.write("key.tf", format!("locals {{\n  key = <<EOT\n{key}\nEOT\n}}\n"));
        repo.write("key.sh", format!("KEY='{key}'\n"));
        repo.write("key.sql", format!("CREATE VIEW k AS SELECT '{key}';\n"));
        repo.write("README.md", format!("# deploy {token}\n{key}\n")).write("notes.txt", &key);
        repo.write("AGENTS.md", format!("Use `{token}`.\n"));
        if round != "c" {
            repo.git(&["add", "--all"]);
            // It was committed by mistake, and ignored afterwards.
            match round {
                "a" => repo.git(&["add", "--force", "local.py"]),
                _ => repo.git(&["rm", "--cached", "--quiet", "local.py"]),
            };
            repo.git(&["commit", "--quiet", "--message", &format!("deploy {token}\n\n{key}")]);
        }
    }
    repo
}

#[track_caller]
fn assert_clean(what: &dyn std::fmt::Debug, said: &str) {
    let leak = said.lines().find(|line| line.to_lowercase().contains(MARK));
    assert_eq!(leak, None, "{what:?}");
}

fn assert_files_clean(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.is_dir() {
            true => assert_files_clean(&path),
            false => assert_clean(&path, &String::from_utf8_lossy(&fs::read(&path).unwrap())),
        }
    }
}

#[test]
fn no_command_shows_a_secret_or_keeps_one_in_the_cache() {
    let repo = planted();
    let help = repo.ok(&["--help"]);
    let commands =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|it| !it.is_empty());
    let commands = commands.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let covered = COMMANDS.iter().filter_map(|line| line.split(' ').next());
    assert_eq!(
        BTreeSet::from_iter(commands.filter(|name| !["", "help"].contains(name))),
        BTreeSet::from_iter(covered.chain(SERVERS)),
        "each command needs a line in COMMANDS"
    );

    let reads = HIDDEN.map(|file| format!("read {file}"));
    for line in COMMANDS.iter().copied().chain(reads.iter().map(String::as_str)) {
        let arguments = Vec::from_iter(line.split(' '));
        let is_refused = ["prod.py", "link.py", ".env.js"].iter().any(|file| line.contains(file))
            || ["hover", "check", "tune", "rename"].contains(&arguments[0])
            || reads.iter().any(|read| read == line);
        for format in ["--format=text", "--format=json"] {
            let run = Run::of(repo.command(&arguments).arg(format).env("KG_LOG", "debug"));
            assert_clean(&line, &[&*run.stdout, &run.stderr].concat());
            // A command that failed for another reason would pass without showing anything.
            assert!(run.code == Some(0) || is_refused || line == "doctor", "{line}: {run:#?}");
        }
    }
    let app = repo.read("app.py");
    repo.write("app.py", app.replace("def connect(", "def connect(host, port, "));
    let edited = r#"{"hook_event_name": "PostToolUse"}"#;
    let told = repo.run_with_input(&["hook", "--max-seconds=600"], edited).ok();
    assert!(told.contains("def connect(host, port, "), "{told}");
    assert_clean(&"hook", &told);
    assert_files_clean(&repo.path("../out"));
    assert_files_clean(&repo.kg_home());

    let mut watch = repo.command(&["watch", "--format=json"]).spawn().unwrap();
    let first = BufReader::new(watch.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_clean(&"watch", &first);
}

#[test]
fn no_tool_shows_a_secret() {
    let repo = planted();
    repo.write("tax.py", format!("def rate(): ...\n\ngetattr(any, 'rate')('{}')\n", token()));
    let calls = [
        ("explore", json!({"task": "connect"})),
        ("search", json!({"query": ["connect", "TOKEN"]})),
        ("search", json!({"query": ["."], "mode": "regex", "budget": 0})),
        ("search", json!({"query": ["$A = $B"], "mode": "ast"})),
        ("search", json!({"query": ["connect()"], "rewrite": "connect(1)"})),
        ("search", json!({"query": ["deploy"], "scope": "commits"})),
        ("outline", json!({"paths": ["app.py", "README.md"]})),
        ("read", json!({"targets": ["app.py", "notes.txt", "key.tf"]})),
        ("relations", json!({"relation": "refs", "target": "connect"})),
        ("blast_radius", json!({"diff": "HEAD", "source": true})),
        ("blast_radius", json!({"diff": "HEAD~..HEAD", "changes": true})),
        ("rename", json!({"target": "rate", "new_name": "levy"})),
        ("cycles", json!({})),
        ("routes", json!({})),
        ("dead_code", json!({"unused_exports": true})),
        ("hotspots", json!({"days": 0})),
        ("metrics", json!({"metric": "importance"})),
        ("cypher", json!({"query": "MATCH (n:Symbol) RETURN n", "budget": 0})),
        ("status", json!({})),
        ("batch", json!({"calls": [{"tool": "read", "targets": ["TOKEN"]}]})),
        ("recap", json!({})),
        ("index", json!({})),
    ];
    let mut client = Client::start(&repo, &["--tools", "all", "--wait", "600"]);
    let tools = column(&client.act("list", Value::Null).unwrap()["tools"], "name");
    assert_eq!(
        BTreeSet::from_iter(tools.iter().map(String::as_str)),
        BTreeSet::from_iter(calls.iter().map(|(tool, _)| *tool)),
        "each tool needs a call"
    );
    for (tool, arguments) in calls {
        assert_clean(&tool, &client.call(tool, arguments.clone()).unwrap());
        assert_clean(&tool, &client.json(tool, arguments).to_string());
    }
    for file in HIDDEN {
        assert_clean(&file, &client.call("read", json!({"targets": [file]})).unwrap_err());
    }
    assert_clean(&"identity", &client.identity().to_string());
}

#[test]
fn no_secret_goes_to_a_model() {
    let (address, requests) = serve(|request| {
        let inputs = request["input"].as_array().map_or(0, Vec::len);
        let data =
            Vec::from_iter((0..inputs).map(|at| json!({"index": at, "embedding": [1.0, 0.5]})));
        (200, json!({"data": data, "choices": [{"message": {"content": "Does it."}}]}))
    });
    let repo = planted();
    for job in ["--embed", "--summaries"] {
        repo.ok(&["index", job, "--model=m", "--endpoint", &address]);
        let sent = String::from_iter(requests.try_iter());
        assert!(sent.contains("REDACTED"), "{sent}");
        assert_clean(&job, &sent);
    }
}

#[test]
fn a_masked_secret_moves_nothing_cannot_be_guessed_and_still_counts_as_changed() {
    let line = |token: &str| format!("def f(): ...\ndef g():\n    a = '{token}'; f()\n");
    let repo = Repo::committed(&format!("=== a.py\n{}", line(&token())));
    assert!(repo.ok(&["read", "g"]).contains(&format!("'REDACTED{}'; f()", "X".repeat(32))));
    assert_eq!(repo.json(&["callers", "f"])["results"][0]["col"], 53);
    for (mode, guess) in [("text", MARK), ("regex", "ghp_h"), ("ast", &format!("'{}'", token()))] {
        assert_eq!(repo.json(&["search", "--mode", mode, guess])["total"], 0, "{mode}");
    }
    repo.write("a.py", line(&token().replace('0', "1")));
    assert_eq!(column(&repo.json(&["changes"])["results"], "name"), ["g"]);
}

#[test]
fn a_diff_counts_hidden_files_and_takes_the_rules_of_its_commits_too() {
    let repo = Repo::committed(&format!("=== a.py\nA = 1\n=== settings.py\nB = '{MARK}'"));
    repo.git(&["switch", "--quiet", "--create", "other"]);
    repo.git(&["mv", "settings.py", ".env.js"]);
    repo.write(".kgignore", "prod.py").write("prod.py", format!("C = '{MARK}!'"));
    repo.write("a.py", "A = 2\n").commit();
    repo.git(&["switch", "--quiet", "main"]);
    let changes = repo.json(&["changes", "main..other"]);
    assert_eq!(column(&changes["results"], "name"), ["A"]);
    assert!(changes["warnings"].to_string().contains("2 changed files left out"), "{changes}");
}

#[test]
fn a_tracked_file_is_indexed_and_compared_whatever_git_s_rules_say() {
    let repo = Repo::committed("=== a.py\ndef f(): ...\n=== lib/u.py\nfrom a import f\nf()");
    repo.write(".gitignore", "lib/").write("lib/local.py", "from a import f\nf()").commit();
    assert_eq!(column(&repo.json(&["callers", "f"])["results"], "file"), ["lib/u.py"]);
    let changes = repo.write("a.py", "").json(&["changes"]);
    assert!(changes["results"][0]["untouched_callers"].to_string().contains("lib/u.py"));
}

#[test]
#[cfg(unix)]
fn a_settled_index_follows_every_change_to_what_git_ignores() {
    type Change = fn(&Repo, &mut std::process::Command);
    let changes: [(&str, Change); 6] = [
        ("the file behind a link", |it, _| _ = it.write("../home/dotfiles/ignore", "b.py")),
        ("a new file of settings", |it, _| {
            _ = it.write("../home/.config/git/config", "[core]\nexcludesFile = ~/b")
        }),
        ("an included file", |it, _| _ = it.write("../home/more", "[core]\nexcludesFile = ~/b")),
        ("the repository's settings", |it, _| {
            _ = it.git(&["config", "core.excludesFile", "../home/b"])
        }),
        ("the environment", |it, kg| _ = kg.env("XDG_CONFIG_HOME", it.user_home().join("xdg"))),
        ("the index", |it, _| _ = it.git(&["rm", "--cached", "--quiet", "a.py"])),
    ];
    let repos = changes.map(|_| {
        let repo = Repo::new(
            "=== a.py\n=== b.py\n=== .gitignore\na.py\n=== ../home/b\nb.py\n=== ../home/xdg/git/ignore\nb.py
=== ../home/dotfiles/ignore\n=== ../home/.config/git/attributes
=== ../home/.gitconfig\n[includeIf \"gitdir:checkout/\"]\npath = more",
        );
        let link = repo.user_home().join(".config/git/ignore");
        std::os::unix::fs::symlink("../../dotfiles/ignore", link).unwrap();
        repo.init().git(&["add", "--force", "a.py"]);
        repo
    });
    // Stamps are trusted only once they are three seconds old.
    std::thread::sleep(std::time::Duration::from_millis(3100));
    for ((name, change), repo) in changes.into_iter().zip(repos) {
        assert_eq!(repo.json(&["status"])["results"][0]["files"], 2);
        let mut status = repo.command(&["status", "--format=json"]);
        change(&repo, &mut status);
        let status: Value = serde_json::from_str(&Run::of(&mut status).ok()).unwrap();
        assert_eq!(status["results"][0]["files"], 1, "{name}");
    }
}
