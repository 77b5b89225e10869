//! The tokens that finding and reading code takes, by the method that jCodeMunch publishes.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use kg_model::RepoPath;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::kg::Kg;
use crate::report::{cells, columns};
use crate::server::Server;

const QUERIES: [&str; 5] =
    ["router route handler", "middleware", "error exception", "request response", "context bind"];
const HITS: usize = 5;
const READ: usize = 3;

/// The method's baseline searches only what that tool would index: source and these.
const OTHER_EXTENSIONS: [&str; 8] = ["css", "ejs", "html", "json", "sh", "toml", "yaml", "yml"];
const SKIPPED_FOLDERS: [&str; 5] = ["build", "dist", "fixtures", "testdata", "vendor"];
const MAX_FILE_BYTES: usize = 512_000;

#[derive(clap::Args)]
pub struct Tokens {
    /// The checkouts to ask about
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// A build of kg
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
    /// Also ask this jcodemunch-mcp, with its sharing and telemetry off
    #[arg(long, value_name = "FILE")]
    jcodemunch: Option<PathBuf>,
}

struct Rival {
    server: Server,
    repo: Value,
    _home: TempDir,
}

impl Tokens {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (kg, tokenizer) = (Kg::new(&self.kg)?, tiktoken_rs::cl100k_base()?);
        let count =
            |texts: &[String]| texts.iter().map(|text| tokenizer.encode_ordinary(text).len()).sum();
        let mut lines =
            vec![cells(&["checkout", "query", "baseline", "kg", "jcodemunch", "kg read"])];
        let mut totals = [0; 3];
        for folder in &self.folders {
            let root = folder
                .canonicalize()
                .with_context(|| format!("cannot open {}", folder.display()))?;
            let (files, mut server) = (baseline_files(&root)?, kg.serve(&root)?);
            let mut rival =
                self.jcodemunch.as_deref().map(|binary| Rival::start(binary, &root)).transpose()?;
            for query in QUERIES {
                let (replies, read) = ask_kg(&mut server, query)?;
                let rivals =
                    rival.as_mut().map(|rival| rival.ask(query)).transpose()?.unwrap_or_default();
                let counts: [usize; 3] =
                    [count(&baseline(&files, query)), count(&replies), count(&rivals)];
                (0..3).for_each(|column| totals[column] += counts[column]);
                let name = root.file_name().unwrap_or_default().to_string_lossy();
                lines.push(
                    [cells(&[&name, query]), counts.map(shown).into(), vec![read.join(", ")]]
                        .concat(),
                );
            }
        }
        let ratio = |total: usize| {
            if total == 0 { "-".into() } else { format!("{:.1}x", totals[0] as f64 / total as f64) }
        };
        lines.push([cells(&["total", ""]), totals.map(shown).into()].concat());
        lines.push([cells(&["saving", ""]), totals.map(ratio).into()].concat());
        Ok(columns(&lines, out)?)
    }
}

fn shown(tokens: usize) -> String {
    if tokens == 0 { "-".into() } else { tokens.to_string() }
}

/// The replies, and the names of the symbols that were read.
fn ask_kg(server: &mut Server, query: &str) -> Result<(Vec<String>, Vec<String>)> {
    let search = json!({"query": [query], "limit": HITS});
    let (mut replies, mut names) = (vec![server.ask("search", search.clone())?], Vec::new());
    for hit in server.json("search", search)?["results"].as_array().into_iter().flatten().take(READ)
    {
        replies
            .push(server.ask("read", json!({"targets": [hit["id"]], "full": true, "budget": 0}))?);
        names.extend(hit["qualified_name"].as_str().map(str::to_owned));
    }
    Ok((replies, names))
}

fn baseline_files(root: &Path) -> Result<Vec<(RepoPath, String)>> {
    let is_searched = |path: &RepoPath| {
        (kg_languages::language_of(path).is_some()
            || path.extension().is_some_and(|it| OTHER_EXTENSIONS.contains(&it)))
            && !path.folder().as_str().split('/').any(|folder| SKIPPED_FOLDERS.contains(&folder))
            && !path.as_str().ends_with(".min.js")
    };
    let paths = kg_ingest::list_files(root)?.into_iter().filter(is_searched);
    let read =
        paths.filter_map(|path| Some((path.clone(), kg_ingest::read_text(root, &path).ok()?)));
    Ok(read.filter(|(_, text)| text.len() <= MAX_FILE_BYTES).collect())
}

/// The list of the files that have a word of `query`, and those with the most such lines, whole.
fn baseline(files: &[(RepoPath, String)], query: &str) -> Vec<String> {
    let matching = |text: &str| {
        text.to_lowercase()
            .lines()
            .filter(|line| query.split(' ').any(|it| line.contains(it)))
            .count()
    };
    let mut found: Vec<_> = files
        .iter()
        .map(|(path, text)| (matching(text), path, text))
        .filter(|it| it.0 > 0)
        .collect();
    found.sort_by_key(|&(lines, path, _)| (std::cmp::Reverse(lines), path));
    let list = found.iter().map(|(_, path, _)| format!("{path}\n")).collect();
    [list].into_iter().chain(found.iter().take(READ).map(|(.., text)| (*text).clone())).collect()
}

impl Rival {
    fn start(binary: &Path, root: &Path) -> Result<Self> {
        let home = TempDir::new()?;
        let settings = json!({
            "share_savings": false, "perf_telemetry_enabled": false, "use_ai_summaries": false, "tool_surface": "full",
        });
        fs::write(home.path().join("config.jsonc"), settings.to_string())?;
        let mut command = Command::new(std::path::absolute(binary)?);
        command.arg("serve").current_dir(root).stderr(Stdio::null());
        command.env("HOME", home.path()).env("CODE_INDEX_PATH", home.path());
        command.env("JCODEMUNCH_SHARE_SAVINGS", "0").env("JCODEMUNCH_PERF_TELEMETRY", "0");
        let mut server = Server::start(&mut command).context("cannot start jcodemunch-mcp")?;
        let indexed =
            server.ask("index_folder", json!({"path": root, "use_ai_summaries": false}))?;
        Ok(Self {
            server,
            repo: serde_json::from_str::<Value>(&indexed)?["repo"].take(),
            _home: home,
        })
    }

    /// Its search is counted in its default form, which is shorter than its JSON.
    fn ask(&mut self, query: &str) -> Result<Vec<String>> {
        let search = json!({"repo": self.repo, "query": query, "max_results": HITS, "detail_level": "standard"});
        let mut replies = vec![self.server.ask("search_symbols", search.clone())?];
        for hit in self.server.json("search_symbols", search)?["results"]
            .as_array()
            .into_iter()
            .flatten()
            .take(READ)
        {
            replies.push(
                self.server
                    .ask("get_symbol_source", json!({"repo": self.repo, "symbol_id": hit["id"]}))?,
            );
        }
        Ok(replies)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_lists_every_match_and_reads_the_three_with_most_lines() {
        let files = [("a", "x"), ("b", "X y"), ("c", "x\ny"), ("d", "z"), ("e", "ax")];
        let files = files.map(|(path, text)| (RepoPath::new(path).unwrap(), text.to_owned()));
        assert_eq!(baseline(&files, "x y"), ["c\na\nb\ne\n", "x\ny", "x", "X y"]);
    }
}
