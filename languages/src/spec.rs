//! The specification of a language, and of its family.
//!
//! No type here has a default. A resolved language spells out every field, so that it cannot inherit
//! a wrong answer unnoticed. Only outlined languages, which never claim dead code, share theirs.

use kg_model::facts::Callable;
use kg_model::{FileFacts, Flags, Language, Name, RepoPath, SymbolKind};

use crate::api::Api;
use crate::conventions::{LineComments, Names, PathConventions, PrivateScope, Runtime, Structure};
use crate::dead_code::DeadCode;
use crate::extract::declaration::Declaration;
use crate::extract::occurrences::syntax::Syntax;
use crate::extract::outline;
use crate::extract::tree::ParseFailure;
use crate::manifests::ManifestReader;
use crate::renaming::Renaming;
use crate::rewriting::Rewriting;
use crate::semantics::Rules;
use crate::testing::Tests;
use crate::tools::Tools;

/// All that kg knows of one language.
pub struct LanguageSpec {
    /// As options and stored data spell it.
    pub(crate) name: &'static str,
    /// The `language` property in the graph, where TSX counts as TypeScript.
    pub(crate) graph_name: &'static str,
    /// Whether it is for programs, rather than for documents or data.
    pub(crate) is_code: bool,
    pub(crate) family: &'static FamilySpec,
    pub files: FilePatterns,
    pub(crate) reader: Reader,
    pub rules: &'static Rules,
    pub dialect: Dialect,
    pub rewriting: Rewriting,
}

/// What is shared by the languages whose files can name each other's symbols.
pub struct FamilySpec {
    /// That of its main language, whose rules find modules and standard types for all.
    pub(crate) name: &'static str,
    /// What a sentence calls it.
    pub title: &'static str,
    pub(crate) is_resolved: bool,
    pub(crate) paths: PathConventions,
    pub(crate) manifests: Option<ManifestReader>,
    pub(crate) words: WordSyntax,
    pub(crate) runtime: Runtime,
    /// Marks the tests, and sets the flags, that only a whole file's facts show.
    pub(crate) mark: fn(&mut FileFacts),
    pub names: Names,
    pub structure: Structure,
    pub dead_code: &'static DeadCode,
    pub tests: Tests,
    pub tools: Tools,
    pub api: Api,
    pub renaming: Renaming,
}

impl FamilySpec {
    /// For a language of which kg has only outlines and simple references.
    pub(crate) const fn outlined(name: &'static str, is_test: fn(&str, &[&str]) -> bool) -> Self {
        Self {
            name,
            title: name,
            is_resolved: false,
            paths: PathConventions { is_test, is_config: |_| false, source_set: |_| None },
            manifests: None,
            words: WordSyntax {
                linker_directives: &[],
                test_directives: &[],
                has_format_captures: false,
                has_computed_names: true,
                has_markup: false,
                has_docstrings: false,
            },
            runtime: Runtime { is_operator: |_| false, methods: "" },
            mark: |_| {},
            names: Names {
                is_static: false,
                can_be_looked_up: |_| true,
                templates_look_up: false,
                has_accessors: false,
                is_setter: |_| false,
                ignores_case: false,
                privacy: PrivateScope::Open,
            },
            structure: Structure {
                package_is_folder: false,
                has_build_variants: false,
                may_be_redeclared: |_| false,
                comments: LineComments::Slashes { directives: &[] },
            },
            dead_code: &crate::dead_code::OUTLINED,
            tests: crate::testing::OUTLINED,
            tools: Tools::NONE,
            api: crate::api::OUTLINED,
            renaming: crate::renaming::OUTLINED,
        }
    }

    /// For an outlined language whose comments do not start with slashes.
    pub(crate) const fn with_comments(mut self, comments: LineComments) -> Self {
        self.structure.comments = comments;
        self
    }
}

/// Which files are in a language.
pub struct FilePatterns {
    pub(crate) extensions: &'static [&'static str],
    /// Extensions that languages unknown to kg use too.
    pub(crate) shared: Option<SharedExtensions>,
    /// Of files without an extension.
    pub(crate) names: &'static [&'static str],
    /// The programs that a script's first line may name, without their version.
    pub(crate) interpreters: &'static [&'static str],
    pub(crate) by_text: ByText,
    /// Whether a name such as `package-lock.json` marks a tool's output, which is not read.
    pub(crate) has_lock_files: bool,
    /// Whether its files are documents that people read.
    pub is_prose: bool,
    pub minifiers: Minifiers,
}

impl FilePatterns {
    /// Whether the text of such a file may show it to be in another language.
    pub fn may_be_overruled(&self) -> bool {
        !matches!(self.by_text, ByText::Never)
    }

    /// For a language that only its extensions show.
    pub(crate) const fn with_extensions(extensions: &'static [&'static str]) -> Self {
        Self {
            extensions,
            shared: None,
            names: &[],
            interpreters: &[],
            by_text: ByText::Never,
            has_lock_files: false,
            is_prose: false,
            minifiers: Minifiers::None,
        }
    }
}

/// A file with one of these extensions is source only if its text says so, and else unparsed text.
#[derive(Clone, Copy)]
pub(crate) struct SharedExtensions {
    /// Letter case counts, since `.R` is always R and `.r` is not.
    pub extensions: &'static [&'static str],
    pub is_own: fn(&str) -> bool,
}

/// Whether a file's text can overrule its name.
#[derive(Clone, Copy)]
pub(crate) enum ByText {
    Never,
    /// `#!` may name any interpreter. A file without an extension is listed under this language.
    FirstLine,
    /// The text may show another language that uses the same extension.
    Dialect(fn(&str) -> Option<Language>),
}

/// What tools make of its files before they are shipped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Minifiers {
    None,
    /// They write files named `.min`.
    Rename,
    /// They also join packed code and ordinary lines in one file.
    Bundle,
}

/// How a file's text becomes facts.
pub(crate) struct Reader {
    pub parser: Parser,
    /// The node kinds and operators that each add a path through a function.
    pub branches: &'static [&'static str],
    /// For an outlined language. `extract/outline/README.md` says what it captures.
    pub query: &'static str,
    pub read: fn(Language, &str) -> Result<FileFacts, ParseFailure>,
    /// The flags that the tokens of a declaration give its symbol.
    pub flags: fn(Declaration<'_>, SymbolKind) -> Flags,
    /// Names the symbols that take the name of their file.
    pub name_after: Option<fn(&RepoPath, &mut FileFacts)>,
    /// How the words of an outlined file are found, if they can name a symbol.
    pub text_syntax: Option<Syntax>,
}

impl Reader {
    /// For a language that one query outlines.
    pub const fn outline(
        parser: Parser,
        query: &'static str,
        branches: &'static [&'static str],
        text_syntax: Option<Syntax>,
    ) -> Self {
        Self {
            parser,
            branches,
            query,
            read: outline::read,
            flags: |_, _| Flags::NONE,
            name_after: None,
            text_syntax,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Parser {
    Grammar(fn() -> tree_sitter::Language),
    /// It is read by hand, or with the grammar of another language.
    Own,
    /// Its Cargo feature is off.
    LeftOut,
}

/// The [`Parser`] of a language whose grammar is behind a Cargo feature.
macro_rules! grammar {
    ($feature:literal, $grammar:path) => {
        cfg_select! {
            feature = $feature => { $crate::spec::Parser::Grammar(|| $grammar.into()) }
            _ => { $crate::spec::Parser::LeftOut }
        }
    };
}

pub(crate) use grammar;

/// What sets a language apart from the others of its family.
pub struct Dialect {
    /// Whether the preprocessor sees its files as C++ does.
    pub has_cpp_keywords: bool,
    /// Whether a prototype declares a function whatever parameters it spells.
    pub ignores_parameter_types: bool,
    /// Whether `object.name = value` adds a member to an object literal.
    pub has_open_objects: bool,
    /// Whether markup such as `<a/>` calls a factory that the file imports and never names.
    pub has_implicit_factory: bool,
    /// Whether any code may give a field a value of another type.
    pub has_untyped_fields: bool,
    /// Whether a method named `_name` counts as private although nothing enforces it.
    pub underscore_is_private: bool,
    /// The `languageId` of a file, where that is not the language's name.
    pub lsp_id: fn(&RepoPath) -> Option<&'static str>,
    /// The parameters that callers cannot name, so that renaming one changes nothing for them.
    pub positional_parameters: fn(&Callable) -> Vec<Name>,
}

impl Dialect {
    pub(crate) const NONE: Self = Self {
        has_cpp_keywords: false,
        ignores_parameter_types: false,
        has_open_objects: false,
        has_implicit_factory: false,
        has_untyped_fields: false,
        underscore_is_private: false,
        lsp_id: |_| None,
        positional_parameters: |_| Vec::new(),
    };
}

/// For a language without named arguments.
pub(crate) fn parameter_names(callable: &Callable) -> Vec<Name> {
    callable.parameters.iter().map(|it| it.name.clone()).filter(|name| !name.is_empty()).collect()
}

/// Where names stand outside the code that a walk reads.
pub(crate) struct WordSyntax {
    /// Starts of comments that name a symbol to the linker.
    pub linker_directives: &'static [&'static str],
    /// Tags in comments that name a symbol to a test runner.
    pub test_directives: &'static [&'static str],
    /// Whether a string reads a name, as `"{LIMIT} at most"` does.
    pub has_format_captures: bool,
    /// Whether a string may be the start of the name of a symbol that is not exported.
    pub has_computed_names: bool,
    /// Whether the text around the code is markup.
    pub has_markup: bool,
    /// Whether a string that is a statement is documentation.
    pub has_docstrings: bool,
}
