//! Turns the ways in which frameworks spell a path into that of [`PathPattern`](kg_model::routes::PathPattern).

use kg_model::routes::{ANY_METHOD, UNKNOWN};

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];

/// The HTTP method that a function such as `get`, `Post` or `all` is named after.
pub(crate) fn method_named(name: &str) -> Option<&'static str> {
    let is_any = name.eq_ignore_ascii_case("any") || name.eq_ignore_ascii_case("all");
    METHODS
        .iter()
        .copied()
        .find(|it| it.eq_ignore_ascii_case(name))
        .or(is_any.then_some(ANY_METHOD))
}

/// For `{id}`, `{id:int}`, `{id:[0-9]{2}}`, `{id?}`, `{id=1}`, `{*rest}`, `{rest...}` and `{rest:path}`.
pub(crate) fn from_braces(path: &str) -> String {
    let (mut pattern, mut rest) = (String::new(), path);
    while let Some((before, after)) = rest.split_once('{') {
        let (inside, after) = split_at_closing(after, '{', '}');
        let (name, constraint) = inside.split_once([':', '=']).unwrap_or((inside, ""));
        let kind = match constraint {
            _ if name.starts_with('*') || name.ends_with("...") => ":*",
            _ if inside.ends_with('?') || inside[name.len()..].starts_with('=') => ":?",
            "int" | "long" => ":int",
            "path" => ":*",
            regex => kind_of_regex(regex),
        };
        pattern += before;
        pattern += &match inside {
            "?" => UNKNOWN.to_owned(),
            _ => parameter(name.trim_matches(['*', '.', '?', ' ']), kind),
        };
        rest = after;
    }
    pattern + rest
}

/// For `:id`, `:id?`, `:id(\d+)`, `:rest*`, `*rest` and a bare `*`.
pub(crate) fn from_colons(path: &str) -> String {
    let (mut pattern, mut rest) = (String::new(), path);
    while let Some(at) = rest.find([':', '*']) {
        let (is_rest, after) =
            (rest[at..].starts_with('*'), rest[at + 1..].trim_start_matches('*'));
        let length =
            after.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(after.len());
        let (name, mut after) = after.split_at(length);
        let mut kind = if is_rest { ":*" } else { "" };
        if let Some(inside) = after.strip_prefix('(').filter(|it| !it.starts_with(['/', '.'])) {
            let regex;
            (regex, after) = split_at_closing(inside, '(', ')');
            kind = kind_of_regex(regex);
        }
        if let Some(later) = after.strip_prefix(['?', '*', '+']) {
            (kind, after) = (if after.starts_with('?') { ":?" } else { ":*" }, later);
        }
        pattern += &rest[..at];
        pattern +=
            &if name.is_empty() && !is_rest { ":".to_owned() } else { parameter(name, kind) };
        rest = after;
    }
    pattern + rest
}

/// For `<id>`, `<int:id>` and `<path:rest>`.
pub(crate) fn from_angles(path: &str) -> String {
    let (mut pattern, mut rest) = (String::new(), path);
    while let Some((before, after)) = rest.split_once('<') {
        let (inside, after) = split_at_closing(after, '<', '>');
        let (converter, name) = inside.rsplit_once(':').unwrap_or(("", inside));
        let kind = match converter.split('(').next() {
            Some("int") => ":int",
            Some("path") => ":*",
            _ => "",
        };
        pattern.extend([before, &parameter(name, kind)]);
        rest = after;
    }
    pattern + rest
}

/// The kind of a parameter that this regular expression constrains.
pub(crate) fn kind_of_regex(regex: &str) -> &'static str {
    match regex.trim_matches(['^', '$']).replace("\\\\", "\\").as_str() {
        "\\d+" | "[0-9]+" => ":int",
        ".*" | ".+" => ":*",
        _ => "",
    }
}

/// A parameter without a name is called `path`.
pub(crate) fn parameter(name: &str, kind: &str) -> String {
    format!("{{{}{kind}}}", if name.is_empty() { "path" } else { name })
}

/// Splits what follows an opening bracket at the bracket that closes it.
pub(crate) fn split_at_closing(text: &str, open: char, close: char) -> (&str, &str) {
    let mut depth = 1;
    let closes = |it: char| {
        depth += i32::from(it == open) - i32::from(it == close);
        depth == 0
    };
    text.split_once(closes).unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notation_gives_the_same_parameters() {
        let plain = "/a/{id:int}/{name}.json/{page:?}/{rest:*}";
        assert_eq!(from_braces("/a/{id:\\d+}/{name:[a-z]{2}}.json/{page?}/{**rest}"), plain);
        assert_eq!(from_colons("/a/:id(\\d+)/:name.json/:page?/*rest"), plain);
        assert_eq!(from_angles("/a/<int:id>/<name>/<path:rest>"), "/a/{id:int}/{name}/{rest:*}");
    }

    #[test]
    fn an_unknown_part_stays_unknown() {
        for convert in [from_braces, from_colons, from_angles] {
            assert_eq!(convert("{?}/a"), "{?}/a");
        }
    }
}
