//! Single-file components: finds a component's script blocks, and the code in the markup around them.

pub(crate) mod scanner;

use std::ops::Range;

use kg_model::{FileFacts, Language};

use self::scanner::{Scanner, Tag};
use crate::extract::tree::ParseFailure;
use crate::script::walk::{self as script, Markup, Piece, Pieces, Stores};
use crate::script::{JAVASCRIPT, TSX, TYPESCRIPT};

/// Elements that have no end tag.
const VOID_ELEMENTS: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];

/// What sets one framework's components apart. Each function is given the source of the whole file.
pub(crate) struct Framework {
    /// Whether code is written as `{name}`, also inside tags, and not as `{{ name }}`.
    pub has_single_braces: bool,
    /// Whether the file may open with a script between two lines of `---`. Its code is then TSX, and a
    /// `<script>` counts wherever it stands.
    pub has_front_matter: bool,
    /// Finds the pieces of code between a pair of braces.
    pub interpolation: fn(&str, Range<usize>, &mut Pieces),
    /// Finds the pieces of code in a start tag.
    pub element: fn(&str, &Tag<'_>, &mut Pieces),
    /// Finds the pieces of code in the content of a `<style>`.
    pub style: fn(&str, Range<usize>, &mut Pieces),
    /// Whether the content of a top-level element is markup.
    pub is_markup: fn(&str, &Tag<'_>) -> bool,
    /// The attribute that lets the markup see a script's names, as in `<script setup>`. `None` if
    /// it always sees them.
    pub exposes_script: Option<&'static str>,
    /// The attribute that declares type parameters, as in `<script generic="T">`.
    pub generics_attribute: &'static str,
    pub stores: Option<Stores>,
}

pub(crate) fn read(
    framework: &'static Framework,
    language: Language,
    source: &str,
) -> Result<FileFacts, ParseFailure> {
    let sees_script = framework.exposes_script.is_none();
    let mut component = Component {
        scanner: Scanner::new(source, framework.has_single_braces),
        framework,
        script_language: JAVASCRIPT,
        scripts: Vec::new(),
        markup: Markup { sees_script, stores: framework.stores, pieces: Vec::new() },
    };
    if framework.has_front_matter {
        component.script_language = TSX;
        component.scripts.extend(component.scanner.front_matter());
    }
    component.scan();
    // Without a script, a name in the markup can only be a global one.
    component.markup.sees_script |= component.scripts.is_empty()
        && !component.markup.pieces.iter().any(|it| it.0 == Piece::Source);
    let text = blanked(source, &component.scripts);
    let mut facts =
        script::read_as(component.script_language, source, &text, Some(&component.markup))?;
    facts.language = language;
    Ok(facts)
}

struct Component<'s> {
    scanner: Scanner<'s>,
    framework: &'static Framework,
    script_language: Language,
    scripts: Vec<Range<usize>>,
    markup: Markup,
}

impl<'s> Component<'s> {
    fn scan(&mut self) {
        // The top-level element around the scanner, and how many of its name are open.
        let (mut root, mut depth) = ("", 0usize);
        let source = self.scanner.source;
        while self.scanner.skip_text() {
            if let Some(code) = self.scanner.interpolation() {
                (self.framework.interpolation)(source, code, &mut self.markup.pieces);
            } else if let Some(tag) = self.scanner.tag() {
                let is_open = !tag.is_closed && !VOID_ELEMENTS.contains(&tag.name);
                if tag.is_end {
                    depth = depth.saturating_sub(usize::from(tag.name == root));
                    continue;
                }
                let is_foreign = depth == 0 && !(self.framework.is_markup)(source, &tag);
                if is_foreign || matches!(tag.name, "script" | "style") {
                    self.block(&tag, depth == 0);
                    continue;
                }
                (self.framework.element)(source, &tag, &mut self.markup.pieces);
                if is_open && (depth == 0 || tag.name == root) {
                    (root, depth) = (tag.name, depth + 1);
                }
            }
        }
    }

    /// Reads an element whose content is not markup, such as `<script>`.
    fn block(&mut self, tag: &Tag<'s>, is_top_level: bool) {
        let content = self.scanner.raw_content(tag);
        match tag.name {
            "script" if self.framework.has_front_matter => {
                // A script of another type holds data, such as JSON.
                let kind = tag.value(self.scanner.source, "type");
                self.scripts.extend(kind.is_none_or(|it| it == "module").then_some(content));
            }
            "script" if is_top_level => self.script(tag, content),
            "template" => self.add(Piece::Words, content),
            "style" => {
                (self.framework.style)(self.scanner.source, content, &mut self.markup.pieces)
            }
            _ => {}
        }
    }

    fn script(&mut self, tag: &Tag<'s>, content: Range<usize>) {
        match tag.value(self.scanner.source, "lang").unwrap_or("js") {
            "tsx" => self.script_language = TSX,
            "ts" | "typescript" if self.script_language == TSX => {}
            "ts" | "typescript" => self.script_language = TYPESCRIPT,
            "js" | "jsx" | "javascript" => {}
            _ => return self.add(Piece::Words, content),
        }
        self.scripts.push(content);
        for attribute in &tag.attributes {
            match (attribute.name, attribute.value.clone()) {
                (name, _) if Some(name) == self.framework.exposes_script => {
                    self.markup.sees_script = true
                }
                ("src", Some(path)) => self.add(Piece::Source, path),
                (name, Some(list)) if name == self.framework.generics_attribute => {
                    self.add(Piece::Generics, list)
                }
                _ => {}
            }
        }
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
        // The `>` of a later `<script>` becomes a `;`, which ends the earlier script's last statement.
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
