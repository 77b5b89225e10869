//! The console: read, run, print, and carry on after an error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::Result;
use kg_queries::Question;
use kg_queries::questions::cypher::history_file;
use kg_reply::{Answer, printable};
use rustyline::error::ReadlineError;

use super::Session;
use super::editor::{Editor, editor};
use super::script::{self, ScriptItem};
use crate::globals::OutputFormat;
use crate::{output, progress};

const PROMPT: &str = "kg> ";

/// Keeps a careless `MATCH (n) RETURN n` from flooding the terminal.
const DEFAULT_ROW_LIMIT: usize = 1_000;
/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED_STATUS: i32 = 130;

impl Session<'_> {
    pub fn run_console(&mut self) -> Result<()> {
        let index = self.globals.index()?;
        progress::refresh(&index)?;
        let history = history_file(&index);
        let mut editor = editor()?;
        // There is none on first use.
        let _ = editor.load_history(&history);
        self.request.bounds.limit.get_or_insert(DEFAULT_ROW_LIMIT);
        self.catch_interrupts()?;
        writeln!(io::stderr(), "End a statement with `;`. Try :schema or :help. Ctrl-D leaves.")?;

        while !self.finished {
            let input = match editor.readline(PROMPT) {
                Ok(input) => input,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error.into()),
            };
            remember(&mut editor, &history, input.trim());
            self.cancel.reset();
            match self.run_input(&input) {
                Err(error) if error.is::<io::Error>() => return Err(error),
                // The terminal has echoed `^C` on this line.
                Err(error) if self.cancel.is_cancelled() => writeln!(io::stderr(), "\n{error}")?,
                Err(error) => writeln!(io::stderr(), "error: {error:#}")?,
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Ctrl-C cancels the statement. Pressed twice during a refresh, it leaves.
    fn catch_interrupts(&self) -> Result<()> {
        let (cancel, indexing) = (self.cancel.clone(), Arc::clone(&self.indexing));
        Ok(ctrlc::set_handler(move || {
            if cancel.is_cancelled() && indexing.load(Ordering::Relaxed) {
                std::process::exit(INTERRUPTED_STATUS);
            }
            cancel.cancel();
        })?)
    }

    fn run_input(&mut self, input: &str) -> Result<()> {
        for (_, step) in script::steps(input) {
            match step {
                _ if self.finished => break,
                ScriptItem::Command(command) => self.run_command(command)?,
                ScriptItem::Statement(statement) if self.globals.format == OutputFormat::Text => {
                    self.run_timed(statement)?;
                }
                ScriptItem::Statement(statement) => self.run_statement(statement)?,
            }
        }
        Ok(())
    }

    fn run_timed(&mut self, statement: &str) -> Result<()> {
        let context = self.prepare(statement)?;
        let started = Instant::now();
        let answer = self.request.answer(&context)?;
        let milliseconds = started.elapsed().as_millis();

        let page = answer.page();
        let mut text = format!("{} in {milliseconds} ms", answer.text(page.clone()).trim_end());
        if page.len() < answer.total() {
            text += &format!("; {} shown, and `:limit 0` shows all", page.len());
        }
        text.extend(
            answer
                .outcome()
                .coverage
                .warnings()
                .iter()
                .map(|warning| format!("\nwarning: {warning}")),
        );
        Ok(output::print(&format!("{}\n", printable(&text)))?)
    }
}

/// Saved at once, so that a console that is killed loses nothing and two consoles share one file.
fn remember(editor: &mut Editor, history: &Path, input: &str) {
    let saved = editor.add_history_entry(input).and_then(|_| editor.append_history(history));
    if let Err(error) = saved {
        tracing::warn!("cannot save the history to {}: {error}", history.display());
    }
}
