//! `kg setup`.

use std::path::Path;
use std::process::Command;

use expect_test::expect;
use serde_json::{Value, json};

use crate::mcp::client::Client;
use crate::repo::{KG, Repo, Run};

/// With kg on `PATH`.
fn setup(repo: &Repo, args: &[&str]) -> Run {
    Run::of(repo.command(&[&["setup"], args].concat()).env("PATH", Path::new(KG).parent().unwrap()))
}

#[cfg(target_os = "linux")]
#[test]
fn each_client_gets_its_own_file_and_form() {
    let mut written = String::new();
    for client in [
        "claude-code",
        "claude-desktop",
        "codex",
        "cursor",
        "vscode",
        "gemini",
        "cline",
        "opencode",
    ] {
        let repo = Repo::new("");
        let path = |scope: &[&str]| {
            let report: Value = serde_json::from_str(
                &setup(&repo, &[&[client, "--format=json"], scope].concat()).ok(),
            )
            .unwrap();
            report["results"][0]["path"].as_str().unwrap().to_owned()
        };
        let (usual, user) = (path(&[]), path(&["--scope=user"]));
        let text: String = repo.read(&usual).split_whitespace().collect();
        let lines = format!("{usual} {user}\n  {text}\n").replace(KG, "/bin/kg");
        written += &lines
            .replace(repo.root().to_str().unwrap(), ".")
            .replace(repo.user_home().to_str().unwrap(), "~");
        assert!(setup(&repo, &[client]).ok().contains("needs no change"));
        setup(&repo, &[client, "--remove"]).ok();
        assert!(!repo.read(&usual).contains("command"));
    }
    expect![[r#"
        ./.mcp.json ~/.claude.json
          {"mcpServers":{"kg":{"type":"stdio","command":"kg","args":["mcp"]}}}
        ~/.config/Claude/claude_desktop_config.json ~/.config/Claude/claude_desktop_config.json
          {"mcpServers":{"kg":{"command":"/bin/kg","args":["mcp","--root","."]}}}
        ./.codex/config.toml ~/.codex/config.toml
          [mcp_servers.kg]command="kg"args=["mcp"]env_vars=["KG_HOME","KG_EMBED_API_KEY","XDG_CACHE_HOME","XDG_CONFIG_HOME","XDG_DATA_HOME"]
        ./.cursor/mcp.json ~/.cursor/mcp.json
          {"mcpServers":{"kg":{"type":"stdio","command":"kg","args":["mcp","--root","${workspaceFolder}"]}}}
        ./.vscode/mcp.json ~/.config/Code/User/mcp.json
          {"servers":{"kg":{"type":"stdio","command":"kg","args":["mcp","--root","${workspaceFolder}"]}}}
        ./.gemini/settings.json ~/.gemini/settings.json
          {"mcpServers":{"kg":{"command":"kg","args":["mcp"]}}}
        ~/.cline/data/settings/cline_mcp_settings.json ~/.cline/data/settings/cline_mcp_settings.json
          {"mcpServers":{"kg":{"command":"/bin/kg","args":["mcp","--root","."]}}}
        ./opencode.json ~/.config/opencode/opencode.json
          {"mcp":{"kg":{"type":"local","command":["kg","mcp"]}}}
    "#]].assert_eq(&written);
}

#[test]
fn keys_comments_and_line_ends_survive_adding_and_removing() {
    let json = "\u{feff}// mine\r\n{\r\n\t\"servers\": {\r\n\t\t/* other */ \"a\": {\"env\": {\"KEY\": \"sesame\"}}, // why\r\n\t},\r\n\t\"n\": 1.50\r\n}\r\n";
    let toml = "# mine\nmodel = 'x' # why\n\n[mcp_servers.a]\nenv = { KEY = \"sesame\" }\n\n# last\n[other]\n";
    for (client, file, text) in
        [("vscode", ".vscode/mcp.json", json), ("codex", ".codex/config.toml", toml)]
    {
        let repo = Repo::new("=== AGENTS.md\n# Rules");
        repo.write(file, text);
        let plan = setup(&repo, &[client, "--note", "--dry-run"]).ok();
        assert!(plan.contains("\"mcp\"") && !plan.contains("sesame"), "{plan}");
        assert_eq!(repo.read(file), text);
        setup(&repo, &[client, "--note"]).ok();
        assert!(
            text.lines().all(|line| repo.read(file).contains(line))
                && repo.read(file).contains("\"kg\"")
        );
        assert!(repo.read("AGENTS.md").starts_with("# Rules\n\n<!-- kg:start -->"));
        assert_eq!(repo.json(&["audit"])["total"], 0);
        setup(&repo, &[client, "--note", "--remove"]).ok();
        assert_eq!([repo.read(file), repo.read("AGENTS.md")], [text, "# Rules\n"]);
    }
}

#[test]
fn the_users_own_flags_stay_and_the_entry_starts_a_server() {
    let repo = Repo::new("=== a.py\ndef f(): ...");
    let own =
        json!({"command": "/old/kg", "args": ["mcp", "--tools=all"], "env": {"KG_LOG": "off"}});
    repo.write(".mcp.json", json!({"mcpServers": {"kg": own}}).to_string());
    repo.ok(&["setup", "claude-code"]);
    let entry =
        serde_json::from_str::<Value>(&repo.read(".mcp.json")).unwrap()["mcpServers"]["kg"].take();
    assert_eq!((&entry["args"], &entry["env"]), (&own["args"], &own["env"]));
    let mut client =
        Client::start_through(&repo, Command::new(entry["command"].as_str().unwrap()), &[]);
    assert_eq!(client.json("search", json!({"query": "f"}))["total"], 1);
}

#[test]
fn an_entry_that_the_user_has_adapted_needs_no_change() {
    let cursor = |args: &str| {
        format!(
            r#"{{"mcpServers": {{"kg": {{"type": "stdio", "command": "kg", "args": {args}}}}}}}"#
        )
    };
    let entries = [
        ("cursor", ".cursor/mcp.json", cursor(r#"["--root", "backend", "mcp"]"#)),
        ("cursor", ".cursor/mcp.json", cursor(r#"["mcp", "--root=${workspaceFolder}/a"]"#)),
        ("cursor", ".cursor/mcp.json", cursor(r#"["mcp", "--multi", "/src"]"#)),
        (
            "codex",
            ".codex/config.toml",
            "[mcp_servers.kg]\ncommand = 'kg'\nargs = ['--log-file=a', 'mcp']\n".into(),
        ),
        (
            "opencode",
            "opencode.json",
            r#"{"mcp": {"kg": {"type": "local", "command": ["kg", "--root", "a", "mcp"]}}}"#.into(),
        ),
    ];
    for (client, file, text) in entries {
        let repo = Repo::new("");
        assert!(
            setup(repo.write(file, &text), &[client]).ok().contains("needs no change"),
            "{text}"
        );
        assert_eq!(repo.read(file), text);
    }
}

#[test]
fn only_what_an_entry_lacks_is_added() {
    let repo = Repo::new("");
    let entry = |more: &str| {
        format!(
            "{{\"servers\": {{\"kg\": {{\r\n\"type\": \"stdio\", \"command\": \"kg\",\n\
             \"args\": [\"mcp\", /* slow */ \"--wait\", 30{more}],\r\n\"env\": {{\"A\": \"b\"}}}}}}}}\n"
        )
    };
    setup(repo.write(".vscode/mcp.json", entry("")), &["vscode"]).ok();
    assert_eq!(repo.read(".vscode/mcp.json"), entry(r#", "--root", "${workspaceFolder}""#));

    let toml = "[mcp_servers.kg]\ncommand = \"/gone/kg\" # mine\nargs = [\n  'mcp', # why\n]\n";
    setup(repo.write(".codex/config.toml", toml), &["codex"]).ok();
    assert_eq!(repo.read(".codex/config.toml"), toml.replace("/gone/", ""));
}

#[test]
fn a_wrapper_or_a_different_server_is_neither_replaced_nor_removed() {
    let repo = Repo::new("=== bin/kg\n#!/bin/sh");
    for (entry, is_wrapper) in [
        (json!({"command": "direnv", "args": ["exec", ".", "kg", "mcp"]}), true),
        (json!({"command": "sh", "args": ["-c", "cd a && exec kg mcp"]}), true),
        (json!({"command": "uvx", "args": ["kg-code-graph@0.1.0", "mcp"]}), true),
        (json!({"command": repo.path("bin/kg"), "args": ["mcp"]}), true),
        (json!({"command": "npx", "args": ["knowledge-graph", "mcp"]}), false),
        (json!({"command": "kg", "args": ["serve"]}), false),
        (json!({"type": "http", "url": "https://example.invalid"}), false),
        (json!({"httpUrl": "https://example.invalid"}), false),
    ] {
        let text = json!({"mcpServers": {"kg": entry}}).to_string();
        let added = setup(repo.write(".mcp.json", &text), &["claude-code"]);
        match is_wrapper {
            true => assert!(added.ok().contains("your own command")),
            false => assert!(added.failed().contains("its `kg` is a")),
        }
        assert!(
            setup(&repo, &["claude-code", "--remove"]).failed().contains("nothing was changed")
        );
        assert_eq!(repo.read(".mcp.json"), text);
    }
    let toml = "[mcp_servers.kg]\ncommand = 'python'\nargs = ['graph.py']\n";
    assert!(
        setup(repo.write(".codex/config.toml", toml), &["codex"]).failed().contains("different")
    );
    assert_eq!(repo.read(".codex/config.toml"), toml);
}

#[cfg(target_os = "linux")]
#[test]
fn a_desktop_client_follows_the_last_checkout_unless_the_user_chose_the_folder() {
    let repo = Repo::new("");
    let file = repo.user_home().join(".config/Claude/claude_desktop_config.json");
    let (here, below) = (json!(repo.root()), json!(repo.path("backend")));
    for (command, root, wanted) in [
        (KG, json!("/elsewhere"), here),
        (KG, below.clone(), below),
        ("kg", json!("/elsewhere"), json!("/elsewhere")),
    ] {
        let entry = json!({"command": command, "args": ["mcp", "--root", root, "--no-watch"]});
        setup(
            repo.write(&file, json!({"mcpServers": {"kg": entry}}).to_string()),
            &["claude-desktop"],
        )
        .ok();
        let written: Value = serde_json::from_str(&repo.read(&file)).unwrap();
        assert_eq!(
            written["mcpServers"]["kg"]["args"],
            json!(["mcp", "--root", wanted, "--no-watch"])
        );
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked() {
    let repo = Repo::new("=== CLAUDE.md\n# Rules");
    std::os::unix::fs::symlink("shared/mcp.json", repo.path(".mcp.json")).unwrap();
    std::fs::hard_link(repo.path("CLAUDE.md"), repo.path("AGENTS.md")).unwrap();
    setup(&repo, &["claude-code", "--note"]).ok();
    assert!(repo.path(".mcp.json").is_symlink() && repo.read("shared/mcp.json").contains("\"kg\""));
    assert!(repo.read("CLAUDE.md").contains("kg:start"));
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let repo = Repo::new("");
    for broken in ["{\"mcpServers\": ", "[]", "{\"mcpServers\": 3}"] {
        repo.write(".mcp.json", broken);
        assert!(setup(&repo, &["claude-code", "--note"]).failed().contains("nothing was changed"));
        assert!(repo.read(".mcp.json") == broken && !repo.path("AGENTS.md").exists());
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(repo.user_home(), repo.path(".cursor")).unwrap();
        assert!(setup(&repo, &["cursor"]).failed().contains("leads out of the checkout"));
    }
}

#[test]
fn no_value_that_was_in_the_file_is_shown() {
    let other = r#""o": {"command": "x", "env": {"PASSWORD": "planted \" word"}}"#;
    for file in
        [format!("{{\"mcpServers\": {{{other}}}}}"), format!("{{\"mcpServers\": {{\n{other}\n}}}}")]
    {
        let repo = Repo::new(&format!("=== .mcp.json\n{file}"));
        for flags in [&["--dry-run"][..], &["--format=json"], &["--remove", "--dry-run"]] {
            let shown = repo.ok(&[&["setup", "claude-code"], flags].concat());
            assert!(
                shown.contains("kg") && !shown.contains("planted") && !shown.contains(" word"),
                "{shown}"
            );
        }
    }
}
