//! The edits that are timed. Each adds a call of a function.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::kg::Kg;

const CALLED_FUNCTIONS: &str = "\
    MATCH (s:Symbol {kind: 'function'})<-[:CALLS]-() \
    WHERE s.name = s.qualified_name AND NOT s.is_test \
    AND (s.exported OR s.language IN ['python', 'go', 'rust']) \
    RETURN DISTINCT s.id AS id, s.name AS name, s.file AS file, s.language AS language, \
    s.start_line AS start_line, s.end_line AS end_line ORDER BY id";

#[derive(Clone, Copy)]
pub enum Edit {
    /// A new function right below it, which moves all that follows.
    NewFunction,
    NewFile,
    /// At the end of its own body.
    InBody,
}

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
    /// Returns a word that stands in the new call's line, or names its caller.
    pub fn add_call(&self, root: &Path, edit: Edit) -> Result<String> {
        let (path, name, language) = (root.join(&self.file), &self.name, self.language.as_str());
        let (text, word) = (fs::read_to_string(&path)?, format!("added_for_{name}"));
        let caller = match language {
            "python" => format!("\n\ndef {word}():\n    {name}()\n"),
            "go" => format!("\nfunc {word}() {{\n\t{name}()\n}}\n"),
            "rust" => format!("\nfn {word}() {{\n    {name}();\n}}\n"),
            "c" => format!("\nvoid {word}(void) {{\n\t{name}();\n}}\n"),
            _ => format!("\nfunction {word}() {{\n  {name}();\n}}\n"),
        };
        let (line, added) = match edit {
            Edit::NewFunction => (self.end_line, caller),
            Edit::InBody if language == "python" => {
                (self.end_line, format!("    {name}()  # {word}\n"))
            }
            // The semicolon ends an expression that stands last in the body.
            Edit::InBody if language == "rust" => {
                (self.end_line - 1, format!("    ; {name}(); // {word}\n"))
            }
            Edit::InBody => (self.end_line - 1, format!("    {name}(); // {word}\n")),
            Edit::NewFile => {
                let [stem, extension] =
                    [path.file_stem(), path.extension()].map(|it| it.unwrap_or_default().display());
                let head = match language {
                    "python" if stem.to_string() == "__init__" => format!("from . import {name}"),
                    "python" => format!("from .{stem} import {name}"),
                    "go" => text.lines().find(|it| it.starts_with("package ")).unwrap_or("").into(),
                    "rust" => format!("use super::{name};"),
                    "c" => String::new(),
                    _ => format!("import {{ {name} }} from \"./{stem}\";"),
                };
                fs::write(
                    path.with_file_name(format!("{word}.{extension}")),
                    head + "\n" + &caller,
                )?;
                if language != "rust" {
                    return Ok(word);
                }
                (self.end_line, format!("#[path = \"{word}.rs\"]\nmod {word};\n"))
            }
        };
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        lines.insert(line, &added);
        fs::write(path, lines.concat())?;
        Ok(word)
    }

    /// Whether it is declared once, at the margin, with an empty line after it. Its body must not have
    /// its name, since a local of that name would take the new call.
    fn stands_alone(&self, root: &Path) -> bool {
        let text = fs::read_to_string(root.join(&self.file)).unwrap_or_default();
        let line = |number: usize| text.lines().nth(number - 1);
        let ends_alone = self.language == "python" || line(self.end_line) == Some("}");
        let own = text.lines().take(self.end_line).skip(self.start_line - 1);
        let mentions = own.map(|it| it.matches(&self.name).count());
        !self.id.contains('~')
            && self.end_line > self.start_line
            && ends_alone
            && mentions.sum::<usize>() == 1
            && line(self.start_line).is_some_and(|it| !it.starts_with(char::is_whitespace))
            && line(self.end_line + 1) == Some("")
    }
}
