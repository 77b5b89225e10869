//! HTML, with the template languages that are written in it. Frameworks link what is read here.

mod angular;
mod browser;
mod elements;
mod expression;
mod go;
mod jinja;
mod thymeleaf;
mod tokens;
mod walk;

use std::ops::Range;

use kg_model::facts::template::{Notation, Template, Term};
use kg_model::{FileFacts, Flags, Language, Symbol, SymbolIx, SymbolKind};

use self::walk::Walk;
use crate::Syntax;
use crate::extract::outline::sheet::Sheet;
use crate::extract::text::Lines;
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Parser, Reader};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "html",
    graph_name: "html",
    is_code: false,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&[
        "html", "htm", "jinja", "jinja2", "j2", "tmpl", "gohtml", "gotmpl",
    ]),
    reader: Reader {
        parser: Parser::Own,
        branches: &[],
        query: "",
        read: |language, source| Ok(read(language, source)),
        flags: |_, _| Flags::NONE,
        name_after: None,
        text_syntax: Some(Syntax::Markup),
    },
    rules: &outlined::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("html", |_, _| false);

const LINKS_NAME: &str = "<links>";

/// The template in this part of `source`, unless it says nothing that could be linked.
pub(crate) fn template(
    source: &str,
    part: Range<usize>,
    lines: &Lines<'_>,
    owner: SymbolIx,
) -> Option<Template> {
    let notation = notation_of(source.get(part.clone())?);
    let tags = elements::template_tags(source, part.clone(), notation);
    let elements = elements::of(source, part.clone(), &tags);
    let mut walk = Walk::new(source, lines);
    match notation {
        Notation::Statements => walk.jinja(&tags),
        Notation::Actions => walk.go(&tags),
        Notation::Attributes => walk.thymeleaf(&elements),
        Notation::Bindings => walk.angular(&elements),
    }
    walk.browser(&elements);
    let terms = walk.finish();
    (terms.len() > 1).then_some(Template { owner, links: owner, notation, terms })
}

fn read(language: Language, source: &str) -> FileFacts {
    let Sheet { mut facts, lines } = Sheet::new(language, source);
    let Some(mut template) = template(source, 0..source.len(), &lines, SymbolIx::MODULE) else {
        return facts;
    };
    let links = template.terms.iter().filter_map(|term| match term {
        Term::Route(link) | Term::Link { url: link, .. } => Some(link.position),
        _ => None,
    });
    if let Some((first, last)) = links.clone().min().zip(links.max()) {
        let mut symbol = Symbol::new(LINKS_NAME, SymbolKind::Section, first);
        (symbol.parent, symbol.end_line) = (Some(SymbolIx::MODULE), last.line);
        template.links = facts.add_symbol(symbol);
    }
    facts.templates.push(template);
    facts
}

fn notation_of(text: &str) -> Notation {
    let is_action = |tag: &str| {
        let tag = tag.trim_start_matches(['-', ' ']);
        let starts = [".", "define \"", "template \"", "block \"", "range .", "range $", "if ."];
        starts.iter().any(|it| tag.starts_with(it)) && !tag.starts_with("..")
    };
    // The `th:hover` of a style sheet has no value.
    let is_attribute = |(at, start): (usize, &str)| {
        let rest = text[at + start.len()..].trim_start_matches(|it: char| it.is_ascii_lowercase());
        text[..at].ends_with(char::is_whitespace) && rest.starts_with('=')
    };
    if ["th:", "data-th-"].iter().any(|it| text.match_indices(it).any(is_attribute)) {
        Notation::Attributes
    } else if text.contains("{%") || text.contains("{#") && text.contains("#}") {
        Notation::Statements
    } else if text.split("{{").skip(1).any(is_action) {
        Notation::Actions
    } else {
        Notation::Bindings
    }
}
