//! Times one question with `--with` against that question to each checkout in turn.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;

use crate::kg::Kg;

const ROUNDS: usize = 5;

#[derive(Args)]
pub struct Across {
    /// The checkouts, which are only read
    #[arg(required = true, num_args = 2..)]
    folders: Vec<PathBuf>,
    /// A symbol of the first
    #[arg(long)]
    target: String,
    /// The kg binary to run
    #[arg(long, value_name = "PATH")]
    kg: PathBuf,
}

impl Across {
    /// Returns the questions that cost more than asking each checkout.
    pub fn run(&self, out: &mut impl Write) -> Result<Vec<String>> {
        let (kg, target) = (Kg::new(&self.kg)?, self.target.as_str());
        let questions: [&[&str]; 5] = [
            &["callers", target],
            &["refs", target],
            &["impact", target],
            &["dead-code"],
            &["routes"],
        ];
        let mut failures = Vec::new();
        for question in questions {
            // The first round builds the indexes.
            self.round(&kg, question)?;
            let rounds = (0..ROUNDS).map(|_| self.round(&kg, question));
            let mut rounds = rounds.collect::<Result<Vec<_>>>()?;
            rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
            let ((joined, each), name) = (rounds[ROUNDS / 2], question[0]);
            let ratio = joined / each;
            writeln!(out, "{name}: together {joined:.2} s, each {each:.2} s, ratio {ratio:.2}")?;
            failures.extend((ratio > 1.0).then(|| format!("{name} costs more than asking each")));
        }
        Ok(failures)
    }

    /// The seconds for all together, and for one after another. Alone, a checkout that lacks the target
    /// answers with an error.
    fn round(&self, kg: &Kg, question: &[&str]) -> Result<(f64, f64)> {
        let mut joined = kg.command(&self.folders[0]);
        joined.args(question);
        self.folders[1..].iter().for_each(|it| _ = joined.arg("--with").arg(it));
        let (is_answered, seconds) = timed(&mut joined)?;
        ensure!(is_answered, "{joined:?} failed");
        let each = self.folders.iter().map(|it| Ok(timed(kg.command(it).args(question))?.1));
        Ok((seconds, each.sum::<Result<f64>>()?))
    }
}

fn timed(command: &mut Command) -> Result<(bool, f64)> {
    let clock = Instant::now();
    Ok((command.output()?.status.success(), clock.elapsed().as_secs_f64()))
}
