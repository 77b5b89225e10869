//! Angular's bindings, events, structural directives and control flow.

use std::ops::Range;

use kg_model::facts::template::{Notation, Term, TermIx};

use super::elements::{Attribute, Element, Piece, template_tags};
use super::tokens::{Kind, closing, is_in_word};
use super::walk::Walk;
use crate::conventions::lists;

/// An element that has only these is no directive's host.
const STANDARD_ATTRIBUTES: &str = "class id style href src alt title type name value rel role \
    target lang width height for content charset colspan rowspan align valign action method \
    placeholder tabindex disabled checked selected hidden xmlns viewBox d fill stroke x y points \
    transform";
const BLOCK: &str = "{";

impl<'s> Walk<'s> {
    pub fn angular(&mut self, pieces: &[Piece<'s>]) {
        // `#field` can be used anywhere in the template, even before its element.
        for piece in pieces {
            let Piece::Start(element) = piece else { continue };
            let names = element.attributes.iter().filter_map(|it| it.name.strip_prefix('#'));
            names.for_each(|name| self.bind(name, TermIx::UNKNOWN));
        }
        let mut is_raw = false;
        for piece in pieces {
            match piece {
                Piece::Start(element) => {
                    is_raw = matches!(element.name, "script" | "style");
                    self.open(element.name);
                    self.angular_element(element);
                    if element.is_empty {
                        self.close(element.name);
                    }
                }
                Piece::End(name) => {
                    is_raw = false;
                    self.close(name);
                }
                Piece::Text(text) if is_raw => self.interpolations(text.clone()),
                Piece::Text(text) => self.control_flow(text.clone()),
            }
        }
    }

    fn angular_element(&mut self, element: &Element<'s>) {
        let structural = element.attributes.iter().filter(|it| it.name.starts_with('*'));
        for Attribute { value, .. } in structural {
            self.microsyntax(value.clone());
        }
        let mut attributes = Vec::new();
        for Attribute { name, at, value } in &element.attributes {
            match name.chars().next() {
                Some('[' | '(') => _ = self.code(value.clone()),
                Some('*' | '#') => {}
                _ if let Some(name) = name.strip_prefix("let-") => self.bind(name, TermIx::UNKNOWN),
                _ => self.interpolations(value.clone()),
            }
            let bare = name.trim_start_matches(['[', '(', '*']);
            attributes.push((bare.trim_end_matches([']', ')']), at + name.len() - bare.len()));
        }
        let is_standard = |name: &str| {
            name.starts_with("data-")
                || name.starts_with("aria-")
                || lists(STANDARD_ATTRIBUTES, name)
        };
        if element.name.contains('-') || attributes.iter().any(|it| !is_standard(it.0)) {
            let attributes = attributes.iter().map(|&(name, at)| self.placed(name, at)).collect();
            self.add(Term::Custom { name: self.placed(element.name, element.at), attributes });
        }
    }

    /// `let item of items; trackBy: byId`, `user$ | async as user; else none`, and the like.
    fn microsyntax(&mut self, code: Range<usize>) {
        self.start(code);
        let (mut value, mut is_first) = (TermIx::UNKNOWN, true);
        while !self.is_at_end() {
            if self.eat(";") || self.eat(",") {
                continue;
            }
            if self.eat("as") {
                let name = self.take();
                self.bind(name.text, value);
            } else if self.eat("let") || self.ahead(1).is("of") || self.ahead(1).is("=") {
                let (name, mut item) = (self.take(), TermIx::UNKNOWN);
                if self.eat("of") {
                    let list = self.expression();
                    item = self.add(Term::Element(list));
                } else if self.eat("=") {
                    self.take();
                }
                self.bind(name.text, item);
                value = TermIx::UNKNOWN;
            } else if !is_first && self.peek().kind == Kind::Word {
                // A key, such as `track` or `else`. In `index as i`, it has no expression.
                self.take();
                self.eat(":");
                value = if self.peek().is("as") { TermIx::UNKNOWN } else { self.expression() };
            } else {
                value = self.expression_or_skip();
            }
            is_first = false;
        }
    }

    fn interpolations(&mut self, text: Range<usize>) {
        for tag in template_tags(self.source, text, Notation::Bindings) {
            self.code(tag.start + 2..tag.end - 2);
        }
    }

    /// Text with `{{ … }}`, `@let`, and the braces of `@if (…) { … }` and `@for`.
    fn control_flow(&mut self, Range { start: mut at, end }: Range<usize>) {
        let source = self.source;
        while let Some(mark) = source[at..end].find(['@', '{', '}']).map(|it| at + it) {
            let rest = &source[mark..end];
            at = mark + 1;
            if rest.starts_with("{{") {
                let close = rest.find("}}").map_or(end, |it| mark + it);
                self.code(mark + 2..close);
                at = end.min(close + 2);
            } else if rest.starts_with('{') {
                self.open(BLOCK);
            } else if rest.starts_with('}') {
                self.close(BLOCK);
            } else if rest.starts_with("@let ") {
                let stop = closing(source, mark..end, ';');
                self.start(mark + "@let ".len()..stop);
                let (name, value) = self.argument();
                self.bind(name, value);
                at = stop;
            } else {
                let after = rest[1..].trim_start_matches(|it| is_in_word(it) || it == ' ');
                let keyword = rest[1..rest.len() - after.len()].trim();
                if after.starts_with('(')
                    && ["if", "else if", "for", "switch", "case", "defer"].contains(&keyword)
                {
                    let open = end - after.len() + 1;
                    let close = closing(source, open..end, ')');
                    self.open(BLOCK);
                    self.microsyntax(open..close);
                    at = source[close..end].find('{').map_or(end, |it| close + it + 1);
                }
            }
        }
    }
}
