//! Puts a message into the form in which each client passes it on to its model.

use kg_actions::Moment;
use serde_json::{Value, json};

use super::payload::Dialect;

/// `None` where silence is no output at all.
pub(super) fn of(dialect: Dialect, message: Option<(Moment, &str)>) -> Option<Value> {
    let Some((moment, text)) = message else {
        return match dialect {
            Dialect::Cursor => Some(json!({})),
            Dialect::Cline => Some(json!({"cancel": false})),
            Dialect::ClaudeCode | Dialect::Gemini | Dialect::Vscode => None,
        };
    };
    let context = |event| json!({"hookEventName": event, "additionalContext": text});
    Some(match (dialect, moment == Moment::Edit) {
        (Dialect::ClaudeCode, true) => json!({"hookSpecificOutput": context("PostToolUse")}),
        (Dialect::ClaudeCode, false) => json!({"decision": "block", "reason": text}),
        (Dialect::Gemini, true) => json!({"hookSpecificOutput": context("AfterTool")}),
        (Dialect::Gemini, false) => json!({"decision": "deny", "reason": text}),
        (Dialect::Cursor, true) => json!({"additional_context": text}),
        (Dialect::Cursor, false) => json!({"followup_message": text}),
        (Dialect::Cline, _) => json!({"cancel": false, "contextModification": text}),
        // VS Code reads the inner fields, and Copilot's own agent the outer ones.
        (Dialect::Vscode, true) => {
            json!({"hookSpecificOutput": context("PostToolUse"), "additionalContext": text})
        }
        (Dialect::Vscode, false) => json!({
            "decision": "block", "reason": text,
            "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": text},
        }),
    })
}
