//! A whole turn for each client: the command that `kg setup` wrote, run by a shell, with the payloads
//! that the client documents.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{SHOP, indexed, replace};
use crate::repo::{KG, Repo, Run};

struct Client {
    repo: Repo,
    /// The fields of every payload.
    usual: Value,
    /// Where its hooks are, from the root.
    file: &'static str,
}

impl Client {
    fn set_up(name: &str, file: &'static str, usual: impl Fn(&Path) -> Value) -> Self {
        let repo = indexed(SHOP);
        repo.ok(&["setup", name, "--hooks"]);
        Self { usual: usual(&repo.root()), repo, file }
    }

    fn command(&self, event: &str) -> String {
        if !self.file.ends_with(".json") {
            return format!("'{}'", self.repo.path(self.file).join(event).display());
        }
        let file: Value = serde_json::from_str(&self.repo.read(self.file)).unwrap();
        let entry = &file["hooks"][event][0];
        let command = entry["command"].as_str().or(entry["hooks"][0]["command"].as_str());
        command.unwrap().replace(" hook ", " hook --max-seconds=600 ")
    }

    fn payload(&self, event: &str, own: Value) -> Value {
        let key = if self.usual.get("taskId").is_some() { "hookName" } else { "hook_event_name" };
        let mut payload = self.usual.clone();
        payload[key] = event.into();
        payload.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        payload
    }

    /// The reply, with `EDIT` or `TESTS` in place of the message. It is null for no output.
    fn send(&self, event: &str, own: Value) -> Value {
        self.run(&self.command(event), &self.payload(event, own).to_string())
    }

    /// It runs outside the checkout, so that only the payload can say where that is.
    fn run(&self, command: &str, input: &str) -> Value {
        let mut shell = self.repo.program("sh");
        shell.args(["-c", command]).current_dir(self.repo.user_home()).stdin(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let run = Run::from(child.wait_with_output().unwrap());
        assert_eq!(run.stderr, "");
        let output = run.ok();
        if output.is_empty() { Value::Null } else { short(serde_json::from_str(&output).unwrap()) }
    }

    fn break_a_call(&self) {
        replace(&self.repo, "tax.py", "(country)", "(country, year)");
    }
}

fn short(value: Value) -> Value {
    match value {
        Value::Object(keys) => keys.into_iter().map(|(key, it)| (key, short(it))).collect(),
        Value::String(text) if text.contains("arguments at cart.py:4") => "EDIT".into(),
        Value::String(text) if text.contains("pytest tests/test_cart.py") => "TESTS".into(),
        other => other,
    }
}

fn context(event: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": "EDIT"}})
}

#[test]
fn claude_code() {
    let client = Client::set_up("claude-code", ".claude/settings.json", |root| {
        json!({"session_id": "abc123", "transcript_path": "/t.jsonl", "cwd": root.join("tests"),
            "permission_mode": "default"})
    });
    assert_eq!(client.send("UserPromptSubmit", json!({"prompt": "Add a year"})), Value::Null);
    client.break_a_call();
    let file = client.repo.path("tax.py");
    let edit = json!({"tool_name": "Edit", "tool_use_id": "toolu_01",
        "tool_input": {"file_path": file, "old_string": "a", "new_string": "b"},
        "tool_response": {"filePath": file}});
    assert_eq!(client.send("PostToolUse", edit.clone()), context("PostToolUse"));
    assert_eq!(client.send("PostToolUse", edit), Value::Null);
    let stop = |is_active: bool| client.send("Stop", json!({"stop_hook_active": is_active}));
    assert_eq!(stop(false), json!({"decision": "block", "reason": "TESTS"}));
    assert_eq!(stop(true), Value::Null);
}

#[test]
fn codex() {
    let client = Client::set_up("codex", ".codex/hooks.json", |root| {
        json!({"session_id": "019a", "turn_id": "1", "transcript_path": null, "cwd": root,
            "model": "a-model", "permission_mode": "default"})
    });
    assert_eq!(client.send("UserPromptSubmit", json!({"prompt": "Add a year"})), Value::Null);
    client.break_a_call();
    let edit = json!({"tool_name": "apply_patch", "tool_use_id": "call_1", "tool_response": "Success",
        "tool_input": {"command": "*** Begin Patch\n*** Update File: tax.py\n*** End Patch"}});
    assert_eq!(client.send("PostToolUse", edit), context("PostToolUse"));
    let stop = json!({"stop_hook_active": false, "last_assistant_message": "Done."});
    assert_eq!(client.send("Stop", stop), json!({"decision": "block", "reason": "TESTS"}));
}

#[test]
fn gemini() {
    let client = Client::set_up("gemini", ".gemini/settings.json", |root| {
        json!({"session_id": "5e1f", "transcript_path": "/t.json", "cwd": root,
            "timestamp": "2026-01-01T00:00:00.000Z"})
    });
    let prompt = || client.send("BeforeAgent", json!({"prompt": "Add a year"}));
    assert_eq!(prompt(), Value::Null);
    client.break_a_call();
    let edit = json!({"tool_name": "replace", "tool_input": {"file_path": "tax.py"},
        "tool_response": {"llmContent": "Successfully modified file"}});
    assert_eq!(client.send("AfterTool", edit), context("AfterTool"));
    let end = |is_active: bool| {
        client
            .send("AfterAgent", json!({"prompt_response": "Done.", "stop_hook_active": is_active}))
    };
    assert_eq!(end(false), json!({"decision": "deny", "reason": "TESTS"}));
    assert_eq!([prompt(), end(true)], [Value::Null, Value::Null]);
}

#[test]
fn cursor() {
    let client = Client::set_up("cursor", ".cursor/hooks.json", |root| {
        json!({"conversation_id": "c1", "generation_id": "g1", "session_id": "c1", "cwd": "",
            "cursor_version": "2.4.0", "workspace_roots": [root], "user_email": null})
    });
    assert_eq!(client.send("beforeSubmitPrompt", json!({"prompt": "Add a year"})), json!({}));
    client.break_a_call();
    let edit = json!({"tool_name": "Write", "tool_output": "{}",
        "tool_input": {"file_path": client.repo.path("tax.py")}});
    let (command, payload) = (client.command("postToolUse"), client.payload("postToolUse", edit));
    let with_document = format!("{command} <<'EOF'\n{payload}\nEOF");
    assert_eq!(client.run(&with_document, ""), json!({"additional_context": "EDIT"}));
    let stop =
        |status, count: u8| client.send("stop", json!({"status": status, "loop_count": count}));
    assert_eq!(stop("aborted", 0), json!({}));
    assert_eq!(stop("completed", 0), json!({"followup_message": "TESTS"}));
    replace(&client.repo, "tax.py", "2", "3");
    assert_eq!(stop("completed", 1), json!({}));
}

#[test]
fn vscode() {
    let client = Client::set_up(
        "vscode",
        ".github/hooks/kg.json",
        |root| json!({"timestamp": "2026-01-01T00:00:00.000Z", "cwd": root}),
    );
    assert_eq!(client.send("UserPromptSubmit", json!({"prompt": "Add a year"})), Value::Null);
    client.break_a_call();
    let after = |tool| client.send("PostToolUse", json!({"tool_name": tool, "tool_input": {}}));
    assert_eq!(after("read_file"), Value::Null);
    let mut both = context("PostToolUse");
    both["additionalContext"] = "EDIT".into();
    assert_eq!(after("replace_string_in_file"), both);
    assert_eq!(
        client.send("Stop", json!({"stop_hook_active": false})),
        json!({"decision": "block", "reason": "TESTS",
            "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": "TESTS"}})
    );
}

#[test]
fn cline() {
    let client = Client::set_up("cline", ".clinerules/hooks", |root| {
        json!({"clineVersion": "3.40.0", "timestamp": "1767225600000", "taskId": "t1",
            "workspaceRoots": [root], "userId": "u1"})
    });
    for script in ["UserPromptSubmit", "PostToolUse"].map(|it| format!("{}/{it}", client.file)) {
        replace(&client.repo, &script, " hook ", " hook --max-seconds=600 ");
    }
    let (prompt, silent) =
        (json!({"userPromptSubmit": {"prompt": "Go"}}), json!({"cancel": false}));
    assert_eq!(client.send("UserPromptSubmit", prompt), silent);
    client.break_a_call();
    let after = |tool| {
        let used = json!({"toolName": tool, "parameters": {"path": "tax.py"}, "success": true});
        client.send("PostToolUse", json!({"postToolUse": used}))
    };
    assert_eq!(after("read_file"), silent);
    assert_eq!(after("replace_in_file"), json!({"cancel": false, "contextModification": "EDIT"}));
}

#[test]
fn a_kg_that_is_gone_or_too_old_fails_nothing() {
    let client = Client::set_up("gemini", ".gemini/settings.json", |_| json!({}));
    let command = client.command("AfterTool");
    assert!(command.contains(KG));
    assert_eq!(client.run(&command.replace(KG, "/gone/kg"), ""), Value::Null);
    assert_eq!(client.run(&command.replace(" hook ", " unknown "), ""), Value::Null);
}
