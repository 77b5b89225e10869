//! The code in Astro's markup.

use std::ops::Range;

use crate::script::component::Framework;
use crate::script::component::scanner::Tag;
use crate::script::walk::{Piece, Pieces};

pub(super) const FRAMEWORK: Framework = Framework {
    has_single_braces: true,
    has_front_matter: true,
    interpolation: braces,
    element,
    style: |_, _, _| {},
    is_markup: |_, _| true,
    exposes_script: None,
    generics_attribute: "",
    stores: None,
};

fn element(source: &str, tag: &Tag<'_>, pieces: &mut Pieces) {
    if tag.name.starts_with(char::is_uppercase) || tag.name.contains('.') {
        pieces.push((Piece::Component, tag.start..tag.start + tag.name.len()));
    }
    tag.code.iter().for_each(|code| braces(source, code.clone(), pieces));
    pieces.extend(tag.place_of("href").map(|value| (Piece::Link, value)));
}

fn braces(source: &str, code: Range<usize>, pieces: &mut Pieces) {
    let text = source.get(code.clone()).unwrap_or_default().trim_start().trim_start_matches("...");
    pieces.push((Piece::Expression, code.end - text.len()..code.end));
}
