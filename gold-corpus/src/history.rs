//! Times kg's reading of a repository's history against git's, and compares what they count.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::kg::Kg;

/// How many times as long as `git log --numstat` kg may take.
const MAX_RATIO: f64 = 5.0;
const YEAR_SECONDS: i64 = 365 * 24 * 60 * 60;

#[derive(Args)]
pub struct History {
    /// A full clone with no uncommitted edits, which is only read
    folder: PathBuf,
    /// The kg binary to run
    #[arg(long, value_name = "PATH")]
    kg: PathBuf,
    /// How often to time each, in turns
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Instead, compare the commits of up to N files and N functions with those that git lists
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    compare: Option<u16>,
}

impl History {
    /// Returns the checks that failed.
    pub fn run(&self, out: &mut impl Write) -> Result<Vec<String>> {
        let kg = Kg::new(&self.kg)?;
        self.ask(&kg, &["index"])?;
        match self.compare {
            Some(most) => self.compare(&kg, most, out).map(|()| Vec::new()),
            None => self.time(&kg, out),
        }
    }

    /// kg's time is that of a whole `kg hotspots`, with the index built and no commit cached.
    fn time(&self, kg: &Kg, out: &mut impl Write) -> Result<Vec<String>> {
        let head: i64 = self.git(&["log", "-1", "--format=%ct"])?.trim().parse()?;
        let since = format!("--max-age={}", head - YEAR_SECONDS);
        let commits: u64 = self.git(&["rev-list", "--count", &since, "HEAD"])?.trim().parse()?;
        writeln!(out, "{commits} commits in the year up to HEAD")?;
        let mut ratios = Vec::new();
        for _ in 0..self.rounds {
            let (_, git) = timed(|| self.git(&["log", "--numstat", &since]))?;
            let (answer, cold) = timed(|| self.ask(kg, &["hotspots"]))?;
            let (_, warm) = timed(|| self.ask(kg, &["hotspots"]))?;
            let about = &answer["history"];
            let has_read_all = about["newly_read"].as_u64() >= Some(commits);
            ensure!(about["commits"] == commits && has_read_all, "kg read other commits: {about}");
            writeln!(out, "git log --numstat {git:.2} s, kg {cold:.2} s, kg again {warm:.2} s")?;
            ratios.push(cold / git);
            fs::remove_dir_all(kg.home().join("cache/indexes"))?;
            self.ask(kg, &["index"])?;
        }
        ratios.sort_by(f64::total_cmp);
        let ratio = ratios[ratios.len() / 2];
        writeln!(out, "median ratio {ratio:.2}")?;
        let too_slow = || format!("kg takes {ratio:.2} times git's time; the limit is {MAX_RATIO}");
        Ok((ratio >= MAX_RATIO).then(too_slow).into_iter().collect())
    }

    /// Keys are hashes, so the first by key are a fair sample.
    fn compare(&self, kg: &Kg, most: u16, out: &mut impl Write) -> Result<()> {
        let files = "MATCH (x:File) OPTIONAL MATCH (x)<-[:TOUCHED]-(c:Commit) \
                     RETURN x.key AS key, x.path AS name, ['--follow', '--', x.path] AS arguments";
        let functions = "MATCH (x:Symbol) WHERE x.kind IN ['function', 'method'] \
                         OPTIONAL MATCH (x)<-[:TOUCHED]-(c:Commit) RETURN x.key AS key, x.id AS name, \
                         ['-s', '-L' + string(x.start_line) + ',' + string(x.end_line) + ':' + x.file] \
                         AS arguments";
        for (what, query) in [("files, by --follow", files), ("functions, by -L", functions)] {
            let query = format!("{query}, collect(c.sha) AS shas ORDER BY key LIMIT {most}");
            let answer = self.ask(kg, &["cypher", &query])?;
            let rows = answer["results"].as_array().context("kg gave no results")?;
            let (mut equal, mut both, mut only_kg, mut only_git) = (0, 0, 0, 0);
            for row in rows {
                let mut arguments = vec!["log", "--no-merges", "--format=%H"];
                arguments.extend(texts(&row["arguments"]));
                let listed = self.git(&arguments)?;
                let git: BTreeSet<_> = listed.lines().filter(|line| is_sha(line)).collect();
                let kg: BTreeSet<_> = texts(&row["shas"]).collect();
                if kg == git {
                    equal += 1;
                } else {
                    writeln!(out, "  {}: kg {}, git {}", row["name"], kg.len(), git.len())?;
                }
                both += kg.intersection(&git).count();
                only_kg += kg.difference(&git).count();
                only_git += git.difference(&kg).count();
            }
            writeln!(
                out,
                "{what}: {equal} of {} have the same commits; \
                 {both} commits in both, {only_kg} only in kg, {only_git} only in git",
                rows.len()
            )?;
        }
        Ok(())
    }

    fn ask(&self, kg: &Kg, arguments: &[&str]) -> Result<Value> {
        kg.ask(&self.folder, arguments)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        output(Command::new("git").arg("-C").arg(&self.folder).args(arguments))
    }
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(output.status.success(), "{command:?} failed: {stderr}{stdout}");
    Ok(stdout.into_owned())
}

/// With the seconds that it took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let clock = Instant::now();
    Ok((work()?, clock.elapsed().as_secs_f64()))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn is_sha(line: &str) -> bool {
    line.len() == 40 && line.bytes().all(|byte| byte.is_ascii_hexdigit())
}
