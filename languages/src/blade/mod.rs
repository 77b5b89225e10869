//! Blade, the templates of Laravel. The code in a template is put together as one PHP program, whose
//! nodes keep their places in the template.

mod pieces;

use kg_model::{FileFacts, Language};
use rustc_hash::FxHashSet;

use self::pieces::{Part, Piece, Trust};
use crate::extract::occurrences::{Syntax, occurrences_in};
use crate::extract::tree::{ParseFailure, Tree};
use crate::php;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Parser, Reader};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "blade",
    graph_name: "blade",
    is_code: true,
    family: &php::FAMILY,
    files: FilePatterns::with_extensions(&["blade.php"]),
    reader: Reader {
        parser: if cfg!(feature = "lang-php") { Parser::Own } else { Parser::LeftOut },
        branches: &[],
        query: "",
        read,
        flags: php::conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &php::semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let mut pieces = pieces::of(source);
    let mut tree = parse(source, &pieces)?;
    if tree.first_error.is_some() {
        let mut first_error = None;
        pieces.retain(|piece| {
            let alone = || parse(source, std::slice::from_ref(piece)).ok()?.first_error;
            let error = if piece.trust == Trust::Fragment { None } else { alone() };
            first_error = first_error.or(error.filter(|_| piece.trust == Trust::Code));
            error.is_none()
        });
        tree = parse(source, &pieces)?;
        tree.first_error = first_error.or(tree.first_error);
    }
    let mut facts = php::walk::facts_of(language, &tree);
    let known = FxHashSet::from_iter(facts.references.iter().map(|it| it.position));
    *facts.occurrences = occurrences_in(Syntax::Markup, source);
    facts.occurrences.retain(|it| !known.contains(&it.position));
    Ok(facts)
}

fn parse<'s>(source: &'s str, pieces: &[Piece]) -> Result<Tree<'s>, ParseFailure> {
    let mut text = String::from("<?php ");
    // Where each copied stretch starts in the program, and where it stands in the template.
    let mut copies = vec![(0, 0..0)];
    let mut open_loops = 0_usize;
    for part in pieces.iter().flat_map(|it| &it.parts) {
        match part {
            Part::Syntax(syntax) => text += syntax,
            Part::Code(range) => {
                copies.push((text.len(), range.clone()));
                text += &source[range.clone()];
            }
            Part::Name(range) => {
                copies.push((text.len(), range.clone()));
                text.extend(range.clone().map(|_| 'x'));
            }
            Part::Open => {
                open_loops += 1;
                text += "{";
            }
            Part::Close if open_loops > 0 => {
                open_loops -= 1;
                text += "}";
            }
            Part::Close => {}
        }
    }
    text += &"}".repeat(open_loops);
    let shift = |offset: usize| {
        let (start, range) = &copies[copies.partition_point(|it| it.0 <= offset) - 1];
        (range.start + offset - start).min(range.end) as u32
    };
    Tree::parse_shifted(crate::extract::grammar(php::PHP)?, source, &text, shift)
}
