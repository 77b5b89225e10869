//! The code in Svelte's markup.

use std::ops::Range;

use crate::script::component::Framework;
use crate::script::component::scanner::Tag;
use crate::script::walk::{Piece, Pieces, Stores};

pub(super) const FRAMEWORK: Framework = Framework {
    has_single_braces: true,
    has_front_matter: false,
    interpolation: braces,
    element,
    style: |_, _, _| {},
    is_markup: |_, _| true,
    exposes_script: None,
    generics_attribute: "generics",
    stores: Some(Stores { prefix: '$', reserved: RUNES }),
};

/// `$state(0)` calls a rune of Svelte's, even where the script has a variable called `state`.
const RUNES: &[&str] = &["state", "derived", "effect", "props", "bindable", "inspect", "host"];

fn element(source: &str, tag: &Tag<'_>, pieces: &mut Pieces) {
    if tag.name.starts_with(char::is_uppercase) || tag.name.contains('.') {
        pieces.push((Piece::Component, tag.start..tag.start + tag.name.len()));
    }
    pieces.extend(tag.place_of("href").map(|value| (Piece::Link, value)));
    let mut patterns = Vec::new();
    for attribute in &tag.attributes {
        let Some((directive, rest)) = attribute.name.split_once(':') else { continue };
        let start = attribute.start + directive.len() + 1;
        let name = start..start + rest.find('|').unwrap_or(rest.len());
        match (directive, &attribute.value) {
            ("use" | "transition" | "in" | "out" | "animate", _)
            | ("bind" | "class" | "style", None) => pieces.push((Piece::Expression, name)),
            ("let", None) => pieces.push((Piece::Parameters, name)),
            ("let", Some(value)) => patterns.push(value.start + 1),
            _ => {}
        }
    }
    for code in tag.code.iter().cloned() {
        match patterns.binary_search(&code.start) {
            Ok(_) => pieces.push((Piece::Parameters, code)),
            Err(_) => braces(source, code, pieces),
        }
    }
}

/// What stands in braces: an expression, or a part of a block such as `{#each …}`.
fn braces(source: &str, code: Range<usize>, pieces: &mut Pieces) {
    let text = source.get(code.clone()).unwrap_or_default().trim_start();
    // `from` and `to` are suffixes of the code. The piece starts where `from` does, and ends where `to` starts.
    let mut add = |piece, from: &str, to: &str| {
        pieces.push((piece, code.end - from.len()..code.end - to.len()));
    };
    let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    match keyword {
        "#if" | "#key" | "@html" | "@render" | "@debug" | "@attach" => {
            add(Piece::Expression, rest, "");
        }
        ":else" => add(Piece::Expression, rest.trim_start().trim_start_matches("if"), ""),
        ":then" | ":catch" => add(Piece::Parameters, rest, ""),
        "@const" => add(Piece::Statement, text.trim_start_matches('@'), ""),
        "#each" | "#await" => {
            let words: &[_] = if keyword == "#each" { &[" as "] } else { &[" then ", " catch "] };
            let found = words.iter().find_map(|word| Some((rest.rfind(word)?, word.len())));
            let (at, length) = found.unwrap_or((rest.len(), 0));
            let (tail, names) = (&rest[at..], &rest[at + length..]);
            let key = names.find(" (").map_or("", |open| &names[open..]);
            add(Piece::Expression, rest, tail);
            add(Piece::Parameters, names, key);
            add(Piece::Expression, key, "");
        }
        "#snippet" => {
            let Some((open, close)) = rest.find('(').zip(rest.rfind(')')) else { return };
            add(Piece::Parameters, rest, &rest[open..]);
            add(Piece::Parameters, &rest[open + 1..], &rest[close..]);
        }
        _ if text.starts_with('/') && !text.starts_with("/*") && !text.starts_with("//") => {}
        _ => add(Piece::Expression, text.trim_start_matches("..."), ""),
    }
}
