//! SQL and dbt. The formats of data are in its family, since dbt describes its models in YAML.

mod modules;
pub(crate) mod read;

use kg_model::{Flags, Language};

use crate::conventions::{LineComments, Structure};
use crate::extract::occurrences::syntax::{DASHES, Syntax};
use crate::modules::outlined;
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Parser, Reader};

pub(crate) const SQL: Language = crate::named("sql");

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "sql",
    graph_name: "sql",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["sql"]),
    reader: Reader {
        parser: Parser::Own,
        branches: &[],
        query: "",
        read: |_, text| Ok(read::read(text)),
        flags: |_, _| Flags::NONE,
        name_after: Some(read::name_after),
        text_syntax: Some(Syntax::Commands(DASHES)),
    },
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

pub(crate) static FAMILY: FamilySpec = FamilySpec {
    title: "SQL and data files",
    structure: Structure {
        package_is_folder: false,
        has_build_variants: false,
        may_be_redeclared: |_| true,
        comments: LineComments::Slashes { directives: &[] },
    },
    ..FamilySpec::outlined("sql", |_, _| false)
};

pub(crate) static RULES: Rules = Rules {
    modules: |family, files, _| Box::new(modules::Catalogue::new(family, files)),
    semantics: outlined::RULES.semantics.without_namespaces(),
    ..outlined::RULES
};
