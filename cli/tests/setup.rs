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
          [mcp_servers.kg]command="kg"args=["mcp"]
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
