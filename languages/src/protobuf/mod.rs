//! Protocol Buffers.

use crate::api::{self, Api, Offer, TypeChange};
use crate::extract::occurrences::syntax::{SLASHES, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "protobuf",
    graph_name: "protobuf",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["proto"]),
    reader: Reader::outline(
        grammar!("lang-protobuf", tree_sitter_proto::LANGUAGE),
        include_str!("outline.scm"),
        &[],
        Some(Syntax::Code(SLASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

static FAMILY: FamilySpec = FamilySpec {
    api: Api {
        offer: Offer::Schema,
        types: TypeChange::Breaks,
        is_required: |field, _| field.has_modifier("required"),
        ..api::OUTLINED
    },
    ..FamilySpec::outlined("protobuf", |_, _| false)
};

static RULES: Rules =
    Rules { modules: |family, files, _| Files::boxed(family, files, &IMPORTS), ..outlined::RULES };

const IMPORTS: Imports =
    Imports { package_name: |path| path.rsplit_once('/').map(|(folder, _)| folder), ..BY_PATH };
