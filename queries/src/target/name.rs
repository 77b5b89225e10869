//! Matches symbols against a name as people type it.

use kg_model::SymbolKind;
use kg_reply::Error;
use serde_json::json;

use super::spelling;
use crate::target::symbol::Symbol;
use crate::{Context, shipped};

/// `Next`, `Context.Next`, `walk::Builder::new`, `Gson.toJson(Object)` or `parse#function`.
pub(super) struct TypedName {
    /// Joined by `.`, whatever separator was typed.
    pub dotted: String,
    /// What picks one overload or one trait's item, without spaces. May be empty.
    distinction: String,
    kind: Option<SymbolKind>,
    /// Stands for the package at the top of the checkout.
    root_name: String,
}

impl TypedName {
    /// As typed, and then in kg's own spelling: a name may itself hold any character.
    pub fn readings(context: &Context, typed: &str) -> [Self; 2] {
        let typed = typed.trim();
        let kind =
            typed.rsplit_once('#').and_then(|(rest, kind)| Some((rest, SymbolKind::parse(kind)?)));
        let (name, kind) = (kind.map_or(typed, |(name, _)| name), kind.map(|(_, kind)| kind));
        [name, &spelling::plain(name)].map(|name| Self::new(context, name, kind))
    }

    fn new(context: &Context, name: &str, kind: Option<SymbolKind>) -> Self {
        // A part that starts with a bracket is itself a name, such as `<module>`, and so is `operator<`.
        let after_operator = name.rfind("operator").map_or(0, |at| {
            let rest = &name[at + "operator".len()..];
            let rest = rest.strip_prefix("()").unwrap_or(rest.trim_start_matches(['<', '~']));
            name.len() - rest.len()
        });
        let marks = name.match_indices(['(', '<', '~']).map(|(at, _)| at);
        let mut marks =
            marks.filter(|&at| at >= after_operator || !name[..at].contains("operator"));
        let end = marks.find(|&at| at > 0 && !name[..at].ends_with(['.', ':']));
        // `get/2` is the `get` with two parameters.
        let arity = name.rfind('/').filter(|&at| name[at + 1..].parse::<u8>().is_ok());
        let end = end.or(arity).unwrap_or(name.len());
        Self {
            dotted: name[..end].replace("::", "."),
            distinction: name[end..].replace(' ', ""),
            kind,
            root_name: context
                .root()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        }
    }

    pub fn last(&self) -> &str {
        self.dotted.rsplit('.').next().unwrap_or_default()
    }

    /// Every symbol that this could select.
    pub fn namesakes(&self, context: &Context) -> Result<Vec<Symbol>, Error> {
        context.rows(shipped::SYMBOLS_NAMED, json!({"names": [self.last(), self.dotted]}))
    }

    /// A bare name matches at any depth: a function does not win over methods of its name.
    pub fn select(&self, symbols: Vec<Symbol>) -> Vec<Symbol> {
        if self.dotted.contains('.') {
            return self.select_exact_first(symbols);
        }
        self.narrow(symbols.into_iter().filter(|symbol| self.ends(symbol)).collect())
    }

    /// The matches of the strictest reading that has any.
    pub fn select_exact_first(&self, symbols: Vec<Symbol>) -> Vec<Symbol> {
        let readings = [Self::equals, Self::ends, Self::names_through_module];
        let matches = readings.into_iter().map(|reading| {
            self.narrow(symbols.iter().filter(|symbol| reading(self, symbol)).cloned().collect())
        });
        matches.into_iter().find(|matches| !matches.is_empty()).unwrap_or_default()
    }

    fn equals(&self, symbol: &Symbol) -> bool {
        dotted(symbol) == self.dotted
    }

    fn ends(&self, symbol: &Symbol) -> bool {
        symbol.name == self.dotted || strip_last_parts(&dotted(symbol), &self.dotted).is_some()
    }

    /// `routing.APIRouter` or `binding.Default`: the end of a file's or folder's path comes first.
    fn names_through_module(&self, symbol: &Symbol) -> bool {
        let own = dotted(symbol);
        // Outside its file, `exports.x` is written `file.x`.
        let mut names = [own.as_str(), own.trim_start_matches("exports.")].into_iter();
        let Some(module) = names.find_map(|name| strip_last_parts(&self.dotted, name)) else {
            return false;
        };
        let module = module.strip_prefix("crate.").unwrap_or(module);
        let path = format!("{}/{}", self.root_name, symbol.file.folder()).replace('-', "_");
        let parts = path.split('/').filter(|part| !matches!(*part, "" | "src"));
        let folder = parts.collect::<Vec<_>>().join(".");
        let file = format!("{folder}.{}", symbol.file.stem());
        [folder, file].iter().any(|path| strip_last_parts(path, module).is_some())
    }

    fn narrow(&self, mut matches: Vec<Symbol>) -> Vec<Symbol> {
        matches.retain(|symbol| self.kind.is_none_or(|kind| kind == symbol.kind));
        // A type stands for its constructors, which in Java share its name.
        if self.distinction.is_empty() && matches.iter().any(|symbol| symbol.kind.is_type()) {
            matches.retain(|symbol| symbol.kind != SymbolKind::Constructor);
        }
        if self.distinction.is_empty() {
            return matches;
        }
        let typed = self.distinction.as_str();
        let is_exact = matches.iter().any(|symbol| distinction(symbol) == typed);
        matches.retain(|symbol| match distinction(symbol).as_str() {
            // People write `run()` for any function.
            "" => typed == "()" || typed.starts_with('/'),
            own if is_exact => own == typed,
            own => spelling::is_alike(typed, own),
        });
        matches
    }
}

fn distinction(symbol: &Symbol) -> String {
    symbol.distinct_name().get(symbol.qualified_name.len()..).unwrap_or("").replace(' ', "")
}

fn dotted(symbol: &Symbol) -> String {
    symbol.qualified_name.replace("::", ".")
}

/// What precedes `parts` in `whole`, if `whole` ends with exactly those dotted parts.
fn strip_last_parts<'a>(whole: &'a str, parts: &str) -> Option<&'a str> {
    match whole.strip_suffix(parts)? {
        "" => Some(""),
        rest => rest.strip_suffix('.'),
    }
}
