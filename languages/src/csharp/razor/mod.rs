//! Razor: markup with C# in it, of which the compiler makes one class.
//!
//! `scanner` takes the C# out of the markup, and C#'s own walk reads it. `placement` works out the
//! class's namespace and usings, which follow from other files.

mod code;
mod elements;
mod placement;
pub(super) mod scanner;

use ecow::eco_format;
use kg_model::facts::{Flag, Meaning};
use kg_model::{FileFacts, Language, Name, RepoPath, SymbolIx};

pub(super) use self::placement::Placements;
use super::{FAMILY, conventions, semantics, walk};
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Parser, Reader};

const RAZOR: Language = crate::named("razor");
/// The file's class, which is its first symbol.
const CLASS: SymbolIx = SymbolIx::new(1);
/// Stands for the namespace, and for the class's name, until the file's path is known.
pub(super) const UNPLACED: &str = "?";
/// How many namespaces around its own a file sees. Until they are placed, `?1` stands for the nearest.
pub(super) const OUTER_NAMESPACES: usize = 8;

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "razor",
    graph_name: "razor",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["razor", "cshtml"]),
    reader: Reader {
        parser: if cfg!(feature = "lang-csharp") { Parser::Own } else { Parser::LeftOut },
        branches: &[],
        query: "",
        read: walk::razor::read,
        flags: conventions::flags,
        name_after: Some(name_after),
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

/// Gives the class the name of its file. Doing it again changes nothing.
fn name_after(path: &RepoPath, facts: &mut FileFacts) {
    let class = facts.symbols.get(CLASS.index());
    let Some(class) = class.filter(|it| it.flags.has(Flag::NamedAfterFile)) else { return };
    let stem = path.file_name().rsplit_once('.').map_or("", |it| it.0);
    let (old, name) = (class.name.clone(), as_identifier(stem));
    let name = eco_format!("{name}{}", old.find('`').map_or("", |at| &old[at..]));
    for symbol in &mut facts.symbols[CLASS.index()..] {
        let rest = symbol.qualified_name.strip_prefix(old.as_str()).unwrap_or_default();
        symbol.qualified_name = eco_format!("{name}{rest}");
    }
    // No code can name the class of a view.
    let bound = if is_view(path) { eco_format!("<{name}>") } else { name.clone() };
    for binding in facts.bindings.iter_mut().filter(|it| it.meaning == Meaning::Symbol(CLASS)) {
        binding.name = bound.clone();
    }
    facts.description_mut(CLASS).signature =
        format!("{} {name}", if is_view(path) { "view" } else { "component" });
    let class = &mut facts[CLASS];
    (class.name, class.is_partial) = (name, !is_view(path));
}

fn is_view(path: &RepoPath) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("cshtml"))
}

/// As the compiler spells the name of a file or a folder: `my-cart` is `my_cart`.
fn as_identifier(name: &str) -> Name {
    name.chars().map(|it| if it.is_alphanumeric() { it } else { '_' }).collect()
}
