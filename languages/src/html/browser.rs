//! What the browser does with a page: its scripts, its handlers, and where its links and forms lead.

use std::ops::Range;

use kg_model::Position;
use kg_model::facts::template::{Notation, Placed, Term};
use kg_model::routes::UNKNOWN;
use rustc_hash::FxHashSet;

use super::elements::{Element, Piece, template_tags};
use super::tokens::{self, Kind, Token};
use super::walk::Walk;
use crate::conventions::lists;

/// A longer inline script is a bundle or data.
const MAX_SCRIPT_BYTES: usize = 50_000;
const MAX_URL_BYTES: usize = 256;
const KEYWORDS: &str = "if for while switch catch function return typeof await async in of new";

impl<'s> Walk<'s> {
    pub fn browser(&mut self, pieces: &[Piece<'s>]) {
        let (mut scripts, routes) = (Vec::new(), self.route_positions());
        for (at, piece) in pieces.iter().enumerate() {
            let Piece::Start(element) = piece else { continue };
            for attribute in &element.attributes {
                if attribute.name.starts_with("on") {
                    scripts.push(attribute.value.clone());
                } else if let Some(method) = self.method_of(element, attribute.name, None) {
                    self.link(&method, attribute.value.clone());
                    self.link_by_name(&method, attribute.value.clone(), &routes);
                }
            }
            if element.name != "script" {
                continue;
            }
            let kind = element.value("type").map_or("", |it| &self.source[it]);
            match (element.value("src").or(element.value("th:src")), pieces.get(at + 1)) {
                (Some(path), _) => self.script(path),
                (None, Some(Piece::Text(code))) if kind.is_empty() || kind.ends_with("script") => {
                    scripts.extend((code.len() <= MAX_SCRIPT_BYTES).then(|| code.clone()));
                }
                _ => {}
            }
        }
        self.globals(scripts);
    }

    /// The method of the request that an attribute of this name makes, if it makes one.
    pub fn method_of(
        &self,
        element: &Element<'_>,
        attribute: &str,
        given: Option<Range<usize>>,
    ) -> Option<String> {
        let method = match (element.name, attribute.trim_start_matches("data-")) {
            ("a", "href") => "get",
            ("form", "action") => {
                given.or(element.value("method")).map_or("get", |it| &self.source[it])
            }
            (_, name) => name.strip_prefix("hx-")?,
        };
        Some(method.to_ascii_uppercase()).filter(|it| lists("GET POST PUT PATCH DELETE", it))
    }

    /// Only a path from the root is kept, since the others depend on where the page is served.
    fn link(&mut self, method: &str, value: Range<usize>) {
        let text = &self.source[value.clone()];
        if !text.starts_with('/') || text.starts_with("//") || text.len() > MAX_URL_BYTES {
            return;
        }
        let (mut url, mut at) = (String::new(), value.start);
        for tag in template_tags(self.source, value.clone(), Notation::Statements) {
            url.extend([&self.source[at..tag.start], UNKNOWN]);
            at = tag.end;
        }
        url += &self.source[at..value.end];
        self.add(Term::Link { method: method.into(), url: self.placed(&url, value.start) });
    }

    /// In `href="{% url 'cart' %}"`, a link without a known URL stands at the name, and gives its method.
    fn link_by_name(&mut self, method: &str, value: Range<usize>, routes: &[Position]) {
        let [start, end] = [value.start, value.end].map(|at| self.placed("", at).position);
        let later = &routes[routes.partition_point(|&it| it < start)..];
        // The route in `?next={% url 'cart' %}` is not where the link leads.
        let first = later.first().filter(|&&it| it < end && self.source[value].starts_with('{'));
        if let Some(&position) = first {
            let url = Placed { text: UNKNOWN.into(), position };
            self.add(Term::Link { method: method.into(), url });
        }
    }

    /// The path may stand in a tag, as in `{% static 'js/app.js' %}?v=2`.
    fn script(&mut self, value: Range<usize>) {
        let (text, mut at) = (&self.source[value.clone()], value.start);
        if text.contains("://") || text.starts_with("//") {
            return;
        }
        for part in text.split(['\'', '"', '{', '}', '?', '#', ' ']) {
            if [".js", ".mjs", ".ts", ".jsx", ".tsx"].iter().any(|it| part.ends_with(it)) {
                self.add(Term::Script(self.placed(part, at)));
            }
            at += part.len() + 1;
        }
    }

    /// A name that is anywhere used otherwise than by a call may be the page's own, and is left out.
    fn globals(&mut self, scripts: Vec<Range<usize>>) {
        let (mut called, mut own) = (Vec::new(), FxHashSet::default());
        for code in scripts.into_iter().flat_map(|it| outside_comments(self.source, it)) {
            let tokens = tokens::of(self.source, code);
            let token = |at: usize| tokens.get(at).copied().unwrap_or(Token::END);
            for (at, &word) in tokens.iter().enumerate().filter(|it| it.1.kind == Kind::Word) {
                let before = token(at.wrapping_sub(1));
                if before.is(".") || before.is("?.") || lists(KEYWORDS, word.text) {
                    continue;
                }
                if token(at + 1).is("(") && !before.is("function") {
                    called.push(word);
                } else {
                    own.insert(word.text);
                }
            }
        }
        for word in called.into_iter().filter(|it| !own.contains(it.text)) {
            self.add(Term::Global(self.placed(word.text, word.at)));
        }
    }
}

/// A `//` in a string also hides the rest of its line, which at worst loses a call.
fn outside_comments(source: &str, Range { start: mut at, end }: Range<usize>) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), at);
    while let Some(slash) = source[at..end].find('/').map(|it| at + it) {
        let rest = &source[slash..end];
        at = slash + 1;
        let closers = [("//", "\n"), ("/*", "*/")];
        if let Some((_, close)) = closers.iter().find(|it| rest.starts_with(it.0)) {
            parts.push(start..slash);
            at = rest[2..].find(close).map_or(end, |it| slash + 2 + it + close.len());
            start = at;
        }
    }
    parts.push(start..end);
    parts
}
