//! What a family of languages offers to other checkouts, and which changes break them.

use kg_model::facts::Parameter;
use kg_model::occurrence::is_in_word;
use kg_model::{FileFacts, Flag, Symbol, SymbolIx, SymbolKind};

use crate::conventions::lists;
use crate::packaging::Packaging;

pub struct Api {
    pub offer: Offer,
    pub(crate) packaging: Option<Packaging>,
    pub scip_paths: ScipPaths,
    pub types: TypeChange,
    /// Whether it is marked as no part of the API, although it can be named.
    pub is_hidden: fn(&Declared) -> bool,
    /// Whether implementers of the second must supply the first.
    pub is_required: fn(&Declared, &Declared) -> bool,
    /// Whether a member or a base that outside code cannot name keeps it from implementing a type.
    pub private_parts_seal: bool,
    /// Whether outside code may list all of a type's fields or variants, so that a new one breaks it.
    pub is_exhaustive: fn(&Declared) -> bool,
    /// What users may rely on, such as a derived trait. Taking one away breaks them.
    pub promises: fn(&Declared) -> Vec<String>,
    /// What restricts users, such as `final`. Adding one breaks them.
    pub restrictions: fn(&Declared) -> Vec<String>,
    pub passing: fn(&Declared, &Parameter) -> Passing,
    /// The methods that take the value out of an optional one or a result.
    pub unwrappers: &'static str,
    /// A function by which a module or a class supplies the names that it does not declare.
    pub fallback_member: Option<&'static str>,
}

/// How other checkouts name its symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    /// Through the modules that [`Modules::published`](crate::modules::Modules::published) lists.
    Modules,
    /// By their namespaces alone.
    Names,
    /// As `Names`, and the declarations describe a wire format in which numbers stand for fields.
    Schema,
    /// kg does not know.
    Unknown,
}

/// What the namespaces in its indexer's SCIP symbols are.
#[derive(Clone, Copy)]
pub enum ScipPaths {
    /// The path that an import spells.
    Imports,
    /// The file or the module that declares the symbol, which users need not know. The function
    /// gives the name by which they import the package.
    Declarations(fn(&str) -> String),
}

/// What it means when a declared type is another than before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeChange {
    Breaks,
    /// The new type may accept all that the old did.
    MayBreak,
    /// Nothing enforces types.
    Harmless,
}

/// How a caller says which parameter an argument is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    ByPosition,
    ByName,
    Either,
}

/// A symbol with its text.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub symbol: &'a Symbol,
    pub signature: &'a str,
    /// From its first decorator up to its name.
    pub before: &'a str,
    /// From its name to the end of its last line.
    pub after: &'a str,
}

/// A file's text, with the start of each line.
pub struct Source {
    text: String,
    starts: Vec<usize>,
}

impl Source {
    pub fn new(text: String) -> Self {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { starts: [0].into_iter().chain(later).collect(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Empty past the end.
    pub fn line(&self, number: u32) -> &str {
        self.text[self.start(number)..self.start(number + 1)].trim_end_matches('\n')
    }

    pub fn declared<'a>(&'a self, facts: &'a FileFacts, at: SymbolIx) -> Declared<'a> {
        let symbol = &facts[at];
        let offset = |at: kg_model::Position| {
            let column = self.line(at.line).char_indices().nth(at.col as usize - 1);
            self.start(at.line) + column.map_or(0, |it| it.0)
        };
        let (name, mut start) = (offset(symbol.position), self.start(symbol.start_line));
        // Where a member shares a line with other declarations, their text is not its own.
        if symbol.parent.is_some_and(|it| {
            it != SymbolIx::MODULE && facts[it].position.line == symbol.position.line
        }) {
            start = self.text[..name].rfind(['{', ';', '}']).map_or(start, |at| start.max(at + 1));
        }
        Declared {
            symbol,
            signature: &facts.description(at).signature,
            before: self.text.get(start..name).unwrap_or_default(),
            after: self.text.get(name..self.start(symbol.end_line + 1)).unwrap_or_default(),
        }
    }

    fn start(&self, line: u32) -> usize {
        self.starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(self.text.len())
    }
}

impl<'a> Declared<'a> {
    /// The declaration of a schema's field or method, without its options.
    pub fn on_the_wire(&self) -> &'a str {
        self.signature.split(['[', '{', ';']).next().unwrap_or_default().trim()
    }

    /// The number that stands for a schema's field or variant.
    pub fn number(&self) -> Option<i64> {
        self.on_the_wire().split_once('=')?.1.trim().parse().ok()
    }

    /// Whether it has fields without names, as `struct Pair(pub u8, u8)` does.
    pub fn has_slots(&self) -> bool {
        !self.symbol.kind.is_function() && self.signature.ends_with(')')
    }

    pub fn has_private_slot(&self) -> bool {
        let slots = self
            .signature
            .split_once(self.symbol.name.as_str())
            .and_then(|it| it.1.split_once('('));
        let is_private = |slot: &str| !slot.trim_start().starts_with("pub ");
        self.symbol.kind == SymbolKind::Struct
            && slots.is_some_and(|it| it.1.split(',').any(is_private))
    }

    /// Those of the words in `list` that its signature has before its name.
    pub(crate) fn modifiers(&self, list: &str) -> Vec<String> {
        let words = self.signature.split(|it| !is_in_word(it));
        let before = words.take_while(|it| *it != self.symbol.name);
        before.filter(|it| lists(list, it)).map(String::from).collect()
    }

    pub(crate) fn has_modifier(&self, list: &str) -> bool {
        !self.modifiers(list).is_empty()
    }
}

/// For a language in which an interface's method needs a body unless it brings its own.
pub(crate) fn is_abstract(member: &Declared, owner: &Declared) -> bool {
    let Declared { symbol, .. } = member;
    let has_body = symbol.is_static || symbol.flags.has(Flag::DefaultMethod);
    symbol.flags.has(Flag::Abstract)
        || owner.symbol.kind.is_interface() && symbol.kind == SymbolKind::Method && !has_body
}

pub(crate) const OUTLINED: Api = Api {
    offer: Offer::Unknown,
    packaging: None,
    scip_paths: ScipPaths::Imports,
    types: TypeChange::MayBreak,
    is_hidden: |_| false,
    is_required: |_, _| false,
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |_| Vec::new(),
    restrictions: |_| Vec::new(),
    passing: |_, _| Passing::ByPosition,
    unwrappers: "",
    fallback_member: None,
};
