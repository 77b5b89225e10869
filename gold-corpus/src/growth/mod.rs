//! Indexes generated code at two sizes, to show any cost that grows faster than the input.

mod shapes;

use std::fs;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde_json::Value;

use self::shapes::{SHAPES, Shape};
use crate::kg::Kg;
use crate::report::{cells, columns};

/// How many times larger the second input is.
const FACTOR: usize = 10;
/// How many times as much the second input may cost.
const MAX_RATIO: f64 = 15.0;
/// GNU time gives no shorter time than this, other than zero.
const TIME_RESOLUTION: f64 = 0.01;

#[derive(clap::Args)]
pub struct Growth {
    /// The shapes of code to generate [default: all]
    #[arg(value_name = "SHAPE", value_parser = PossibleValuesParser::new(SHAPES.iter().map(|it| it.name)))]
    names: Vec<String>,
    /// A release build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
    /// How often the smaller input repeats its shape. The larger does so ten times as often
    #[arg(long, value_name = "N", default_value = "300")]
    size: NonZeroUsize,
    /// Fail if the larger input costs over 15 times the CPU time, memory or edges
    #[arg(long)]
    check: bool,
}

/// Of one cold index.
struct Cost {
    user_seconds: f64,
    megabytes: f64,
    edges: f64,
}

impl Growth {
    /// Returns the checks that failed, each as a sentence.
    pub fn run(&self, out: &mut impl Write) -> Result<Vec<String>> {
        let heading = ["shape", "CPU s", "ratio", "peak MB", "ratio", "edges", "ratio"];
        let (mut lines, mut failures) = (vec![cells(&heading)], Vec::new());
        let is_chosen =
            |it: &&Shape| self.names.is_empty() || self.names.iter().any(|name| name == it.name);
        for shape in SHAPES.iter().filter(is_chosen) {
            let small = self.cost(shape, self.size.get())?;
            let large = self.cost(shape, self.size.get() * FACTOR)?;
            let mut line = vec![shape.name.to_owned()];
            for (what, small, large, digits) in [
                ("CPU time", small.user_seconds, large.user_seconds, 2),
                ("memory", small.megabytes, large.megabytes, 0),
                ("edges", small.edges, large.edges, 0),
            ] {
                let ratio = large / small;
                line.extend([
                    format!("{small:.digits$} to {large:.digits$}"),
                    format!("{ratio:.1}"),
                ]);
                if self.check && ratio > MAX_RATIO {
                    let name = shape.name;
                    failures.push(format!(
                        "{name}: {FACTOR} times the input takes {ratio:.1} times the {what}"
                    ));
                }
            }
            lines.push(line);
        }
        columns(&lines, out)?;
        Ok(failures)
    }

    fn cost(&self, shape: &Shape, size: usize) -> Result<Cost> {
        let root = tempfile::tempdir()?;
        for (path, text) in (shape.files)(size) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap_or(root.path()))?;
            fs::write(path, text)?;
        }
        let cost = cold_index(&Kg::new(&self.kg)?, root.path());
        cost.with_context(|| format!("cannot index {} at size {size}", shape.name))
    }
}

/// Runs kg under GNU time, which knows its CPU time and peak memory.
fn cold_index(kg: &Kg, root: &Path) -> Result<Cost> {
    let (command, report) = (kg.command(root), tempfile::NamedTempFile::new()?);
    let mut timed = Command::new("time");
    timed.args(["--format=%U %M", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args()).args(["--format=json", "index"]);
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = timed.stdin(Stdio::null()).output().context("this needs GNU time")?;
    ensure!(output.status.success(), "kg failed: {}", String::from_utf8_lossy(&output.stderr));

    let report = fs::read_to_string(report.path())?;
    let (seconds, kibibytes) = report.trim().split_once(' ').context("this needs GNU time")?;
    let answer: Value = serde_json::from_slice(&output.stdout)?;
    Ok(Cost {
        user_seconds: seconds.parse::<f64>()?.max(TIME_RESOLUTION),
        megabytes: kibibytes.parse::<f64>()? * 1024.0 / 1e6,
        edges: answer["results"][0]["edges"].as_f64().context("kg gave no number of edges")?,
    })
}
