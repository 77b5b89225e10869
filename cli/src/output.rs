//! Answers go to standard output; errors and logs go to standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use kg_reply::{Error, ErrorKind, printable};

use crate::globals::OutputFormat;

/// Status 1 is kept for a check that finds violations, and a rewrite that skips something.
const ERROR_STATUS: u8 = 2;

/// Unlike `print!`, does not panic when the reader has gone.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// A reader that has had enough is no error here, since the status says more than that.
pub fn print_diff(mut text: String) -> io::Result<()> {
    if io::stdout().is_terminal() {
        // Only `git apply` needs the control characters as they are.
        text = printable(&text.replace("\r\n", "\n")).into_owned();
    }
    print(&text).or_else(|it| if it.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(it) })
}

/// Reports `error`, unless it only says that the reader has had enough.
pub fn fail(error: anyhow::Error, format: OutputFormat) -> ExitCode {
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let error = (error.downcast::<Error>())
        .unwrap_or_else(|other| Error::new(ErrorKind::Failed, format!("{other:#}")));
    // With nowhere to report to, the status still says that it failed.
    let _ = writeln!(io::stderr(), "error: {error}");
    finish(&error, format)
}

/// Prints help or the version, or says what is wrong with the arguments.
pub fn fail_to_parse(error: &clap::Error, format: OutputFormat) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    let text = error.render().to_string();
    let (message, advice) = text.trim().split_once("\n\n").unwrap_or((&text, ""));
    let message = message.trim_start_matches("error: ");
    finish(&Error::new(ErrorKind::BadRequest, message).with_advice(advice), format)
}

/// A script that asked for JSON gets it, whatever happens.
fn finish(error: &Error, format: OutputFormat) -> ExitCode {
    if format == OutputFormat::Json {
        let _ = print(&error.to_json());
    }
    ExitCode::from(ERROR_STATUS)
}
