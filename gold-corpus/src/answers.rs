//! Reads an oracle's `answers.tsv`. The README describes the format.

use anyhow::{Context, Result, bail, ensure};
use kg_model::Position;

/// What the compiler says about one file.
#[derive(Default)]
pub struct FileAnswers<'a> {
    pub path: &'a str,
    pub calls: Vec<Call<'a>>,
    pub extends: Vec<Base<'a>>,
    pub implements: Vec<Base<'a>>,
    pub imports: Vec<&'a str>,
}

pub struct Call<'a> {
    pub position: Position,
    pub name: &'a str,
    /// The line of the enclosing function's name, or 0 at top level.
    pub caller: u32,
    pub callee: Callee<'a>,
}

pub enum Callee<'a> {
    Declared(Declarations<'a>),
    External,
    Unjudged(&'a str),
}

pub struct Base<'a> {
    /// Of the subtype's name.
    pub line: u32,
    pub name: &'a str,
    pub base: Declarations<'a>,
}

/// The path and line of each declaration of one thing.
pub type Declarations<'a> = Vec<(&'a str, u32)>;

pub fn parse(text: &str) -> Result<Vec<FileAnswers<'_>>> {
    let mut files = Vec::new();
    for (index, row) in text.lines().enumerate() {
        if !row.is_empty() && !row.starts_with('#') {
            add_row(&mut files, row).with_context(|| format!("line {}", index + 1))?;
        }
    }
    ensure!(!files.is_empty(), "no file is listed");
    Ok(files)
}

fn add_row<'a>(files: &mut Vec<FileAnswers<'a>>, row: &'a str) -> Result<()> {
    let fields: Vec<_> = row.split('\t').collect();
    if let ["file", path] = fields[..] {
        files.push(FileAnswers { path, ..FileAnswers::default() });
        return Ok(());
    }
    let file = files.last_mut().context("a `file` row must come first")?;
    match fields[..] {
        ["call", line, col, name, caller, target] => file.calls.push(Call {
            position: Position { line: line.parse()?, col: col.parse()? },
            name,
            caller: caller.parse()?,
            callee: match target.strip_prefix("unjudged:") {
                Some(reason) => Callee::Unjudged(reason),
                None if target == "external" => Callee::External,
                None => Callee::Declared(declarations(target)?),
            },
        }),
        [kind @ ("extends" | "implements"), line, name, target] => {
            let bases = if kind == "extends" { &mut file.extends } else { &mut file.implements };
            bases.push(Base { line: line.parse()?, name, base: declarations(target)? });
        }
        ["import", path] => file.imports.push(path),
        _ => bail!("not a file, call, extends, implements or import row with all its fields"),
    }
    Ok(())
}

fn declarations(target: &str) -> Result<Declarations<'_>> {
    let places = target.split('|').map(|place| {
        let (path, line) = place.rsplit_once(':').context("a target must be `path:line`")?;
        Ok((path, line.parse()?))
    });
    places.collect()
}
