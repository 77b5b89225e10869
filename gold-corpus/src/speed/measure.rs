//! Times and sizes of whole processes.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub struct Cost {
    pub seconds: f64,
    /// Of the largest process.
    pub megabytes: f64,
}

/// The wall time of `command`, and what it printed.
pub fn seconds(command: &mut Command) -> Result<(f64, String)> {
    let (program, clock) = (command.get_program().display().to_string(), Instant::now());
    let output = command.stdin(Stdio::null()).output();
    let seconds = clock.elapsed().as_secs_f64();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {said}");
    Ok((seconds, String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// Runs `command` under GNU time, which knows its peak memory.
pub fn cost(command: &Command) -> Result<Cost> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["--format=%M", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let (seconds, _) = seconds(&mut timed).context("this needs GNU time")?;
    let kibibytes: f64 = std::fs::read_to_string(report.path())?.trim().parse()?;
    Ok(Cost { seconds, megabytes: kibibytes * 1024.0 / 1e6 })
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
