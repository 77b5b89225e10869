//! Renames one declaration at a time, and sets what `kg changes` names beside what a text search finds.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use kg_model::occurrence::word_of;
use kg_model::{Checkout, Position, Role, SourceFile, SymbolKind};
use serde::Deserialize;

use crate::kg::Kg;

const SUFFIX: &str = "Renamed";
const MAX_CHARACTERS_QUOTED: usize = 140;

#[derive(clap::Args)]
pub struct Renames {
    /// A git repository. The renames are made in a clone
    #[arg(value_name = "DIR")]
    project: PathBuf,
    /// The binary to ask
    #[arg(long, value_name = "FILE")]
    kg: PathBuf,
    /// How many declarations to rename
    #[arg(long, default_value_t = 30, value_name = "N")]
    declarations: usize,
    /// Chooses the declarations
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Deserialize)]
struct Reply {
    results: Vec<Change>,
    unexplained: Vec<Place>,
}

#[derive(Deserialize)]
struct Change {
    untouched_callers: Vec<Place>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Place {
    file: String,
    line: u32,
}

impl Renames {
    /// Prints each line with an old name as `use`, `unexplained` or `left out`, for a reader to judge.
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (kg, clone) = (Kg::new(&self.kg)?, tempfile::tempdir()?);
        let root = clone.path();
        let origin = std::path::absolute(&self.project)?;
        git(root, &["clone", "--quiet", "--", &origin.to_string_lossy(), "."])?;
        let checkout = kg_ingest::ingest(root)?;
        let symbols = shuffled_declarations(&checkout, self.seed).into_iter();
        let symbols = symbols.map(|(file, at)| (file, &file.facts.symbols[at]));
        let edits = symbols.filter_map(|(file, symbol)| {
            let (word, path) = (word_of(&symbol.name)?, file.path.on_disk(root));
            let text = fs::read_to_string(&path).ok()?;
            Some((file, symbol, word, path, renamed(&text, symbol.position, word)?, text))
        });
        for (file, symbol, word, path, new, old) in edits.take(self.declarations) {
            let (kind, name, line) = (symbol.kind, &symbol.qualified_name, symbol.position.line);
            writeln!(out, "## {kind} {name}  {}:{line}", file.path)?;
            fs::write(&path, new)?;
            compare(kg.ask(root, &["changes", "--budget=0"])?, root, word, out)?;
            fs::write(&path, old)?;
        }
        Ok(())
    }
}

/// The declarations that a trial may rename, each as its file and its index among the file's symbols.
pub fn shuffled_declarations(checkout: &Checkout, seed: u64) -> Vec<(&SourceFile, usize)> {
    use SymbolKind::{Constructor, Module, Namespace};
    let own = checkout
        .files
        .iter()
        .filter(|file| file.role == Role::Src && file.facts.language.family().is_resolved());
    let all = own.flat_map(|file| (0..file.facts.symbols.len()).map(move |at| (file, at)));
    let mut declarations = Vec::from_iter(all.filter(|&(file, at)| {
        let symbol = &file.facts.symbols[at];
        !matches!(symbol.kind, Module | Namespace | Constructor) && !symbol.is_test
    }));
    fastrand::Rng::with_seed(seed).shuffle(&mut declarations);
    declarations
}

/// `None` where the name is not written there, as for a symbol that a macro makes.
fn renamed(text: &str, at: Position, word: &str) -> Option<String> {
    let lines = text.split_inclusive('\n');
    let start: usize = lines.clone().take(at.line as usize - 1).map(str::len).sum();
    let line = lines.clone().nth(at.line as usize - 1)?;
    let (col, _) = line.char_indices().nth(at.col as usize - 1)?;
    let end = start + col + line[col..].find(word)? + word.len();
    Some([&text[..end], SUFFIX, &text[end..]].concat())
}

fn compare(reply: Reply, root: &Path, word: &str, out: &mut impl Write) -> Result<()> {
    let uses: BTreeSet<_> = reply.results.into_iter().flat_map(|it| it.untouched_callers).collect();
    let unexplained = BTreeSet::from_iter(reply.unexplained);
    for found in git(root, &["grep", "-nwFIz", "-e", word])?.lines() {
        let [file, line, source] = found.splitn(3, '\0').collect::<Vec<_>>()[..] else { continue };
        let place = Place { file: file.to_owned(), line: line.parse()? };
        let list = match (uses.contains(&place), unexplained.contains(&place)) {
            (true, _) => "use",
            (_, true) => "unexplained",
            _ => "left out",
        };
        let source = String::from_iter(source.trim().chars().take(MAX_CHARACTERS_QUOTED));
        writeln!(out, "{list}\t{file}:{line}\t{source}")?;
    }
    Ok(())
}

fn git(root: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").current_dir(root).args(arguments).output();
    let output = output.context("cannot run git")?;
    // `grep` exits with 1 when it finds nothing.
    let problem = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 1)), "git failed: {problem}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
