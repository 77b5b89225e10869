//! The paths of Rails' routes, which may have optional parts: `/top(/:length(/page/:page))`.

use crate::notation::{from_colons, split_at_closing};

/// A path with more variants keeps the first of them.
const MAX_VARIANTS: usize = 16;

/// The patterns that a path stands for, the shortest first.
pub(super) fn patterns(path: &str) -> Vec<String> {
    let path = path.replace("(.:format)", "").replace("/(", "(/").replace("(//", "(/");
    let (mut done, mut pending) = (Vec::new(), vec![path]);
    while let Some(path) = pending.pop().filter(|_| done.len() < MAX_VARIANTS) {
        let Some((before, rest)) = path.split_once('(') else {
            done.push(format!("/{}", from_colons(&path).trim_matches('/')).replace("//", "/"));
            continue;
        };
        let (inside, after) = split_at_closing(rest, '(', ')');
        let is_name = |it: &str| it.chars().all(|c| c.is_alphanumeric() || c == '_');
        if inside.strip_prefix("/:").is_some_and(is_name) && !after.starts_with('.') {
            pending.push(format!("{before}{inside}?{after}"));
        } else {
            pending.extend([format!("{before}{inside}{after}"), format!("{before}{after}")]);
        }
    }
    done
}

/// Joins two parts of a path, a name or a module. Either may be empty.
pub(super) fn joined(first: &str, separator: char, second: &str) -> String {
    match (first.trim_end_matches(separator), second.trim_start_matches(separator)) {
        (only, "") | ("", only) => only.to_owned(),
        (first, second) => format!("{first}{separator}{second}"),
    }
}
