//! Runs the user's Cypher, from a script or as it is typed.

mod commands;
mod completion;
mod editor;
mod repl;
mod script;

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
pub use commands::parse_param;
use kg_queries::questions::cypher::{CypherRequest, Style, text_as_json, worker};
use kg_queries::{Cancel, Context, Question};
use kg_reply::{Error, Format, printable};

use self::script::ScriptItem;
use crate::globals::{Globals, OutputFormat};
use crate::{output, progress};

/// What stays the same from one statement to the next.
pub struct Session<'a> {
    globals: &'a Globals,
    /// Holds the parameters and the bounds, and each statement in turn.
    request: CypherRequest,
    cancel: Cancel,
    /// Set during a refresh, which `cancel` cannot stop.
    indexing: Arc<AtomicBool>,
    has_printed_rows: bool,
    finished: bool,
}

impl<'a> Session<'a> {
    pub fn new(globals: &'a Globals, request: CypherRequest) -> Self {
        let (cancel, indexing) = Default::default();
        Self { globals, request, cancel, indexing, has_printed_rows: false, finished: false }
    }

    /// Stops at the first error.
    pub fn run_script(&mut self, script: &str) -> Result<()> {
        let steps = script::steps(script);
        if steps.is_empty() {
            // The guard says what is wrong with it, like any other statement.
            return self.run_statement(script);
        }
        for (line, step) in &steps {
            self.request.line = (steps.len() > 1).then_some(*line);
            match step {
                ScriptItem::Statement(statement) => self.run_statement(statement)?,
                ScriptItem::Command(command) => self.run_command(command)?,
            }
            if self.finished {
                break;
            }
        }
        Ok(())
    }

    fn run_command(&mut self, line: &str) -> Result<()> {
        let text = commands::run(self, line)?;
        let reply = match (text.trim_end(), self.globals.format) {
            ("", _) => return Ok(()),
            (text, OutputFormat::Json) => text_as_json(text),
            (text, _) => format!("{}\n", printable(text)),
        };
        Ok(output::print(&reply)?)
    }

    fn run_statement(&mut self, statement: &str) -> Result<()> {
        let context = self.prepare(statement)?;
        let mut reply = match self.globals.format {
            OutputFormat::Json => {
                return Ok(output::print(&context.ask(&self.request, Format::Json)?)?);
            }
            OutputFormat::Csv => self.csv(&context)?,
            _ => context.ask(&self.request, self.globals.reply_format()?)?,
        };
        if std::mem::replace(&mut self.has_printed_rows, true) {
            reply.insert(0, '\n');
        }
        Ok(output::print(&reply)?)
    }

    /// Makes `statement` the request, and takes in every change to the checkout.
    fn prepare(&mut self, statement: &str) -> Result<Context, Error> {
        let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
        self.request.style = Style::Table { width };
        statement.clone_into(&mut self.request.query);
        self.indexing.store(true, Ordering::Relaxed);
        let context = self.globals.index().and_then(|index| progress::refresh(&index));
        self.indexing.store(false, Ordering::Relaxed);
        Ok(context?.with_cancel(self.cancel.clone()))
    }

    fn csv(&self, context: &Context) -> Result<String> {
        let (csv, warnings) = self.request.answer(context)?.csv();
        for warning in warnings {
            writeln!(io::stderr(), "warning: {warning}")?;
        }
        Ok(csv)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        worker::stop();
    }
}
