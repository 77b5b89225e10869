//! Names a column as it was typed. The engine would call `count(*)` `COUNT_STAR()`.

use super::{Token, code};

/// The names of the columns that the engine called `given`. No two are the same.
pub(crate) fn column_names(text: &str, given: Vec<String>) -> Vec<String> {
    let Some(items) = typed_names(text) else { return given };
    // A `*` stands for any number of columns, so only the items on its outer sides have a known place.
    let first: Vec<_> = items.iter().map_while(Option::as_ref).collect();
    let last: Vec<_> = items[first.len()..].iter().rev().map_while(Option::as_ref).collect();
    let has_star = first.len() < items.len();
    let fits = if has_star { given.len() >= items.len() } else { given.len() == items.len() };
    let mut names = given.clone();
    names.iter_mut().zip(first).for_each(|(name, typed)| name.clone_from(typed));
    names.iter_mut().rev().zip(last).for_each(|(name, typed)| name.clone_from(typed));
    let repeats = (1..names.len()).any(|at| names[..at].contains(&names[at]));
    if fits && !repeats { names } else { given }
}

/// One for each item of the first RETURN, unless those are not the columns, as with EXPLAIN.
fn typed_names(text: &str) -> Option<Vec<Option<String>>> {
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
    Some(items.next()?.split(ends_item).map(|item| name_of(item, text)).collect())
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
