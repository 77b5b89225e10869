//! Tells a string that may name a symbol from one that is prose.

use std::ops::Range;

use kg_model::occurrence::{Setting, is_in_word};

use super::markup::Between;
use super::{Words, follows_receiver};

/// The start of a long string tells what it is.
const MAX_JUDGED_BYTES: usize = 400;
/// What joins the parts of a name, as in `app.views:index`, `stories#show` and `-created_at`.
const JOINERS: &str = ".:#@\\-$?!=&|,*";
/// Words that sentences have, and code and lists of names do not.
const PROSE_WORDS: &str = "the a an to of be been are was were has have must should cannot can't \
    could does did will would it its this that you your please failed invalid expected unexpected \
    got want unknown missing unable error";
const SQL_WORDS: &str = "select insert update delete create alter with where order group join";
const FORMAT_VERBS: &[&str] = &["%v", "%s", "%d", "%q", "%w", "%#v", "%+v", "%T", "{}", "{:?}"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Words(Setting),
    Markup,
    /// Only its template tags count.
    Prose,
    /// A relative path, which leads to a file and to no symbol.
    File,
}

impl Content {
    pub fn of(text: &str) -> Self {
        let text = text[..text.floor_char_boundary(MAX_JUDGED_BYTES)].trim();
        if text.starts_with('<') && text.contains('>') {
            Self::Markup
        } else if text.chars().all(|it| is_in_word(it) || JOINERS.contains(it)) {
            Self::Words(Setting::Name)
        } else if text.contains(char::is_whitespace) {
            if is_prose(text) { Self::Prose } else { Self::Words(Setting::Text) }
        } else if text.starts_with("./") || text.starts_with("../") {
            Self::File
        } else if text.contains('/') && !text.contains(['(', '{']) {
            Self::Words(Setting::Path)
        } else {
            Self::Words(Setting::Text)
        }
    }
}

impl Words<'_> {
    pub(super) fn string(&mut self, range: Range<usize>) {
        let content = Content::of(self.text.get(range.clone()).unwrap_or_default());
        self.part_of_string(range, content);
    }

    pub(super) fn part_of_string(&mut self, range: Range<usize>, content: Content) {
        match content {
            Content::File => {}
            Content::Markup => self.markup(range, Between::Prose),
            Content::Prose => {
                self.template_tags(range.clone());
                self.format_fields(range);
            }
            Content::Words(Setting::Text) => {
                self.template_tags(range.clone());
                self.text_words(range);
            }
            Content::Words(setting) => self.add_all(range, setting),
        }
    }

    /// The members in a sentence's holes, as in `"Hello, {user.full_name}".format(…)`.
    fn format_fields(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for part in self.text.get(range).unwrap_or_default().split_inclusive('{') {
            let length = part.find(|it| !is_in_word(it) && it != '.').unwrap_or(0);
            if self.text[..start].ends_with('{')
                && part[length..].starts_with(['}', ':', '!', '['])
                && let Some(dot) = part[..length].find('.')
            {
                self.add_all(start + dot..start + length, Setting::Template);
            }
            start += part.len();
        }
    }

    /// A word that is called, or is a member of something, spells a name wherever it stands.
    pub(super) fn text_words(&mut self, range: Range<usize>) {
        for word in self.words_in(range) {
            let is_name = follows_receiver(&self.text[..word.start])
                || self.text[word.end..].starts_with('(');
            self.add(word, if is_name { Setting::Name } else { Setting::Text });
        }
    }
}

fn is_prose(text: &str) -> bool {
    let lists = |list: &str, word: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let mut tokens = text.split_whitespace().map(|it| it.trim_end_matches([',', '.', ':', '!']));
    let (first, second) = (tokens.clone().next(), tokens.clone().nth(1));
    let (first, second) = (first.unwrap_or_default(), second.unwrap_or_default());
    let is_lower = |word: &str| !word.is_empty() && word.chars().all(char::is_lowercase);
    let is_title = |word: &str| word.strip_prefix(char::is_uppercase).is_some_and(is_lower);
    let is_sql = lists(SQL_WORDS, first)
        && !is_title(first)
        && tokens.clone().any(|it| lists("from into set table by on as", it));
    !is_sql
        && (is_title(first) && (is_lower(second) || is_title(second))
            || FORMAT_VERBS.iter().any(|verb| text.contains(verb)) && !text.contains("= %s")
            || tokens.any(|token| lists(PROSE_WORDS, token)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_judged_by_its_shape() {
        let cases: [(Content, &[&str]); 6] = [
            (Content::Words(Setting::Name), &["send", "app.tasks:send", "stories#show", "-date"]),
            (Content::Words(Setting::Path), &["users/list", "https://a.example/b"]),
            (
                Content::Words(Setting::Text),
                &["id name email", "SELECT a FROM the_table a", "title = %s", "run(1)"],
            ),
            (Content::Prose, &["Invalid name", "could not save", "Next() = %v", "Save Changes"]),
            (Content::Markup, &["<b onclick='save()'>Save</b>"]),
            (Content::File, &["./save", "../lib/save.js"]),
        ];
        for (content, texts) in cases {
            texts.iter().for_each(|text| assert_eq!(Content::of(text), content, "{text}"));
        }
    }
}
