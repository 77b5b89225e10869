//! Thymeleaf's attributes, and the expressions in them.

use std::ops::Range;

use kg_model::facts::template::{Term, TermIx};
use kg_model::routes::UNKNOWN;

use super::elements::{Element, Piece};
use super::tokens::{closing, is_in_word};
use super::walk::Walk;

/// The variable that holds what `th:object` selects.
const SELECTED: &str = "*";
/// A longer attribute or text is data.
const MAX_VALUE_BYTES: usize = 20_000;
/// Thymeleaf runs these first and in this order, wherever they stand in the tag.
const PRECEDENCE: &[&str] = &["fragment", "each", "if", "unless", "object", "with"];

impl<'s> Walk<'s> {
    pub fn thymeleaf(&mut self, pieces: &[Piece<'s>]) {
        for piece in pieces {
            match piece {
                Piece::Start(element) => {
                    self.open(element.name);
                    self.thymeleaf_element(element);
                    if element.is_empty {
                        self.close(element.name);
                    }
                }
                Piece::End(name) => self.close(name),
                Piece::Text(text) => {
                    let inlined = &self.source[text.clone()];
                    if inlined.contains("[[") || inlined.contains("[(") {
                        self.embedded(text.clone());
                    }
                }
            }
        }
    }

    fn thymeleaf_element(&mut self, element: &Element<'s>) {
        let mut own = Vec::from_iter(element.attributes.iter().filter_map(|it| {
            let prefixes = ["th:", "data-th-", "layout:"];
            Some((prefixes.iter().find_map(|start| it.name.strip_prefix(start))?, it.value.clone()))
        }));
        own.sort_by_key(|it| {
            PRECEDENCE.iter().position(|name| *name == it.0).unwrap_or(usize::MAX)
        });
        let source = self.source;
        for (name, value) in own.iter().cloned() {
            match name {
                "fragment" => {
                    self.start(value);
                    let fragment = self.take();
                    self.bind_parameters(fragment.text);
                }
                "each" => {
                    let list = self.embedded(value.clone());
                    let mut item = self.add(Term::Element(list));
                    for name in source[value].split(':').take(1).flat_map(|it| it.split(',')) {
                        self.bind(name.trim(), std::mem::replace(&mut item, TermIx::UNKNOWN));
                    }
                }
                "object" => {
                    let selected = self.embedded(value);
                    self.bind(SELECTED, selected);
                }
                "with" => {
                    for (name, value) in self.assignments(value) {
                        self.bind(name, value);
                    }
                }
                "replace" | "insert" | "include" | "decorate" => _ = self.fragment(value),
                _ => {
                    self.embedded(value.clone());
                    let method = own.iter().find(|it| it.0 == "method").map(|it| it.1.clone());
                    let method = self.method_of(element, name, method);
                    method.and_then(|method| self.thymeleaf_link(&method, value));
                }
            }
        }
    }

    /// Reads each `${…}` and `*{…}`. The text has a value only if it ends in its only one.
    fn embedded(&mut self, Range { start: mut at, end }: Range<usize>) -> TermIx {
        if end - at > MAX_VALUE_BYTES {
            return TermIx::UNKNOWN;
        }
        let (source, mut values) = (self.source, Vec::new());
        while let Some(open) = source[at..end].find('{').map(|it| at + it) {
            let is_selection = source[at..open].ends_with('*');
            if !is_selection && !source[at..open].ends_with('$') {
                at = open + 1;
                continue;
            }
            let close = closing(source, open + 1..end, '}');
            let inside = &source[open + 1..close];
            if inside.contains("__") && inside.contains("${") {
                // In `*{__${name}__}`, only the inner expression is known before it runs.
                at = open + 1;
                values.push(TermIx::UNKNOWN);
                continue;
            }
            values.push(if is_selection {
                self.selection(open + 1..close)
            } else {
                self.code(open + 1..close)
            });
            at = close;
        }
        match values[..] {
            [only] if source[at..end].trim() == "}" => only,
            _ => TermIx::UNKNOWN,
        }
    }

    /// Each name that starts a chain in `*{first + last}` is a member of the selected object.
    fn selection(&mut self, code: Range<usize>) -> TermIx {
        let selected = self.name(SELECTED, code.start);
        self.selected = Some(selected);
        let value = self.code(code);
        self.selected = None;
        value
    }

    /// The parts of `a=${x}, ${y}`, each with its name or an empty one.
    fn assignments(
        &mut self,
        Range { start: mut at, end }: Range<usize>,
    ) -> Vec<(&'s str, TermIx)> {
        let mut parts = Vec::new();
        while at < end {
            let stop = closing(self.source, at..end, ',');
            let name = self.source[at..stop].split_once('=').map(|it| it.0.trim());
            let name = name.filter(|it| it.chars().all(is_in_word)).unwrap_or_default();
            parts.push((name, self.embedded(at..stop)));
            at = stop + 1;
        }
        parts
    }

    /// `~{parts/card :: card(${pet})}`, where the braces, the fragment and the file may be left out.
    fn fragment(&mut self, value: Range<usize>) -> Option<TermIx> {
        let whole = &self.source[value.clone()];
        let text = whole.trim_start().trim_start_matches("~{").trim_start();
        let at = value.end - text.len();
        let is_in_name = |it: char| is_in_word(it) && it != '$' || "/-.".contains(it);
        let (file, rest) = text.split_at(text.find(|it| !is_in_name(it)).unwrap_or(text.len()));
        let selector = rest.trim_start().strip_prefix("::").unwrap_or_default().trim_start();
        let fragment = selector.split(|it| !is_in_name(it)).next()?;
        if file.contains("__") || file.is_empty() && fragment.is_empty() {
            return Some(self.embedded(value));
        }
        let file = if file == "this" { "" } else { file };
        let mut include = self.include(self.placed(file, at), fragment);
        if let Some(open) = rest.find('(').map(|it| value.end - rest.len() + it + 1) {
            for (name, value) in self.assignments(open..closing(self.source, open..value.end, ')'))
            {
                match name {
                    "" => include.arguments.push(value),
                    name => include.variables.push((name.into(), value)),
                }
            }
        }
        Some(self.add(Term::Include(include.into())))
    }

    /// `@{/owners/{id}(id=${owner.id})}`, or `@{|/owners/${owner.id}|}`.
    fn thymeleaf_link(&mut self, method: &str, value: Range<usize>) -> Option<TermIx> {
        let mut rest = self.source[value.clone()].strip_prefix("@{")?.strip_suffix('}')?;
        let mut url = String::new();
        while let Some(next) = rest.chars().next().filter(|it| !"(?".contains(*it)) {
            let computed = ["__${", "${", "*{", "{"].iter().any(|it| rest.starts_with(it));
            if computed {
                url += UNKNOWN;
                rest = rest.split_once('}')?.1.trim_start_matches("__");
            } else {
                url.extend((!"|'+ ".contains(next)).then_some(next));
                rest = &rest[next.len_utf8()..];
            }
        }
        let url = self.placed(&url, value.start);
        url.text.contains('/').then(|| self.add(Term::Link { method: method.into(), url }))
    }
}
