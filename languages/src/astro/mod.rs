//! Astro: a script between two lines of `---`, and the code in the markup below it.

mod markup;

use crate::rewriting::Rewriting;
use crate::script;
use crate::spec::{
    Dialect, FilePatterns, LanguageSpec, Minifiers, Parser, Reader, parameter_names,
};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "astro",
    graph_name: "astro",
    is_code: true,
    family: &script::FAMILY,
    files: FilePatterns {
        minifiers: Minifiers::Bundle,
        ..FilePatterns::with_extensions(&["astro"])
    },
    reader: Reader {
        parser: if cfg!(feature = "lang-typescript") { Parser::Own } else { Parser::LeftOut },
        branches: &[],
        query: "",
        read: |language, source| script::component::read(&markup::FRAMEWORK, language, source),
        flags: script::conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &script::semantics::RULES,
    dialect: Dialect {
        has_cpp_keywords: false,
        ignores_parameter_types: false,
        has_open_objects: false,
        has_implicit_factory: false,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| None,
        positional_parameters: parameter_names,
    },
    rewriting: Rewriting::by_grammar(&[]),
};
