//! Turns the regular expression of a `re_path` into paths.

use kg_model::routes::UNKNOWN;

use crate::notation::{kind_of_regex, parameter};

/// Each optional or alternative group multiplies the paths, up to this many.
const MAX_PATHS: usize = 8;
const MAX_NESTING: usize = 8;

/// `^items/(?:page-(?P<n>\d+)/)?$` gives `items/` and `items/page-{n:int}/`.
pub(super) fn paths(regex: &str) -> Vec<String> {
    // The text of a string that is not raw still has its doubled backslashes.
    within(&regex.replace("\\\\", "\\"), MAX_NESTING)
}

fn within(regex: &str, nesting: usize) -> Vec<String> {
    let (mut done, mut paths, mut rest) = (Vec::new(), vec![String::new()], regex);
    while !rest.is_empty() {
        let (atom, after) = rest.split_at(atom_length(rest));
        let repeat;
        (repeat, rest) = after.split_at(repeat_length(after));
        let mut choices = match atom {
            "|" => {
                done.append(&mut paths);
                paths.push(String::new());
                continue;
            }
            "^" | "$" | "\\Z" | "\\A" => continue,
            UNKNOWN | "/" => vec![atom.to_owned()],
            _ if atom.starts_with('(') => group(atom, nesting),
            "." if repeat.is_empty() => vec![atom.to_owned()],
            "." | "\\d" | "\\w" | "\\S" => {
                vec![parameter("", kind_of_regex(&format!("{atom}{repeat}")))]
            }
            _ if atom.starts_with('[') => {
                vec![parameter("", kind_of_regex(&format!("{atom}{repeat}")))]
            }
            _ => vec![atom.trim_start_matches('\\').to_owned()],
        };
        if repeat == "?" && atom != "/" {
            choices.insert(0, String::new());
        }
        let joined =
            paths.iter().flat_map(|path| choices.iter().map(move |it| format!("{path}{it}")));
        paths = joined.take(MAX_PATHS).collect();
    }
    done.append(&mut paths);
    done.truncate(MAX_PATHS);
    done
}

fn group(group: &str, nesting: usize) -> Vec<String> {
    let inside = group[1..].strip_suffix(')').unwrap_or(&group[1..]);
    if let Some((name, regex)) = inside.strip_prefix("?P<").and_then(|it| it.split_once('>')) {
        return vec![parameter(name, kind_of_regex(regex))];
    }
    match (inside.strip_prefix("?:"), nesting.checked_sub(1)) {
        (_, None) => vec![UNKNOWN.to_owned()],
        (Some(inside), Some(nesting)) => within(inside, nesting),
        // A flag or a look-ahead takes no text.
        _ if inside.starts_with('?') => vec![String::new()],
        (None, Some(nesting)) if inside.contains("(?P<") => within(inside, nesting),
        _ => vec![parameter("", kind_of_regex(inside))],
    }
}

/// The length of the character, the escape, the set or the group that `regex` starts with.
fn atom_length(regex: &str) -> usize {
    if regex.starts_with(UNKNOWN) {
        return UNKNOWN.len();
    }
    let (mut depth, mut is_in_set, mut is_escaped) = (0, false, false);
    for (at, character) in regex.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' => is_in_set = true,
            ']' => is_in_set = false,
            '(' if !is_in_set => depth += 1,
            ')' if !is_in_set => depth -= 1,
            _ => {}
        }
        if depth <= 0 && !is_in_set && !is_escaped {
            return at + character.len_utf8();
        }
    }
    regex.len()
}

fn repeat_length(regex: &str) -> usize {
    match regex.strip_prefix('{') {
        Some(count) if !regex.starts_with(UNKNOWN) => count.find('}').map_or(0, |end| end + 2),
        _ => regex.len() - regex.trim_start_matches(['?', '*', '+']).len(),
    }
}
