//! Splits a page into a template's tags, and into elements and text.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use kg_model::facts::template::Notation;

use crate::conventions::lists;

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta source track wbr";

pub(super) enum Piece<'s> {
    Start(Element<'s>),
    End(&'s str),
    Text(Range<usize>),
}

pub(super) struct Element<'s> {
    pub name: &'s str,
    /// Where its name starts.
    pub at: usize,
    pub attributes: Vec<Attribute<'s>>,
    /// Whether no end tag follows.
    pub is_empty: bool,
}

pub(super) struct Attribute<'s> {
    pub name: &'s str,
    pub at: usize,
    /// Without its quotes.
    pub value: Range<usize>,
}

impl Element<'_> {
    pub fn value(&self, attribute: &str) -> Option<Range<usize>> {
        let found = self.attributes.iter().find(|it| it.name.eq_ignore_ascii_case(attribute));
        found.map(|it| it.value.clone())
    }
}

/// Each `{{ … }}`, `{% … %}` and `{# … #}`, with its marks. One that is not closed is left out.
pub(super) fn template_tags(
    source: &str,
    Range { start: mut at, end }: Range<usize>,
    notation: Notation,
) -> Vec<Range<usize>> {
    let mut marks = match notation {
        Notation::Statements => vec![("{{", "}}"), ("{%", "%}"), ("{#", "#}")],
        Notation::Actions | Notation::Bindings => vec![("{{", "}}")],
        Notation::Attributes => Vec::new(),
    };
    let mut tags = Vec::new();
    while let Some(start) = source[at..end].find('{').map(|it| at + it) {
        at = start + 1;
        let Some(&(open, close)) = marks.iter().find(|it| source[start..end].starts_with(it.0))
        else {
            continue;
        };
        let Some(length) = source[start + 2..end].find(close) else {
            marks.retain(|it| it.0 != open);
            continue;
        };
        // If another tag opens first, this one was never closed, and the text between is skipped.
        let inside = &source[start + 2..start + 2 + length];
        let reopened = inside.rfind(open).filter(|_| !inside.contains(['"', '\'']));
        at = start + length + 4;
        tags.push(reopened.map_or(start, |it| start + 2 + it)..at);
    }
    tags
}

/// The template's `tags` are hidden from the tokenizer, since they may hold quotes and `>`.
pub(super) fn of<'s>(source: &'s str, part: Range<usize>, tags: &[Range<usize>]) -> Vec<Piece<'s>> {
    let base = part.start;
    let mut masked = source.as_bytes()[part].to_vec();
    tags.iter().for_each(|tag| masked[tag.start - base..tag.end - base].fill(b'~'));
    let (mut pieces, mut open) = (Vec::new(), None::<Element<'s>>);
    let spelled = |start, name: &[u8]| source.get(start..start + name.len()).unwrap_or_default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| {
        let (start, end) = (base + span.start, base + span.end);
        match event {
            CallbackEvent::OpenStartTag { name } => {
                let (name, at) = (spelled(start + 1, name), start + 1);
                let is_empty = lists(VOID_ELEMENTS, name);
                open = Some(Element { name, at, attributes: Vec::new(), is_empty });
            }
            CallbackEvent::AttributeName { name } => {
                let value = value_after(&masked, span.start + name.len());
                let value = base + value.start..base + value.end;
                let name = spelled(start, name);
                source.get(value.clone())?;
                open.as_mut()?.attributes.push(Attribute { name, at: start, value });
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let mut element = open.take()?;
                element.is_empty |= self_closing;
                pieces.push(Piece::Start(element));
            }
            CallbackEvent::EndTag { name } => pieces.push(Piece::End(spelled(start + 2, name))),
            CallbackEvent::String { .. } if source.get(start..end).is_some() => {
                pieces.push(Piece::Text(start..end));
            }
            _ => {}
        }
        None::<()>
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(&masked[..], emitter).for_each(drop);
    pieces
}

/// The tokenizer gives a value with its entities replaced, while positions need it as it is written.
fn value_after(text: &[u8], name_end: usize) -> Range<usize> {
    let rest = text.get(name_end..).unwrap_or_default().trim_ascii_start();
    let Some(value) = rest.strip_prefix(b"=").map(<[u8]>::trim_ascii_start) else {
        return name_end..name_end;
    };
    let start = text.len() - value.len();
    match value {
        [quote @ (b'"' | b'\''), inside @ ..] => {
            start + 1..start + 1 + inside.iter().take_while(|it| *it != quote).count()
        }
        _ => {
            let is_part = |it: &&u8| !it.is_ascii_whitespace() && **it != b'>';
            start..start + value.iter().take_while(is_part).count()
        }
    }
}
