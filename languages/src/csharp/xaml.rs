//! XAML: one part of a C# class, written as XML.

use super::{FAMILY, conventions, semantics, walk};
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Parser, Reader};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "xaml",
    graph_name: "xaml",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["xaml", "axaml"]),
    reader: Reader {
        parser: if cfg!(feature = "lang-csharp") { Parser::Own } else { Parser::LeftOut },
        branches: &[],
        query: "",
        read: walk::xaml::read,
        flags: conventions::flags,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};
