//! Names a column as it was typed. The engine would call `count(*)` `COUNT_STAR()`.

use super::{Token, code};

/// The names of the columns that the engine called `given`. No two are the same.
pub(crate) fn column_names(text: &str, given: Vec<String>) -> Vec<String> {
    let typed = typed_names(text).filter(|typed| {
        let repeats = (1..typed.len()).any(|at| typed[..at].contains(&typed[at]));
        typed.len() == given.len() && !repeats
    });
    typed.unwrap_or(given)
}

/// `None` where the items of the first RETURN are not the columns, as with `*` or EXPLAIN.
fn typed_names(text: &str) -> Option<Vec<String>> {
    let tokens = code(text);
    if tokens.first()?.is_any(&["EXPLAIN", "PROFILE"]) {
        return None;
    }
    let mut start = tokens.iter().position(|token| token.is_keyword(&["RETURN"]))? + 1;
    start += usize::from(tokens.get(start)?.is("DISTINCT"));
    let mut items = tokens[start..].split(|t| t.is_keyword(&["ORDER", "SKIP", "LIMIT", "UNION"]));
    let mut depth = 0;
    let ends_item = |token: &Token| {
        depth +=
            i32::from(token.is_any(&["(", "[", "{"])) - i32::from(token.is_any(&[")", "]", "}"]));
        depth == 0 && token.is(",")
    };
    items.next()?.split(ends_item).map(|item| name_of(item, text)).collect()
}

fn name_of(item: &[Token], text: &str) -> Option<String> {
    match item {
        [.., last] if last.is("*") => None,
        [.., keyword, alias] if keyword.is_keyword(&["AS"]) => Some(alias.unquoted().to_owned()),
        [variable] => Some(variable.unquoted().to_owned()),
        _ => {
            let typed = &text[item.first()?.start..item.last()?.end()];
            Some(typed.lines().map(str::trim).collect::<Vec<_>>().join(" "))
        }
    }
}
