//! Runs one indexer to its end.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{io, thread};

use kg_languages::tools::{SearchPath, Setting};

use super::Job;
use crate::process_group::ProcessGroupGuard;

const POLL: Duration = Duration::from_millis(20);
const MAX_QUOTED_LINES: usize = 12;
const MAX_QUOTED_WIDTH: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("is not on PATH")]
    Absent,
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
    /// `said` holds the last lines of its output, indented.
    #[error("failed ({status}){said}")]
    Failed { status: ExitStatus, said: String },
    #[error("wrote no index{said}")]
    NoIndex { said: String },
    #[error("was interrupted")]
    Interrupted,
}

impl Job<'_> {
    /// Writes the index to `output`, which is absolute and not there yet. Gives up once
    /// `is_interrupted`. No process that the indexer started is left.
    pub fn run(
        &self,
        programs: &SearchPath,
        output: &Path,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<(), Failure> {
        let mut command = Command::new(programs.find(self.program()).ok_or(Failure::Absent)?);
        let scratch = tempfile::Builder::new().prefix("kg-indexer-").tempdir()?;
        let setting = Setting {
            root: self.root,
            layout: self.layout,
            folder: &self.folder,
            files: &self.files,
            programs,
            scratch: scratch.path(),
        };
        let root = match self.indexer.copy {
            Some(copy) => copy(self.root, scratch.path(), is_interrupted)?,
            None => self.root.to_owned(),
        };
        command.current_dir(self.folder.on_disk(&root)).env("PATH", programs.variable());
        (self.indexer.configure)(&mut command, &setting)?;
        command.arg("--output").arg(output);

        // The output goes to a file, because a pipe would stay open for as long as any daemon that
        // inherits it.
        let log_path = scratch.path().join("log");
        let log = File::create(&log_path)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        tracing::debug!("running {command:?}");
        let status = wait(command, is_interrupted)?;

        let log = fs::read(log_path)?;
        // A compiler's error should name the user's file, and not the temporary copy.
        let log = String::from_utf8_lossy(&log)
            .replace(&*root.to_string_lossy(), &self.root.to_string_lossy());
        tracing::debug!("{self} said:\n{log}");
        if !status.success() {
            Err(Failure::Failed { status, said: output_tail(&log) })
        } else if !output.is_file() {
            Err(Failure::NoIndex { said: output_tail(&log) })
        } else {
            Ok(())
        }
    }
}

fn wait(mut command: Command, is_interrupted: &dyn Fn() -> bool) -> Result<ExitStatus, Failure> {
    let _group = ProcessGroupGuard::over(&mut command)?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if is_interrupted() {
            child.kill()?;
            child.wait()?;
            return Err(Failure::Interrupted);
        }
        thread::sleep(POLL);
    }
}

/// The last lines, without colours, and without the stack frames that would crowd out the cause.
fn output_tail(log: &str) -> String {
    let lines: Vec<_> = (log.lines().map(plain))
        .filter(|line| line.chars().any(char::is_alphanumeric) && !is_stack_frame(line))
        .collect();
    let last = &lines[lines.len().saturating_sub(MAX_QUOTED_LINES)..];
    last.iter().flat_map(|line| ["\n    ", line]).collect()
}

fn plain(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next();
    let rest = parts.map(|part| part.split_once(char::is_alphabetic).map_or("", |(_, text)| text));
    let text = first.into_iter().chain(rest).flat_map(str::chars);
    text.map(|it| if it.is_control() { ' ' } else { it }).take(MAX_QUOTED_WIDTH).collect()
}

fn is_stack_frame(line: &str) -> bool {
    let is_numbered = |(number, _): (&str, &str)| number.parse::<u16>().is_ok();
    let frame = line.trim_start();
    frame.len() < line.len()
        && (frame.starts_with("at ") || frame.split_once(": ").is_some_and(is_numbered))
}
