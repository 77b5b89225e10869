//! Vue and Svelte: finds a component's script blocks, and the code in the markup around them.

pub(crate) mod scanner;

use std::ops::Range;

use kg_model::{FileFacts, Language};

use self::scanner::{Scanner, Tag};
use crate::extract::tree::ParseFailure;
use crate::script::walk::{self as script, Markup, Piece};
use crate::script::{JAVASCRIPT, TSX, TYPESCRIPT};
use crate::svelte::SVELTE;
use crate::svelte::markup as svelte;
use crate::vue::markup as vue;

/// Elements that have no end tag.
const VOID_ELEMENTS: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];

pub(crate) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let is_svelte = language == SVELTE;
    let mut component = Component {
        scanner: Scanner::new(source, is_svelte),
        is_svelte,
        script_language: JAVASCRIPT,
        scripts: Vec::new(),
        markup: Markup { sees_script: is_svelte, has_stores: is_svelte, pieces: Vec::new() },
    };
    component.scan();
    let text = blanked(source, &component.scripts);
    let mut facts =
        script::read_as(component.script_language, source, &text, Some(&component.markup))?;
    facts.language = language;
    Ok(facts)
}

struct Component<'s> {
    scanner: Scanner<'s>,
    is_svelte: bool,
    script_language: Language,
    scripts: Vec<Range<usize>>,
    markup: Markup,
}

impl<'s> Component<'s> {
    fn scan(&mut self) {
        // The top-level element around the scanner, and how many of its name are open.
        let (mut root, mut depth) = ("", 0usize);
        let mut has_own_syntax = false;
        while self.scanner.skip_text() {
            if let Some(code) = self.scanner.interpolation() {
                match self.is_svelte {
                    true => svelte::braces(self.scanner.source, code, &mut self.markup.pieces),
                    false => self.add(Piece::Expression, code),
                }
            } else if let Some(tag) = self.scanner.tag() {
                let is_open = !tag.is_closed && !VOID_ELEMENTS.contains(&tag.name);
                if tag.is_end {
                    depth = depth.saturating_sub(usize::from(tag.name == root));
                    continue;
                }
                if depth == 0 && !self.is_svelte {
                    has_own_syntax = tag.name != "template"
                        || self.value(&tag, "lang").is_some_and(|lang| lang != "html");
                }
                if has_own_syntax || matches!(tag.name, "script" | "style") {
                    self.block(&tag, depth == 0);
                    continue;
                }
                let element = if self.is_svelte { svelte::element } else { vue::element };
                element(self.scanner.source, &tag, &mut self.markup.pieces);
                if is_open && (depth == 0 || tag.name == root) {
                    (root, depth) = (tag.name, depth + 1);
                }
            }
        }
    }

    /// An element whose content is not markup.
    fn block(&mut self, tag: &Tag<'s>, is_top_level: bool) {
        let content = self.scanner.raw_content(tag);
        match tag.name {
            "script" if is_top_level => self.script(tag, content),
            "template" => self.add(Piece::Words, content),
            "style" => vue::style(self.scanner.source, content, &mut self.markup.pieces),
            _ => {}
        }
    }

    fn script(&mut self, tag: &Tag<'s>, content: Range<usize>) {
        match self.value(tag, "lang").unwrap_or("js") {
            "tsx" => self.script_language = TSX,
            "ts" | "typescript" if self.script_language == TSX => {}
            "ts" | "typescript" => self.script_language = TYPESCRIPT,
            "js" | "jsx" | "javascript" => {}
            _ => return self.add(Piece::Words, content),
        }
        self.scripts.push(content);
        for attribute in &tag.attributes {
            match (attribute.name, attribute.value.clone()) {
                ("setup", _) => self.markup.sees_script = true,
                ("src", Some(path)) => self.add(Piece::Source, path),
                ("generic" | "generics", Some(list)) => self.add(Piece::Generics, list),
                _ => {}
            }
        }
    }

    fn value(&self, tag: &Tag<'s>, name: &str) -> Option<&'s str> {
        let attribute = tag.attributes.iter().find(|attribute| attribute.name == name)?;
        self.scanner.source.get(attribute.value.clone()?)
    }

    fn add(&mut self, piece: Piece, range: Range<usize>) {
        self.markup.pieces.push((piece, range));
    }
}

/// `source` with a space for each byte outside the scripts, which are in order.
fn blanked(source: &str, scripts: &[Range<usize>]) -> String {
    let mut text = String::with_capacity(source.len());
    let blank_up_to = |text: &mut String, end: usize| {
        let bytes = source.as_bytes().get(text.len()..end).unwrap_or_default();
        text.extend(bytes.iter().map(|&byte| if byte == b'\n' { '\n' } else { ' ' }));
    };
    for script in scripts {
        // The `>` before a later script ends the last statement of the one before it.
        if !text.is_empty() && text.len() < script.start {
            blank_up_to(&mut text, script.start - 1);
            text.push(';');
        }
        blank_up_to(&mut text, script.start);
        text.push_str(source.get(script.clone()).unwrap_or_default());
    }
    blank_up_to(&mut text, source.len());
    text
}
