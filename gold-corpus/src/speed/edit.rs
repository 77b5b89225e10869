//! The edit that is timed: a new caller of a function, right below it, which moves all that follows.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::kg::Kg;

const CALLED_FUNCTIONS: &str = "\
    MATCH (s:Symbol {kind: 'function'})<-[:CALLS]-() \
    WHERE s.name = s.qualified_name AND NOT s.is_test \
    RETURN DISTINCT s.id AS id, s.name AS name, s.file AS file, s.language AS language, \
    s.start_line AS start_line, s.end_line AS end_line ORDER BY id";

#[derive(Clone, Deserialize)]
pub struct Function {
    pub id: String,
    pub name: String,
    file: String,
    language: String,
    start_line: usize,
    end_line: usize,
}

#[derive(Deserialize)]
struct Rows {
    results: Vec<Function>,
}

/// `count` top-level functions that have callers, one in each of as many files, evenly spread.
pub fn spread(kg: &Kg, root: &Path, count: usize) -> Result<Vec<Function>> {
    let all = kg.ask::<Rows>(root, &["cypher", CALLED_FUNCTIONS])?.results;
    let middles = all.chunk_by(|a, b| a.file == b.file).map(|file| &file[file.len() / 2]);
    let usable: Vec<_> = middles.filter(|it| it.stands_alone(root)).collect();
    ensure!(usable.len() >= count, "{} has too few files with functions", root.display());
    Ok((0..count).map(|at| usable[(2 * at + 1) * usable.len() / (2 * count)].clone()).collect())
}

impl Function {
    /// Returns the name of the new caller.
    pub fn add_caller(&self, root: &Path) -> Result<String> {
        let (path, name) = (root.join(&self.file), &self.name);
        let caller = format!("added_caller_of_{name}");
        let added = match self.language.as_str() {
            "python" => format!("\n\ndef {caller}():\n    {name}()\n"),
            "go" => format!("\nfunc {caller}() {{\n\t{name}()\n}}\n"),
            "rust" => format!("\nfn {caller}() {{\n    {name}();\n}}\n"),
            _ => format!("\nfunction {caller}() {{\n  {name}();\n}}\n"),
        };
        let text = fs::read_to_string(&path)?;
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        lines.insert(self.end_line, &added);
        fs::write(path, lines.concat())?;
        Ok(caller)
    }

    /// Whether it is declared once, at the margin, with an empty line after it.
    fn stands_alone(&self, root: &Path) -> bool {
        let text = fs::read_to_string(root.join(&self.file)).unwrap_or_default();
        let line = |number: usize| text.lines().nth(number - 1);
        !self.id.contains('~')
            && line(self.start_line).is_some_and(|it| !it.starts_with(char::is_whitespace))
            && line(self.end_line + 1) == Some("")
    }
}
