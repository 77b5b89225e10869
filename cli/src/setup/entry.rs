//! Decides what becomes of the entry named `kg` that a client's file already has.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::clients::{Place, is_this_program, kg_on_path};

/// The keys by which clients name a server that they do not start from `command`.
const REMOTE_KEYS: [&str; 4] = ["url", "httpUrl", "serverUrl", "transport"];
/// The names under which a wrapper may start kg.
const NAMES: [&str; 2] = ["kg", "kg-code-graph"];
const ROOT: &str = "--root";

pub(super) enum Change {
    Keep,
    /// Sets the keys of this object. A list only gains items or has some replaced.
    Set(Value),
    Remove,
}

/// The change to make, and what the user should know of it. `present` is null if there is no entry.
pub(super) fn plan(
    present: &Value,
    place: &Place,
    root: &Path,
    remove: bool,
) -> Result<(Change, Vec<String>), String> {
    if REMOTE_KEYS.iter().any(|key| present.get(key).is_some()) {
        return Err("its `kg` is a server with a URL or a transport of its own".into());
    }
    let line = command_line(present);
    if let Some(first) = line.first() {
        let (program, arguments) = (first.as_str().unwrap_or_default(), &line[1..]);
        let is_kg = (is_named_kg(program) || is_this_program(&root.join(program)))
            && !is_script(&root.join(program))
            && (arguments.is_empty() || arguments.contains(&"mcp".into()));
        let name = program.split_whitespace().next().unwrap_or_default();
        match (is_kg, wraps_kg(&line), remove) {
            (true, ..) => {}
            (false, true, false) => {
                let remark = format!("your own command `{name}` starts kg there, and stays");
                return Ok((Change::Keep, vec![remark]));
            }
            (false, true, true) => return Err(format!("its `kg` is your own command `{name}`")),
            (false, false, _) => return Err(format!("its `kg` is a different server, `{name}`")),
        }
    }
    if remove {
        return Ok((Change::Remove, Vec::new()));
    }
    let (mut wanted, mut remarks) = (place.entry(root), Vec::new());
    if let (false, Some(keys)) = (line.is_empty(), wanted.as_object_mut()) {
        let ours = command_line(&Value::Object(keys.clone()));
        let mut line = updated(line, &ours, present.get("cwd").is_some(), root, &mut remarks);
        keys.retain(|key, _| present.get(key).is_none() && key == "type");
        if present["command"].is_array() {
            // Any `args` are part of the line, and stay where they are.
            line.truncate(line.len() - present["args"].as_array().map_or(0, Vec::len));
            keys.insert("command".into(), line.into());
        } else {
            keys.insert("command".into(), line.remove(0));
            keys.insert("args".into(), line.into());
        }
    }
    Ok((Change::Set(wanted), remarks))
}

/// The user's `line`, with only what it lacks, or what no longer works, taken from `ours`.
fn updated(
    mut line: Vec<Value>,
    ours: &[Value],
    has_folder: bool,
    root: &Path,
    remarks: &mut Vec<String>,
) -> Vec<Value> {
    let words: Vec<_> = line.iter().map(|it| it.as_str().unwrap_or_default().to_owned()).collect();
    let program = Path::new(&words[0]);
    let found = match words[0].contains(['/', '\\']) {
        true => Some(root.join(program)).filter(|it| it.exists() || !program.is_absolute()),
        false => kg_on_path(),
    };
    match found {
        Some(other) if !is_this_program(&other) => {
            remarks
                .push(format!("the entry still starts {}, which is not this kg", other.display()));
        }
        _ if program.is_absolute() || words[0] == "kg" => line[0] = ours[0].clone(),
        _ => {}
    }
    line.extend((words.len() == 1).then(|| "mcp".into()));
    let Some(our_root) = ours.iter().skip_while(|word| **word != ROOT).nth(1) else { return line };
    let names_checkout = |word: &String| matches!(word.split('=').next(), Some(ROOT | "--multi"));
    match &words[1..] {
        // A client with no file in a checkout is pointed at the one in which setup ran last.
        [mcp, flag, folder, ..]
            if [mcp, flag] == ["mcp", ROOT]
                && program.is_absolute()
                && our_root.as_str().is_some_and(|it| Path::new(it) == root)
                && Path::new(folder).is_absolute()
                && !Path::new(folder).starts_with(root) =>
        {
            remarks.push(format!("the entry now names this checkout in place of {folder}"));
            line[3] = our_root.clone();
        }
        own if has_folder || own.iter().any(names_checkout) => {
            let is_ours = line.contains(our_root);
            remarks
                .extend((!is_ours).then(|| "the entry keeps the folder that you gave it".into()));
        }
        _ => line.extend([ROOT.into(), our_root.clone()]),
    }
    line
}

/// OpenCode has one list where the others have `command` and `args`.
fn command_line(entry: &Value) -> Vec<Value> {
    let words = |value: &Value| match value {
        Value::Array(words) => words.clone(),
        Value::Null => Vec::new(),
        word => vec![word.clone()],
    };
    [words(&entry["command"]), words(&entry["args"])].concat()
}

fn is_named_kg(program: &str) -> bool {
    matches!(program.rsplit(['/', '\\']).next(), Some("kg" | "kg.exe"))
}

/// As `direnv exec . kg mcp` and `sh -c "kg mcp"` do.
fn wraps_kg(line: &[Value]) -> bool {
    let words = line.iter().filter_map(Value::as_str).flat_map(str::split_whitespace);
    let is_kg = |word: &&str| {
        let name = PathBuf::from(word.split(['@', '=', ':']).next().unwrap_or_default());
        name.file_stem().is_some_and(|name| NAMES.iter().any(|it| name == *it))
    };
    words.skip_while(|word| !is_kg(word)).any(|word| word == "mcp")
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"#!"
}
