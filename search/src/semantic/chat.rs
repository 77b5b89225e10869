//! The answer in a reply of OpenAI's chat API.

use serde_json::Value;

/// Some models put their reasoning before the answer, between such marks.
const REASONING_MARKS: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
];

/// The text of one of a reply's `choices`, without the reasoning, or why it is no answer.
pub(super) fn answer(choice: &Value) -> Result<String, &'static str> {
    // A reply that was cut off is rejected whole. Reasoning need not have an opening mark, so what
    // remains might all be reasoning.
    match choice["finish_reason"].as_str() {
        Some("length" | "error") => return Err("the reply was cut off"),
        Some("content_filter") => return Err("the reply was filtered"),
        _ => {}
    }
    let content = &choice["message"]["content"];
    let parts = content.as_array().into_iter().flatten().filter(|part| part["type"] == "text");
    let texts = parts.map(|part| &part["text"]).chain([content]);
    let whole: String = texts.filter_map(Value::as_str).collect();
    let said = REASONING_MARKS
        .iter()
        .fold(whole.as_str(), |rest, (_, end)| rest.rsplit(end).next().unwrap_or(rest));
    match is_reasoning(said) {
        true => Err("the reply ends within its reasoning"),
        false => Ok(said.to_owned()),
    }
}

pub(super) fn is_reasoning(text: &str) -> bool {
    REASONING_MARKS.iter().any(|(start, _)| text.trim_start().starts_with(start))
}
