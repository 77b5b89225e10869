//! `kg setup --hooks`.

use std::path::Path;

use expect_test::expect;
use serde_json::Value;

use crate::repo::{KG, Repo, Run, column};

const CLIENTS: [&str; 6] = ["claude-code", "codex", "cursor", "vscode", "gemini", "cline"];

/// With kg on `PATH`.
fn setup(repo: &Repo, args: &[&str]) -> Run {
    Run::of(repo.command(&[&["setup"], args].concat()).env("PATH", Path::new(KG).parent().unwrap()))
}

fn hook_files(repo: &Repo, args: &[&str]) -> Vec<String> {
    let report = setup(repo, &[args, &["--hooks", "--format=json"]].concat()).ok();
    let paths = column(&serde_json::from_str::<Value>(&report).unwrap()["results"], "path");
    paths[usize::from(paths.len() > 1)..].to_vec()
}

#[test]
fn each_client_gets_its_own_hooks_and_loses_them_whole() {
    let mut written = String::new();
    for client in CLIENTS {
        let repo = Repo::new("");
        assert!(setup(&repo, &[client, "--hooks", "--dry-run"]).ok().contains("kg hook"));
        assert_eq!(repo.root().read_dir().unwrap().count(), 0);
        for scope in [&[][..], &["--scope=user"]] {
            let args = [&[client], scope].concat();
            let files = hook_files(&repo, &args);
            written += &(files.join(" ") + "\n")
                .replace(repo.root().to_str().unwrap(), ".")
                .replace(repo.user_home().to_str().unwrap(), "~");
            if scope.is_empty() {
                let text =
                    repo.read(&files[0]).replace("sh -c 'kg hook 2>/dev/null || true'", "KG");
                written += &format!("  {}\n", Vec::from_iter(text.split_whitespace()).join(" "));
            }
            assert!(!setup(&repo, &[&args[..], &["--hooks"]].concat()).ok().contains("changed"));
            setup(&repo, &[&args[..], &["--remove"]].concat()).ok();
            for file in files {
                match client {
                    "gemini" => assert!(!repo.read(file).contains("hook")),
                    _ => assert!(!repo.path(file).exists()),
                }
            }
        }
        assert!([".claude", ".github", ".clinerules"].iter().all(|it| !repo.path(it).exists()));
    }
    expect![[r#"
        ./.claude/settings.json
          { "hooks": { "UserPromptSubmit": [ { "hooks": [ { "type": "command", "command": "KG", "timeout": 30 } ] } ], "PostToolUse": [ { "matcher": "Edit|Write|MultiEdit|NotebookEdit", "hooks": [ { "type": "command", "command": "KG", "timeout": 30 } ] } ], "Stop": [ { "hooks": [ { "type": "command", "command": "KG", "timeout": 30 } ] } ] } }
        ~/.claude/settings.json
        ./.codex/hooks.json
          { "hooks": { "UserPromptSubmit": [ { "hooks": [ { "type": "command", "command": "KG", "timeout": 30 } ] } ], "PostToolUse": [ { "matcher": "apply_patch", "hooks": [ { "type": "command", "command": "KG", "timeout": 30 } ] } ], "Stop": [ { "hooks": [ { "type": "command", "command": "KG", "timeout": 30 } ] } ] } }
        ~/.codex/hooks.json
        ./.cursor/hooks.json
          { "version": 1, "hooks": { "beforeSubmitPrompt": [ { "command": "KG", "timeout": 30 } ], "postToolUse": [ { "matcher": "Write|Delete", "command": "KG", "timeout": 30 } ], "stop": [ { "command": "KG", "timeout": 30 } ] } }
        ~/.cursor/hooks.json
        ./.github/hooks/kg.json
          { "version": 1, "hooks": { "UserPromptSubmit": [ { "type": "command", "command": "KG", "cwd": ".", "timeout": 30 } ], "PostToolUse": [ { "type": "command", "command": "KG", "cwd": ".", "timeout": 30 } ], "Stop": [ { "type": "command", "command": "KG", "cwd": ".", "timeout": 30 } ] } }
        ~/.copilot/hooks/kg.json
        ./.gemini/settings.json
          { "mcpServers": { "kg": { "command": "kg", "args": ["mcp"] } }, "hooks": { "BeforeAgent": [ { "hooks": [ { "name": "kg", "type": "command", "command": "KG", "timeout": 30000 } ] } ], "AfterTool": [ { "matcher": "write_file|replace", "hooks": [ { "name": "kg", "type": "command", "command": "KG", "timeout": 30000 } ] } ], "AfterAgent": [ { "hooks": [ { "name": "kg", "type": "command", "command": "KG", "timeout": 30000 } ] } ] } }
        ~/.gemini/settings.json
        ./.clinerules/hooks/UserPromptSubmit ./.clinerules/hooks/PostToolUse
          #!/bin/sh # `kg setup cline --remove` removes this file. KG
        ~/Documents/Cline/Hooks/UserPromptSubmit ~/Documents/Cline/Hooks/PostToolUse
    "#]].assert_eq(&written);
}

#[test]
fn hooks_are_added_only_when_asked_for() {
    let repo = Repo::new("");
    setup(&repo, &["claude-code"]).ok();
    assert!(!repo.path(".claude").exists());
    for client in ["opencode", "claude-desktop"] {
        assert!(setup(&repo, &[client, "--hooks"]).failed().contains("cannot run kg as a hook"));
    }
    assert!(!repo.path("opencode.json").exists());
}

#[test]
fn the_users_keys_comments_and_hooks_stay() {
    let own = r#"{
  // Ours.
  "model": "large",
  "hooks": {
    "PostToolUse": [
      { "matcher": "Edit", "hooks": [{ "type": "command", "command": "make format" }] }
    ],
    "Stop": [
      { "hooks": [{ "type": "command", "command": "direnv exec . kg hook" }] }
    ],
    "PreToolUse": []
  }
}
"#;
    let (repo, file) = (Repo::new(""), ".claude/settings.json");
    repo.write(file, own);
    setup(&repo, &["claude-code", "--hooks"]).ok();
    assert_eq!(repo.read(file).matches("kg hook").count(), 3);

    repo.write(file, repo.read(file).replace("hook 2>", "hook --max-seconds=20 2>"));
    assert!(!setup(&repo, &["claude-code", "--hooks"]).ok().contains("changed"));
    setup(&repo, &["claude-code", "--remove"]).ok();
    assert_eq!(repo.read(file), own);
}

#[test]
fn a_file_that_kg_cannot_add_to_stops_all_changes_but_not_a_removal() {
    for (client, file, text) in [
        ("cursor", ".cursor/hooks.json", "{"),
        ("cursor", ".cursor/hooks.json", r#"{"hooks": {"stop": 1}}"#),
        ("cline", ".clinerules/hooks/PostToolUse", "#!/bin/sh\nmake format\n"),
    ] {
        let repo = Repo::new("");
        repo.write(file, text);
        assert!(setup(&repo, &[client, "--hooks"]).failed().contains("nothing was changed"));
        assert_eq!(repo.path(file).parent().unwrap().read_dir().unwrap().count(), 1);
        setup(&repo, &[client, "--remove"]).ok();
        assert_eq!(repo.read(file), text);
    }
}

#[test]
fn hooks_in_a_folder_of_a_repository_keep_to_that_folder() {
    let repo = Repo::committed("=== api/a.py\nA = 1");
    setup(&repo, &["codex", "--hooks", "--root=api"]).ok();
    assert!(repo.read("api/.codex/hooks.json").contains("kg hook --root . 2>"));
}
