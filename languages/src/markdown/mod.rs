//! Markdown.

mod read;

use kg_model::{Flags, Language};

use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Parser, Reader};

pub(crate) const MARKDOWN: Language = crate::named("markdown");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "markdown",
    graph_name: "markdown",
    is_code: false,
    family: &FAMILY,
    files: FilePatterns {
        is_prose: true,
        ..FilePatterns::with_extensions(&["md", "markdown", "mdx"])
    },
    reader: Reader {
        parser: Parser::Own,
        branches: &[],
        query: "",
        read: |_, text| Ok(read::read(text)),
        flags: |_, _| Flags::NONE,
        name_after: None,
        text_syntax: None,
    },
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("markdown", |_, _| false);

static RULES: Rules =
    Rules { modules: |family, files, _| Files::boxed(family, files, &IMPORTS), ..outlined::RULES };

const IMPORTS: Imports =
    Imports { find: |files, from, path| files.paths.beside(from, path), ..BY_PATH };
