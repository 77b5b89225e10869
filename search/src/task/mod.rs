//! Reads what a user asks for, which may be a few words or a whole issue with its logs.
//!
//! Nothing here knows of the checkout. [`Clues`](crate::files::Clues) finds what the parts refer to.

mod lines;
mod tokens;

use std::borrow::Cow;

use kg_languages::frames::{self, Frame};

use self::lines::Kind;
use crate::words;

/// A longer text is refused.
pub const MAX_TASK_BYTES: usize = 1 << 20;
/// A longer line is no longer a query, even if it stands alone.
const MAX_QUERY_CHARS: usize = 300;
const MAX_GIST_CHARS: usize = 600;
const MAX_MESSAGE_CHARS: usize = 300;

/// How much a word counts, by where it stands.
pub(crate) mod weight {
    pub const TITLE: f32 = 1.0;
    pub const CODE_SPAN: f32 = 0.6;
    pub const MESSAGE: f32 = 0.5;
    pub const PROSE: f32 = 0.35;
    pub const CODE_BLOCK: f32 = 0.25;
    pub const LOG: f32 = 0.1;
}

#[derive(Debug, Default)]
pub struct Task {
    /// Whether it is more than one short line.
    pub is_report: bool,
    /// Its text, with the weight of each part.
    pub(crate) parts: Vec<(String, f32)>,
    /// Each has its innermost frame first.
    pub(crate) traces: Vec<Vec<Frame>>,
    pub(crate) places: Vec<Place>,
    pub(crate) names: Vec<SpelledName>,
    /// What looks like the message of an error.
    pub(crate) messages: Vec<String>,
    /// Each is a path, perhaps after a method, as in `POST /users/7`.
    pub requests: Vec<String>,
}

/// A file that the text names outside a trace.
#[derive(Debug, PartialEq)]
pub(crate) struct Place {
    pub path: String,
    pub line: Option<u32>,
    /// The `Cart.total` of `shop/cart.py::Cart::total`.
    pub name: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct SpelledName {
    /// Its parts are joined by dots.
    pub text: String,
    pub form: Form,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// A capital inside a sentence, or a name in a block of code. It may well be someone else's.
    Possible,
    /// Of several words, like `parseHeader`.
    Compound,
    /// In backticks or with parentheses, or all of the text.
    Code,
}

impl Task {
    pub fn read(text: &str) -> Self {
        let text = match text.contains('\r') {
            true => Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")),
            false => Cow::Borrowed(text),
        };
        let text = lines::without_markup(&text);
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_report = text.contains('\n') || text.chars().nth(MAX_QUERY_CHARS).is_some();
        let mut task = Self { is_report, traces: frames::traces(text), ..Self::default() };
        let frames = Vec::from_iter(task.traces.iter().flatten().map(|it| it.span.clone()));
        for (line, kind) in lines::classified(text, frames) {
            task.add(line, kind);
        }
        if !is_report {
            task.parts = vec![(text.to_owned(), weight::TITLE)];
        }
        task.merge_repeats();
        task
    }

    /// Its weightiest text, for a model that reads only so much.
    pub fn gist(&self) -> String {
        let mut parts = Vec::from_iter(&self.parts);
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let text = parts.iter().flat_map(|(text, _)| text.chars().chain([' ']));
        text.take(MAX_GIST_CHARS).collect::<String>().trim_end().to_owned()
    }

    pub fn is_one_name(&self) -> bool {
        !self.is_report && !self.parts.iter().any(|it| it.0.contains(char::is_whitespace))
    }

    pub(crate) fn weighted(&self) -> Vec<(&str, f32)> {
        self.parts.iter().map(|(text, weight)| (text.as_str(), *weight)).collect()
    }

    fn add(&mut self, line: &str, kind: Kind) {
        if let Some(message) = lines::message_in(line).filter(|_| kind != Kind::Frame) {
            self.add_message(message);
        }
        match kind {
            Kind::Title | Kind::Prose => {
                let own = if kind == Kind::Title { weight::TITLE } else { weight::PROSE };
                let is_one_name = !self.is_report && !line.contains(char::is_whitespace);
                for (at, stretch) in line.split('`').enumerate() {
                    match at % 2 == 1 || is_one_name {
                        true => self.add_stretch(stretch, own.max(weight::CODE_SPAN), Form::Code),
                        false => self.add_stretch(stretch, own, Form::Compound),
                    }
                }
                let quoted = line.split(['"', '“', '”']).skip(1).step_by(2);
                quoted.for_each(|it| self.add_message(it));
            }
            Kind::FailedTest => self.add_stretch(line, weight::CODE_SPAN, Form::Compound),
            Kind::Message => self.add_stretch(line, weight::MESSAGE, Form::Possible),
            Kind::Code => self.add_stretch(line, weight::CODE_BLOCK, Form::Possible),
            Kind::Log => self.add_stretch(line, weight::LOG, Form::Possible),
            // Its path is mostly that of another machine, and its place is known exactly.
            Kind::Frame => {}
        }
    }

    fn add_message(&mut self, message: &str) {
        if words::split(message).nth(1).is_some() {
            self.messages.push(message.chars().take(MAX_MESSAGE_CHARS).collect());
        }
    }

    /// A log repeats itself. Each name is kept in its strongest form, and the weightiest come first.
    fn merge_repeats(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        self.messages.retain(|it| seen.insert(it.clone()));
        self.requests.retain(|it| seen.insert(it.clone()));
        self.names.sort_by(|a, b| b.form.cmp(&a.form).then(b.weight.total_cmp(&a.weight)));
        let mut seen = rustc_hash::FxHashSet::default();
        self.names.retain(|it| seen.insert(it.text.clone()));
        let mut seen = rustc_hash::FxHashSet::default();
        self.places.retain(|it| seen.insert((it.path.clone(), it.line, it.name.clone())));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ISSUE: &str = "\
Totals are wrong on Python 3\r
<!-- Describe the bug -->
### Steps to reproduce
- [x] I have searched the other issues
Call `Cart.total()` after POST /carts/7/items, as in shop/cart.py:12 and
[this](https://example.org/o/shop/blob/main/shop/tax.py#L3-L5). See http://localhost:8000/pay?x=1.
```
cart = make_cart()
2024-01-02 10:00:00 INFO started
ValueError: no rate for land 7
FAILED tests/test_cart.py::TestCart::test_total[1]
```";

    #[test]
    fn each_part_of_an_issue_has_its_own_weight() {
        let task = Task::read(ISSUE);
        let weight = |word| task.parts.iter().find(|it| it.0.contains(word)).map(|it| it.1);
        let words = ["Totals", "Cart.total", "no rate", "Call", "make_cart", "started"];
        use weight::*;
        let weights = [TITLE, CODE_SPAN, MESSAGE, PROSE, CODE_BLOCK, LOG];
        assert_eq!(words.map(weight), weights.map(Some));
        assert_eq!(["Describe", "Steps", "searched", "example"].map(weight), [None; 4]);
    }

    #[test]
    fn places_names_messages_and_requests_are_found() {
        let task = Task::read(ISSUE);
        let places = task.places.iter().map(|it| (&*it.path, it.line, it.name.as_deref()));
        assert_eq!(
            Vec::from_iter(places.filter(|it| it.0.ends_with(".py"))),
            [
                ("shop/cart.py", Some(12), None),
                ("o/shop/blob/main/shop/tax.py", Some(3), None),
                ("tests/test_cart.py", None, Some("TestCart.test_total"))
            ]
        );
        let form = |name| task.names.iter().find(|it| it.text == name).map(|it| it.form);
        assert_eq!(
            ["Cart.total", "make_cart", "Python", "Call"].map(form),
            [Some(Form::Code), Some(Form::Possible), Some(Form::Possible), None]
        );
        assert_eq!(task.messages, ["no rate for land 7"]);
        assert_eq!(task.requests, ["POST /carts/7/items", "/pay"]);
    }
}
