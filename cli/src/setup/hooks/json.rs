//! Adds kg's hooks to a client's JSON, or takes them out, and leaves the rest of its text alone.

use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp};
use serde_json::{Value, json};

use super::command;
use crate::setup::json::{input, parse};

const SECTION: &str = "hooks";

pub(super) fn with_hooks(
    text: &str,
    entries: &[(&str, Value)],
    wanted: &str,
    has_version: bool,
) -> Result<String, String> {
    let root = parse(text)?;
    let top = root.object_value_or_create().ok_or("it is not an object")?;
    if has_version && top.get("version").is_none() {
        top.append("version", input(&json!(1)));
    }
    let events = top.object_value_or_create(SECTION).ok_or("`hooks` is not an object")?;
    for (event, entry) in entries {
        let list = events.array_value_or_create(event).ok_or(format!("`{event}` is not a list"))?;
        let commands = hooks_in(&list).into_iter().filter_map(|it| command_of(&it));
        let present = Vec::from_iter(commands.filter(|(_, text)| command::is_in(text)));
        if present.is_empty() {
            list.append(input(entry));
        }
        for (property, text) in present {
            if text != wanted && command::is_own(&text) && !command::is_customised(&text) {
                property.set_value(input(&wanted.into()));
            }
        }
    }
    Ok(root.to_string())
}

/// Also takes out the lists and keys that this leaves empty. With `may_vanish`, a file that has
/// nothing else becomes empty.
pub(super) fn without_hooks(text: &str, may_vanish: bool) -> Result<String, String> {
    let root = parse(text)?;
    let Some(top) = root.object_value() else { return Ok(text.to_owned()) };
    let Some(events) = top.object_value(SECTION) else { return Ok(text.to_owned()) };
    let mut has_removed = false;
    for event in events.properties() {
        let Some(list) = event.value().and_then(|it| it.as_array()) else { continue };
        if remove_from(&list) {
            has_removed = true;
            if is_blank(&list, "[]") {
                event.remove();
            }
        }
    }
    if has_removed && is_blank(&events, "{}") {
        top.get(SECTION).into_iter().for_each(CstObjectProp::remove);
    }
    let is_all_ours = has_removed && (is_blank(&root, "{}") || is_blank(&root, r#"{"version":1}"#));
    Ok(if is_all_ours && may_vanish { String::new() } else { root.to_string() })
}

/// Returns whether the list, or a group in it, had a hook of kg's.
fn remove_from(list: &CstArray) -> bool {
    let mut has_removed = false;
    for item in list.elements() {
        let Some(object) = item.as_object() else { continue };
        let is_own = command_of(&object).is_some_and(|(_, text)| command::is_own(&text));
        let emptied = object.array_value(SECTION).filter(remove_from);
        has_removed |= is_own || emptied.is_some();
        if is_own || emptied.is_some_and(|group| is_blank(&group, "[]")) {
            item.remove();
        }
    }
    has_removed
}

/// Some clients list hooks, and others list groups of them.
fn hooks_in(list: &CstArray) -> Vec<CstObject> {
    let items = list.elements().into_iter().filter_map(|it: CstNode| it.as_object());
    items
        .flat_map(|it| it.array_value(SECTION).map_or(vec![it], |group| hooks_in(&group)))
        .collect()
}

fn command_of(hook: &CstObject) -> Option<(CstObjectProp, String)> {
    let property = hook.get("command")?;
    let text = property.to_serde_value()?.as_str()?.to_owned();
    Some((property, text))
}

/// It compares text, so that what holds only a comment is not blank.
fn is_blank(node: &impl ToString, blank: &str) -> bool {
    node.to_string().split_whitespace().collect::<String>() == blank
}
