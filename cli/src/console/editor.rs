//! Teaches the line editor Cypher.

use std::borrow::Cow;

use kg_queries::questions::cypher::{TokenKind, schema, tokens};
use rustyline::completion::Completer;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, ColorMode, CompletionType, Config, Context, Helper};

use super::{completion, script};

pub type Editor = rustyline::Editor<Cypher, FileHistory>;

pub fn editor() -> rustyline::Result<Editor> {
    let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let config = Config::builder()
        .max_history_size(HISTORY_ENTRIES)?
        // The editor erases its list of candidates when the input has several lines.
        .completion_type(CompletionType::Circular)
        .color_mode(if plain { ColorMode::Disabled } else { ColorMode::Enabled })
        // Keeps the prompt on the terminal when results are sent to a file.
        .behavior(Behavior::PreferTerm)
        .build();
    let mut editor = Editor::with_config(config)?;
    editor.set_helper(Some(Cypher));
    Ok(editor)
}

pub struct Cypher;

/// A hint that the right arrow does not insert.
pub struct Reminder;

const HISTORY_ENTRIES: usize = 1_000;
const BOLD_BLUE: &str = "1;34";
const CYAN: &str = "36";
const DIM: &str = "2";
const GREEN: &str = "32";
const MAGENTA: &str = "35";
const YELLOW: &str = "33";

impl Helper for Cypher {}

impl Validator for Cypher {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let complete = script::is_complete(context.input());
        Ok(if complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Completer for Cypher {
    type Candidate = String;

    fn complete(
        &self,
        input: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(completion::complete(input, cursor))
    }
}

impl Hinter for Cypher {
    type Hint = Reminder;

    fn hint(&self, input: &str, _: usize, _: &Context) -> Option<Reminder> {
        input.ends_with('\n').then_some(Reminder)
    }
}

impl Hint for Reminder {
    fn display(&self) -> &str {
        "go on, or press Enter to run"
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Highlighter for Cypher {
    fn highlight<'l>(&self, input: &'l str, _: usize) -> Cow<'l, str> {
        if input.trim_start().starts_with(':') {
            return Cow::Borrowed(input);
        }
        let (mut painted, mut done, mut label_next) = (String::new(), 0, false);
        for token in tokens(input) {
            let colour = match token.kind {
                TokenKind::Keyword => Some(BOLD_BLUE),
                TokenKind::Name if label_next && schema::table(token.text).is_some() => Some(CYAN),
                TokenKind::Text | TokenKind::Unclosed => Some(GREEN),
                TokenKind::Number => Some(YELLOW),
                TokenKind::Parameter => Some(MAGENTA),
                TokenKind::Comment => Some(DIM),
                TokenKind::Name | TokenKind::Symbol => None,
            };
            painted += &input[done..token.start];
            painted += &colour.map_or(token.text.to_owned(), |colour| paint(token.text, colour));
            (done, label_next) = (token.end(), token.is(":") || token.is("|"));
        }
        Cow::Owned(painted + &input[done..])
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        Cow::Owned(paint(hint, DIM))
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn paint(text: &str, colour: &str) -> String {
    format!("\x1b[{colour}m{text}\x1b[0m")
}
