//! One version of a file, reduced to what tells whether each symbol changed.

use std::collections::BTreeSet;

use kg_languages::HasSpec;
use kg_languages::conventions::LineComments;
use kg_model::occurrence::is_in_word;
use kg_model::{Description, FileFacts, Name, RepoPath, Symbol, SymbolKind, symbol_ids};
use kg_project::Text;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// The module comes first.
    pub declarations: Vec<Declaration>,
    /// The words of its top-level imports, which are no part of the module's own lines.
    pub imported: BTreeSet<String>,
    pub has_problems: bool,
    pub interface_hash: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Declaration {
    pub id: String,
    /// Qualified.
    pub name: String,
    pub kind: SymbolKind,
    pub file: RepoPath,
    pub line: u32,
    pub signature: String,
    #[serde(skip)]
    pub own_name: Name,
    /// The signature without its name, its spaces and a variable's value.
    #[serde(skip)]
    pub(super) shape: String,
    /// Where a call cannot name them. The shape is then without them.
    #[serde(skip)]
    parameters: Vec<Name>,
    /// A hash of each line that is not a member's, blank, or a comment between declarations.
    #[serde(skip)]
    pub(super) own_lines: Vec<u32>,
    /// A hash of each of its lines, members included, without its name and indent.
    #[serde(skip)]
    pub(super) nameless_lines: Vec<u32>,
}

impl Outline {
    pub fn of(path: &RepoPath, text: &Text, facts: &FileFacts) -> Self {
        // With these, a symbol counts as modified when only its masked secret changed.
        let hashes = Vec::from_iter(text.line_hashes());
        let lines: Vec<_> = text.lines().collect();
        let line = |number: u32| lines.get(number as usize - 1).copied().unwrap_or_default();
        let (comments, imports) = (comment_lines(&lines, facts), import_lines(facts));
        let mut in_members = vec![BTreeSet::new(); facts.symbols.len()];
        for member in &facts.symbols {
            if let Some(parent) = member.parent {
                in_members[parent.index()].extend(member.start_line..=member.end_line);
            }
        }
        let declare =
            |(((symbol, shown), id), in_members): (((&Symbol, &Description), _), BTreeSet<u32>)| {
                let is_module = symbol.kind == SymbolKind::Module;
                let has_body = symbol.kind.is_function() || symbol.kind.is_data();
                let all =
                    (symbol.start_line..=symbol.end_line).filter(|&at| !line(at).trim().is_empty());
                let own = all.clone().filter(|at| match is_module {
                    true => !in_members.contains(at) && !imports.contains(at),
                    false => !in_members.contains(at) || *at == symbol.position.line,
                });
                let own = own.filter(|at| has_body || !comments.contains(at));
                let nameless = |at| FileFacts::hash_line(&without(line(at).trim(), &symbol.name));
                let parameters = positional_parameters(facts, symbol);
                Declaration {
                    id,
                    name: symbol.qualified_name.to_string(),
                    kind: symbol.kind,
                    file: path.clone(),
                    line: symbol.position.line,
                    signature: shown.signature.clone(),
                    own_name: symbol.name.clone(),
                    shape: shape(symbol, &shown.signature, &parameters),
                    parameters,
                    own_lines: own.map(|at| hashes[at as usize - 1]).collect(),
                    nameless_lines: all.map(nameless).collect(),
                }
            };
        let symbols = facts.described_symbols().zip(symbol_ids(path, facts)).zip(in_members);
        let words = imports.iter().flat_map(|&at| line(at).split(|it| !is_in_word(it)));
        Self {
            declarations: symbols.map(declare).collect(),
            imported: words.filter(|word| !word.is_empty()).map(str::to_owned).collect(),
            has_problems: !facts.problems.is_empty(),
            interface_hash: facts.interface_hash,
        }
    }
}

impl Declaration {
    /// A parameter may have another name, but none has changed places with another.
    pub(super) fn is_called_like(&self, other: &Self) -> bool {
        let has_moved =
            |(own, theirs): (&Name, &Name)| own != theirs && other.parameters.contains(own);
        self.shape == other.shape && !self.parameters.iter().zip(&other.parameters).any(has_moved)
    }

    /// Its id without the file.
    pub(super) fn local_id(&self) -> &str {
        &self.id[self.file.as_str().len()..]
    }
}

fn positional_parameters(facts: &FileFacts, symbol: &Symbol) -> Vec<Name> {
    let Some(&callable) = symbol.callables.last() else { return Vec::new() };
    (facts.language.spec().dialect.positional_parameters)(&facts[callable])
}

fn shape(symbol: &Symbol, signature: &str, parameters: &[Name]) -> String {
    let before_value = signature.split_once('=').filter(|_| symbol.kind.is_data());
    let declared = before_value.map_or(signature, |(declared, _)| declared);
    // A formatter adds a trailing comma when it breaks a list into lines.
    let nameless =
        parameters.iter().fold(without(declared, &symbol.name), |text, it| blanked(&text, it));
    nameless.replace(' ', "").replace(",)", ")")
}

/// `text` with `_` for the first whole word that is `name`. A later one may be a type.
fn blanked(text: &str, name: &str) -> String {
    let is_whole = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word)
    };
    match text.match_indices(name).find(is_whole) {
        Some((at, _)) => [&text[..at], "_", &text[at + name.len()..]].concat(),
        None => text.to_owned(),
    }
}

/// `text` without the whole words that are `name`.
fn without(text: &str, name: &str) -> String {
    let pieces = text.split_inclusive(|it| !is_in_word(it));
    let rest = pieces.map(|piece| {
        piece.strip_prefix(name).filter(|it| !it.starts_with(is_in_word)).unwrap_or(piece)
    });
    rest.collect()
}

/// The lines that hold only a comment, and no directive.
fn comment_lines(lines: &[&str], facts: &FileFacts) -> BTreeSet<u32> {
    let mut in_block = false;
    let is_comment = |&(_, line): &(u32, &str)| {
        let directives = match facts.language.family().spec().structure.comments {
            LineComments::Unknown => return false,
            LineComments::Hash => return line.starts_with('#'),
            LineComments::Slashes { directives } => directives,
        };
        if in_block || line.starts_with("/*") {
            in_block = !line.contains("*/");
            return in_block || line.ends_with("*/");
        }
        line.starts_with("//") && !directives.iter().any(|start| line.starts_with(start))
    };
    (1..).zip(lines.iter().map(|line| line.trim())).filter(is_comment).map(|(at, _)| at).collect()
}

fn import_lines(facts: &FileFacts) -> BTreeSet<u32> {
    let imports = facts.imports.iter().filter(|import| !import.deferred);
    let starts: BTreeSet<_> = imports.map(|import| import.position.line).collect();
    let holds_a_symbol = |first: u32, last: u32| {
        facts.symbols[1..].iter().any(|it| (first..=last).contains(&it.position.line))
    };
    let statements = facts.statements.iter().filter(|&lines| {
        starts.range(lines.clone()).next().is_some()
            && !holds_a_symbol(*lines.start(), *lines.end())
    });
    statements.flat_map(Clone::clone).collect()
}
