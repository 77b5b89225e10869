//! The code in Vue's templates and styles.

use std::ops::Range;

use crate::script::component::Framework;
use crate::script::component::scanner::Tag;
use crate::script::walk::{Piece, Pieces};

pub(super) const FRAMEWORK: Framework = Framework {
    has_single_braces: false,
    has_front_matter: false,
    interpolation: |_, code, pieces| pieces.push((Piece::Expression, code)),
    element,
    style,
    is_markup,
    exposes_script: Some("setup"),
    generics_attribute: "generic",
    stores: None,
};

/// Only an HTML `<template>` is markup. `<template lang="pug">` and `<i18n>` hold other languages.
fn is_markup(source: &str, tag: &Tag<'_>) -> bool {
    tag.name == "template" && tag.value(source, "lang").is_none_or(|lang| lang == "html")
}

fn element(source: &str, tag: &Tag<'_>, pieces: &mut Pieces) {
    if tag.name.contains(|c: char| c.is_uppercase() || matches!(c, '-' | '.')) {
        pieces.push((Piece::Component, tag.start..tag.start + tag.name.len()));
    }
    for attribute in &tag.attributes {
        let (name, start) = (attribute.name, attribute.start);
        let directive = name.split([':', '.']).next().unwrap_or(name);
        if name.starts_with("v-") {
            pieces.push((Piece::Variable, start..start + directive.len()));
        }
        if let (Some(open), Some(close)) = (name.find('['), name.rfind(']')) {
            pieces.push((Piece::Expression, start + open + 1..start + close));
        }
        let Some(value) = attribute.value.clone() else {
            // `:name` is short for `:name="name"`.
            if let Some(bound) = name.strip_prefix(':').or(name.strip_prefix("v-bind:")) {
                let start = start + name.len() - bound.len();
                pieces
                    .push((Piece::Variable, start..start + bound.find('.').unwrap_or(bound.len())));
            }
            continue;
        };
        match directive {
            "v-for" => repetition(source, value, pieces),
            "href" | "to" => pieces.push((Piece::Link, value)),
            _ if matches!(name, ":href" | ":to") => pieces.push((Piece::BoundLink, value)),
            "ref" => pieces.push((Piece::Variable, value)),
            "v-slot" | "slot-scope" => pieces.push((Piece::Parameters, value)),
            _ if name.starts_with('#') => pieces.push((Piece::Parameters, value)),
            _ if name.starts_with([':', '@', '.']) || name.starts_with("v-") => {
                pieces.push((Piece::Expression, value));
            }
            _ => {}
        }
    }
}

/// `color: v-bind(theme)`
fn style(source: &str, content: Range<usize>, pieces: &mut Pieces) {
    const OPENER: &str = "v-bind(";
    let mut start = content.start;
    for (index, part) in source.get(content).unwrap_or_default().split(OPENER).enumerate() {
        if let Some(end) = part.find(')').filter(|_| index > 0) {
            pieces.push((Piece::Words, start..start + end));
        }
        start += part.len() + OPENER.len();
    }
}

/// `(item, index) in items`
fn repetition(source: &str, value: Range<usize>, pieces: &mut Pieces) {
    let text = source.get(value.clone()).unwrap_or_default();
    let keywords = [" in ", " of ", " in\n", " of\n"];
    let Some(keyword) = keywords.iter().filter_map(|keyword| text.find(keyword)).min() else {
        return pieces.push((Piece::Words, value));
    };
    let names = text[..keyword].trim_end().trim_end_matches(')');
    let skipped = names.len() - names.trim_start().trim_start_matches('(').len();
    pieces.push((Piece::Parameters, value.start + skipped..value.start + names.len()));
    pieces.push((Piece::Expression, value.start + keyword + " in ".len()..value.end));
}
