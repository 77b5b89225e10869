//! Adds private functions and methods that nothing calls to a copy of a project.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use kg_model::{Checkout, Language, RepoPath, Role, SourceFile, Symbol, SymbolKind};
use sha2::{Digest, Sha256};

use crate::answers::{Callee, FileAnswers};
use crate::corpus::ProjectLanguage;

/// Each gets a function, a method, two functions that call each other, and two namesakes.
const FILES_PER_PROJECT: usize = 2;

pub struct Plant {
    pub name: String,
    pub file: RepoPath,
    pub line: u32,
    pub col: usize,
    /// Live code elsewhere has its name.
    pub is_namesake: bool,
    /// By another plant.
    pub is_called: bool,
}

pub fn plant(root: &Path, answers: &[FileAnswers]) -> Result<Vec<Plant>> {
    let checkout = kg_ingest::ingest(root)?;
    let is_judged = |file: &SourceFile| answers.iter().any(|it| it.path == file.path.as_str());
    let own = checkout.files.iter().filter(|file| file.role == Role::Src && is_judged(file));
    let mut hosts: Vec<_> = own.filter_map(|file| Some((file, host_type(file)?))).collect();
    hosts.sort_by_cached_key(|(file, _)| Sha256::digest(file.path.as_str()));
    let (mut live, mut plants) = (called_names(answers), Vec::new());
    for (number, (file, owner)) in hosts.into_iter().take(FILES_PER_PROJECT).enumerate() {
        let language = file.facts.language;
        let taken = words_in_sight(root, &checkout, file)?;
        live.retain(|name| is_private(name, language) && !taken.contains(*name));
        let lead = if matches!(language.as_str(), "python" | "javascript") { "_" } else { "" };
        let fresh = |stem| format!("{lead}planted{stem}{number}");
        let mut wanted = vec![
            (fresh("function"), None, false),
            (fresh("method"), None, true),
            (fresh("ping"), Some(fresh("pong")), false),
            (fresh("pong"), Some(fresh("ping")), false),
        ];
        let originals = wanted.len();
        for is_method in [true, false] {
            wanted.extend(live.pop().map(|name| (name.to_owned(), None, is_method)));
        }

        let text = kg_ingest::read_text(root, &file.path)?;
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        let mut added = Vec::new();
        for (name, callee, is_method) in &wanted {
            let code = declaration(language, name, callee.as_deref(), is_method.then_some(owner));
            let is_inside = match language.as_str() {
                "java" => true,
                "go" | "rust" => false,
                _ => *is_method,
            };
            added.push(match is_inside {
                true => add_member(&mut lines, owner, code, language),
                false => lines.push_mut(code).clone(),
            });
        }
        for (at, ((name, callee, _), code)) in wanted.into_iter().zip(added).enumerate() {
            let line = (1..).zip(&lines).find(|(_, line)| **line == code).map_or(0, |it| it.0);
            let col = code.find(&format!("{name}(")).unwrap_or_default() + 1;
            plants.push(Plant {
                name,
                col,
                file: file.path.clone(),
                line,
                is_namesake: at >= originals,
                is_called: callee.is_some(),
            });
        }
        fs::write(file.path.on_disk(root), lines.join("\n") + "\n")?;
    }
    Ok(plants)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// A top-level class or struct of several lines. With no bases, a namesake overrides nothing.
fn host_type(file: &SourceFile) -> Option<&Symbol> {
    let found = file.facts.described_symbols().find(|(it, shown)| {
        matches!(it.kind, SymbolKind::Class | SymbolKind::Struct)
            && it.name == it.qualified_name
            && (it.bases.is_empty() && it.generics.is_empty() && !shown.signature.contains('<'))
            && (!it.is_test && it.end_line > it.position.line + 1)
    });
    found.map(|(symbol, _)| symbol)
}

/// The names that the oracle saw called within the project, shuffled.
fn called_names<'a>(answers: &[FileAnswers<'a>]) -> Vec<&'a str> {
    let calls = answers.iter().flat_map(|file| &file.calls);
    let within = calls.filter(|call| matches!(call.callee, Callee::Declared(_)));
    let mut names = Vec::from_iter(within.map(|call| call.name).collect::<BTreeSet<_>>());
    names.sort_by_cached_key(|name| Sha256::digest(name));
    names
}

/// Where the name alone decides, a public one would be a library's API, and so not dead.
fn is_private(name: &str, language: Language) -> bool {
    words(name).eq([name])
        && match language.as_str() {
            "python" | "javascript" => name.starts_with('_') && !name.ends_with('_'),
            _ => name.starts_with(char::is_lowercase),
        }
}

/// The words that a new name could clash with: in Go those of the whole package.
fn words_in_sight(root: &Path, checkout: &Checkout, host: &SourceFile) -> Result<HashSet<String>> {
    let is_go = host.facts.language.as_str() == "go";
    let mut taken = HashSet::new();
    for file in &checkout.files {
        if file.path == host.path || (is_go && file.path.folder() == host.path.folder()) {
            taken.extend(words(&kg_ingest::read_text(root, &file.path)?).map(str::to_owned));
        }
    }
    Ok(taken)
}

/// On one line.
fn declaration(
    language: Language,
    name: &str,
    callee: Option<&str>,
    owner: Option<&Symbol>,
) -> String {
    let call = callee.map_or(String::new(), |callee| format!("{callee}(); "));
    match (language.as_str(), owner.map(|it| &it.name)) {
        ("go", Some(owner)) => format!("func (*{owner}) {name}() {{ {call}}}"),
        ("go", None) => format!("func {name}() {{ {call}}}"),
        ("rust", Some(owner)) => format!("impl {owner} {{ fn {name}(&self) {{ {call}}} }}"),
        ("rust", None) => format!("fn {name}() {{ {call}}}"),
        ("python", Some(_)) => format!("def {name}(self): {call}return 1"),
        ("python", None) => format!("def {name}(): {call}return 1"),
        ("java", Some(_)) => format!("private void {name}() {{ {call}}}"),
        ("java", None) => format!("private static void {name}() {{ {call}}}"),
        ("javascript", Some(_)) => format!("{name}() {{ {call}}}"),
        (_, Some(_)) => format!("private {name}() {{ {call}}}"),
        (_, None) => format!("function {name}() {{ {call}}}"),
    }
}

/// Returns the line as it was added, at the end of the body.
fn add_member(lines: &mut Vec<String>, owner: &Symbol, code: String, language: Language) -> String {
    let (header, end) = (owner.position.line as usize, owner.end_line as usize);
    let first = lines[header..end].iter().find(|line| line.starts_with(char::is_whitespace));
    let indent = first.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let line = format!("{indent}{code}");
    lines.insert(if language.as_str() == "python" { end } else { end - 1 }, line.clone());
    line
}

pub fn can_plant_in(language: ProjectLanguage) -> bool {
    use ProjectLanguage::*;
    matches!(language, Go | Java | Javascript | Python | Rust | Typescript)
}
