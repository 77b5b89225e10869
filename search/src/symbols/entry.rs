//! What the index keeps of a symbol, and which text it is found by.

use kg_languages::HasSpec;
use kg_languages::semantics::Reexports;
use kg_model::facts::{Binding, Meaning};
use kg_model::{
    Description, FileFacts, Name, RepoPath, Role, SourceFile, Symbol, SymbolKind, symbol_ids,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::ranked::Document;

/// Only this many lines of a body are indexed, since a longer one is usually a table of data.
const MAX_BODY_LINES: usize = 600;
/// A longer line is data too, and would be indexed again for every symbol on it.
const MAX_LINE_BYTES: usize = 2000;
const MAX_SUMMARY_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub name: Name,
    pub qualified_name: Name,
    pub kind: SymbolKind,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub signature: String,
    /// The first sentence of its documentation.
    pub summary: String,
    pub decorators: Vec<Name>,
    pub is_test: bool,
    /// A hash of everything that its [passage](crate::semantic::Passage) is made from.
    pub content: [u8; 16],
}

/// Visits each symbol of `file`, whose text has these lines.
pub(super) fn visit<E>(
    file: &SourceFile,
    lines: &[&str],
    mut visit: impl FnMut(Entry, &Document) -> Result<(), E>,
) -> Result<(), E> {
    let SourceFile { path, role, facts } = file;
    let without_extension =
        path.as_str().rsplit_once('.').map_or(path.as_str(), |(start, _)| start);
    let (bodies, reexports) = (bodies(&facts.symbols, lines), reexports(file));
    let symbols = facts.symbols.iter().zip(symbol_ids(path, facts)).zip(bodies);
    for (((symbol, id), mut body), shown) in symbols.zip(facts.descriptions.peek().iter()) {
        let Description { signature, doc } = shown;
        let (summary, content) = (summary(doc), content(path, symbol, doc, &body));
        body.retain(|line| !repeats_macro(symbol, signature, line));
        let owner = symbol.qualified_name.strip_suffix(symbol.name.as_str()).unwrap_or_default();
        let document = Document {
            name: if symbol.kind == SymbolKind::Module { path.stem() } else { &symbol.name },
            owner,
            path: without_extension,
            signature,
            summary: &summary,
            doc,
            body,
            reexports: if symbol.kind == SymbolKind::Module {
                reexports.iter().map(Name::as_str).collect()
            } else {
                Vec::new()
            },
        };
        let entry = Entry {
            id,
            name: symbol.name.clone(),
            qualified_name: symbol.qualified_name.clone(),
            kind: symbol.kind,
            line: symbol.position.line,
            start_line: symbol.start_line,
            end_line: symbol.end_line,
            signature: signature.clone(),
            summary: summary.clone(),
            decorators: symbol.decorators.to_vec(),
            is_test: symbol.is_test || *role == Role::Test,
            content,
        };
        visit(entry, &document)?;
    }
    Ok(())
}

/// Where every import can be imported again, only a package's own file means it.
fn reexports(SourceFile { path, facts, .. }: &SourceFile) -> Vec<Name> {
    match facts.language.spec().rules.semantics.imports.reexports {
        Reexports::Listed { package_file } if path.stem() != package_file => Vec::new(),
        _ => reexporting(facts).into_iter().map(|it| it.name).collect(),
    }
}

/// The bindings that the index reads. Facts that are cut down to their symbols must keep these.
pub fn reexporting(facts: &FileFacts) -> Vec<Binding> {
    let is_reexport = |it: &&Binding| matches!(it.meaning, Meaning::Alias { reexported: true, .. });
    facts.bindings.peek().iter().filter(is_reexport).cloned().collect()
}

/// Whether a line only repeats a macro's signature, like `#define FLAG 1`. Headers can hold
/// millions of those, so they are not indexed twice.
fn repeats_macro(symbol: &Symbol, signature: &str, line: &str) -> bool {
    symbol.kind == SymbolKind::Macro && line.split_whitespace().eq(signature.split_whitespace())
}

/// The first sentence of `doc`, on one line.
pub fn summary(doc: &str) -> String {
    let lines = doc.trim_start().lines().map(str::trim);
    let paragraph = lines.take_while(|line| !line.is_empty() && !line.starts_with(['@', ':']));
    let mut text = Vec::from_iter(paragraph).join(" ");
    let is_end =
        |&(at, _): &(usize, &str)| !["e.g", "i.e"].iter().any(|it| text[..at].ends_with(it));
    let sentence = text.match_indices(". ").find(is_end).map_or(text.len(), |(at, _)| at + 1);
    let most = text.char_indices().nth(MAX_SUMMARY_CHARS).map_or(text.len(), |(at, _)| at);
    text.truncate(sentence.min(most));
    text
}

/// The lines of each symbol's body. A type or a module does not get the lines of its functions and
/// types, so that a class is not found by the words of its methods.
pub(crate) fn bodies<'a>(symbols: &[Symbol], lines: &[&'a str]) -> Vec<Vec<&'a str>> {
    let span = |symbol: &Symbol| {
        (symbol.start_line as usize).saturating_sub(1).min(lines.len())
            ..(symbol.end_line as usize).min(lines.len())
    };
    let is_data = |symbol: &Symbol| symbol.kind.is_data() || symbol.kind == SymbolKind::Variant;
    let mut owners = vec![0; lines.len()];
    for (at, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| !is_data(symbol)) {
        span(symbol).for_each(|line| owners[line] = at);
    }
    let body = |(at, symbol): (usize, &Symbol)| {
        let owner =
            if is_data(symbol) { owners.get(span(symbol).start).copied() } else { Some(at) };
        let is_own = |&line: &usize| symbol.kind.is_function() || Some(owners[line]) == owner;
        let own = span(symbol).filter(is_own).take(MAX_BODY_LINES).map(|line| lines[line]);
        own.filter(|line| line.len() <= MAX_LINE_BYTES).collect()
    };
    symbols.iter().enumerate().map(body).collect()
}

pub(crate) fn content(path: &RepoPath, symbol: &Symbol, doc: &str, body: &[&str]) -> [u8; 16] {
    let mut hasher = Xxh3Default::new();
    for text in [path.stem(), &symbol.qualified_name, doc].iter().chain(body) {
        hasher.update(text.as_bytes());
        hasher.update(b"\n");
    }
    hasher.digest128().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_data_is_in_no_body() {
        let mut function = Symbol::new("f", SymbolKind::Function, kg_model::Position::START);
        function.end_line = 2;
        assert_eq!(bodies(&[function], &["def f():", &"1, ".repeat(999)]), [["def f():"]]);
    }

    #[test]
    fn a_summary_is_the_first_sentence() {
        assert_eq!(
            summary("\nReads a\n file, e.g. a log. Then more."),
            "Reads a file, e.g. a log."
        );
        assert_eq!(summary("Adds\n@param a"), "Adds");
        assert_eq!(summary(&"é".repeat(999)).chars().count(), MAX_SUMMARY_CHARS);
    }
}
