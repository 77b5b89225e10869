//! Reads a recorder's `answers.tsv`. The README describes the format.

use anyhow::{Context, Result, bail, ensure};
use kg_model::{Name, Position};

#[derive(Default)]
pub struct Answers {
    pub test_files: Vec<Name>,
    pub tests: Vec<Test>,
    pub functions: Vec<Function>,
    /// Only those that name their callee.
    pub calls: Vec<Call>,
}

pub struct Test {
    /// Its number in `test_files`.
    pub file: usize,
    pub name: Name,
    /// Where a test that is a closure starts. Its name is then only its title.
    pub line: Option<u32>,
}

pub struct Function {
    pub path: Name,
    pub line: u32,
    pub name: Name,
    /// The numbers of the test files, and of the tests, during which it was entered.
    pub files: Vec<usize>,
    pub tests: Vec<usize>,
}

pub struct Call {
    pub path: Name,
    pub position: Position,
    pub name: Name,
    pub target_path: Name,
    pub target_line: u32,
}

pub fn parse(text: &str) -> Result<Answers> {
    let (mut answers, mut file) = (Answers::default(), None);
    for (index, row) in text.lines().enumerate() {
        if !row.is_empty() && !row.starts_with('#') {
            answers.add_row(&mut file, row).with_context(|| format!("line {}", index + 1))?;
        }
    }
    ensure!(!answers.test_files.is_empty(), "no test file is listed");
    Ok(answers)
}

impl Answers {
    fn add_row(&mut self, file: &mut Option<Name>, row: &str) -> Result<()> {
        let path = file.clone().context("a `file` row must come first");
        match row.split('\t').collect::<Vec<_>>()[..] {
            ["tests", path] => self.test_files.push(path.into()),
            ["test", file, name, ref line @ ..] if line.len() <= 1 => {
                let file = file.parse()?;
                ensure!(file < self.test_files.len(), "there is no test file {file}");
                let line = line.first().map(|it| it.parse()).transpose()?;
                self.tests.push(Test { file, name: name.into(), line });
            }
            ["file", path] => *file = Some(path.into()),
            ["function", line, name, files, tests] => self.functions.push(Function {
                path: path?,
                line: line.parse()?,
                name: name.into(),
                files: numbers(files, self.test_files.len())?,
                tests: numbers(tests, self.tests.len())?,
            }),
            ["call", line, col, name, target, "named"] => {
                let (target_path, target_line) =
                    target.rsplit_once(':').context("a target must be `path:line`")?;
                self.calls.push(Call {
                    path: path?,
                    position: Position { line: line.parse()?, col: col.parse()? },
                    name: name.into(),
                    target_path: target_path.into(),
                    target_line: target_line.parse()?,
                });
            }
            ["call", _, _, _, _, "unnamed"] => {}
            _ => bail!("not a tests, test, file, function or call row with all its fields"),
        }
        Ok(())
    }
}

/// Reads `0-3,7`, or `-` for none.
fn numbers(ranges: &str, count: usize) -> Result<Vec<usize>> {
    let mut numbers = Vec::new();
    for range in ranges.split(',').filter(|&range| range != "-") {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (usize, usize) = (first.parse()?, last.parse()?);
        ensure!(last < count, "the range {range} goes beyond the {count} that are listed");
        numbers.extend(first..=last);
    }
    Ok(numbers)
}
