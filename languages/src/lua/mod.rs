//! Lua.

use kg_model::FileIx;

use crate::conventions::ends_with_any;
use crate::extract::occurrences::syntax::{DASHES, Syntax};
use crate::modules::outlined::{self, BY_PATH, Files, Imports};
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::spec::{Dialect, FamilySpec, FilePatterns, LanguageSpec, Reader, grammar};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "lua",
    graph_name: "lua",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns {
        interpreters: &["lua", "luajit"],
        ..FilePatterns::with_extensions(&["lua"])
    },
    reader: Reader::outline(
        grammar!("lang-lua", tree_sitter_lua::LANGUAGE),
        include_str!("outline.scm"),
        BRANCHES,
        Some(Syntax::Code(DASHES)),
    ),
    rules: &RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[("", "\n"), ("return ", "\n")]),
};

static FAMILY: FamilySpec = FamilySpec::outlined("lua", |stem, folders| {
    ends_with_any(stem, &["_test", "_spec"]) || folders.contains(&"spec")
});

static RULES: Rules =
    Rules { modules: |family, files, _| Files::boxed(family, files, &IMPORTS), ..outlined::RULES };

const IMPORTS: Imports = Imports {
    find: required,
    package_name: |module| module.split(['.', '/']).next(),
    globals: GLOBALS,
    ..BY_PATH
};

const BRANCHES: &[&str] = &[
    "if_statement",
    "elseif_statement",
    "for_statement",
    "while_statement",
    "repeat_statement",
    "and",
    "or",
];

/// Libraries often have members of these names, which would leave every use of the real ones in doubt.
const GLOBALS: &str = "assert coroutine debug error getmetatable io ipairs load math next os package \
    pairs pcall print rawget rawset require select setmetatable string table tonumber tostring type unpack";

fn required(files: &Files, from: FileIx, module: &str) -> Option<FileIx> {
    let stem = module.replace('.', "/");
    [".lua", "/init.lua"].iter().find_map(|end| {
        let written = format!("{stem}{end}");
        let file = files.searched(from, &written)?;
        // `pl/utils.lua` is no `require "utils"` for code far from it.
        let folder = files.paths.path(file).as_str().strip_suffix(&written)?.trim_end_matches('/');
        let is_root = matches!(folder.rsplit('/').next(), Some("" | "lua" | "src" | "lib"));
        let is_around = files.paths.path(from).as_str().starts_with(&format!("{folder}/"));
        (stem.contains('/') || is_root || is_around).then_some(file)
    })
}
