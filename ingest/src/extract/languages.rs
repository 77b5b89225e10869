//! The language table.

use std::sync::OnceLock;

use kg_model::{FileFacts, Language};

use super::tree::{Grammar, ParseFailure};
use super::{
    c, component, csharp, go, java, kotlin, outline, php, python, ruby, rust, script, swift,
};

/// `None` where the language is read without a grammar of its own, or was left out of this build.
pub fn grammar_of(language: Language) -> Option<tree_sitter::Language> {
    row(language).load.map(|load| load())
}

/// Whether its Cargo feature is on.
pub fn is_built(language: Language) -> bool {
    row(language).is_built
}

/// The text before and after each place where a piece of code can stand, the likeliest first.
pub fn places_for_code(language: Language) -> &'static [(&'static str, &'static str)] {
    Some(row(language)).filter(|row| row.is_built).map_or(&[], |row| row.places)
}

pub(super) struct Row {
    pub language: Language,
    pub extensions: &'static [&'static str],
    /// Of files without an extension.
    pub file_names: &'static [&'static str],
    /// The programs that a script's first line may name, without their version.
    pub interpreters: &'static [&'static str],
    is_built: bool,
    load: Option<fn() -> tree_sitter::Language>,
    /// The node kinds and operators that each add a path through a function.
    branches: &'static [&'static str],
    places: &'static [(&'static str, &'static str)],
    /// For a language that is only outlined. `outline/README.md` says what it captures.
    pub query: &'static str,
    pub read: fn(Language, &str) -> Result<FileFacts, ParseFailure>,
}

pub(super) fn row(language: Language) -> &'static Row {
    TABLE.iter().find(|row| row.language == language).expect("every language has a row")
}

pub(super) fn built_rows() -> impl Iterator<Item = &'static Row> {
    TABLE.iter().filter(|row| row.is_built)
}

/// Loaded on first use, so that a language costs nothing at start-up.
pub(super) fn grammar(language: Language) -> Result<&'static Grammar, ParseFailure> {
    static LOADED: [OnceLock<Grammar>; Language::ALL.len()] =
        [const { OnceLock::new() }; Language::ALL.len()];
    let Row { load, branches, .. } = row(language);
    let load = load.ok_or(ParseFailure::NO_GRAMMAR)?;
    Ok(LOADED[language as usize].get_or_init(|| Grammar::new(load(), branches)))
}

const PLAIN: Row = Row {
    language: Language::Sql,
    extensions: &[],
    file_names: &[],
    interpreters: &[],
    is_built: true,
    load: None,
    branches: &[],
    places: &[],
    query: "",
    read: outline::read,
};

macro_rules! with_grammar {
    ($feature:literal, $grammar:path) => {
        cfg_select! {
            feature = $feature => { Row { load: Some(|| $grammar.into()), ..PLAIN } }
            _ => { Row { is_built: false, ..PLAIN } }
        }
    };
}

const SCRIPT_PLACES: &[(&str, &str)] =
    &[("", ""), ("(", ")"), ("class C { ", " }"), ("try {} ", "")];

static TABLE: [Row; Language::ALL.len()] = [
    Row {
        language: Language::Go,
        extensions: &["go"],
        branches: go::BRANCHES,
        places: &[("func _() {\n", "\n}"), ("", "\n"), ("var _ ", "\n")],
        read: go::read,
        ..with_grammar!("lang-go", tree_sitter_go::LANGUAGE)
    },
    Row {
        language: Language::Java,
        extensions: &["java"],
        branches: java::BRANCHES,
        places: &[
            ("class C { Object o = ", "; }"),
            ("class C { void m() { ", " } }"),
            ("class C { ", " }"),
            ("", ""),
            ("", " class C {}"),
        ],
        read: java::read,
        ..with_grammar!("lang-java", tree_sitter_java::LANGUAGE)
    },
    Row {
        language: Language::JavaScript,
        extensions: &["js", "jsx", "mjs", "cjs"],
        interpreters: &["node", "nodejs"],
        branches: script::BRANCHES,
        places: SCRIPT_PLACES,
        read: script::read,
        ..with_grammar!("lang-typescript", tree_sitter_javascript::LANGUAGE)
    },
    Row {
        language: Language::Python,
        extensions: &["py", "pyi"],
        interpreters: &["python", "pypy", "uv"],
        branches: python::BRANCHES,
        places: &[("", "\n"), ("", "\ndef f(): pass\n"), ("try: pass\n", "\n")],
        read: python::read,
        ..with_grammar!("lang-python", tree_sitter_python::LANGUAGE)
    },
    Row {
        language: Language::Rust,
        extensions: &["rs"],
        branches: rust::BRANCHES,
        places: &[
            ("fn f() { (", ") }"),
            ("fn f() { ", " }"),
            ("", " fn f() {}"),
            ("type T = ", ";"),
        ],
        read: rust::read,
        ..with_grammar!("lang-rust", tree_sitter_rust::LANGUAGE)
    },
    Row {
        language: Language::Tsx,
        extensions: &["tsx"],
        branches: script::BRANCHES,
        places: SCRIPT_PLACES,
        read: script::read,
        ..with_grammar!("lang-typescript", tree_sitter_typescript::LANGUAGE_TSX)
    },
    Row {
        language: Language::TypeScript,
        extensions: &["ts", "mts", "cts"],
        interpreters: &["bun", "deno", "ts-node", "tsx"],
        branches: script::BRANCHES,
        places: SCRIPT_PLACES,
        read: script::read,
        ..with_grammar!("lang-typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT)
    },
    Row {
        language: Language::C,
        extensions: &["c", "h"],
        branches: c::BRANCHES,
        places: c::PLACES,
        read: c::read,
        ..with_grammar!("lang-c", tree_sitter_c::LANGUAGE)
    },
    Row {
        language: Language::Cpp,
        extensions: &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tcc"],
        branches: c::BRANCHES,
        places: c::PLACES,
        read: c::read,
        ..with_grammar!("lang-c", tree_sitter_cpp::LANGUAGE)
    },
    Row {
        language: Language::Cuda,
        extensions: &["cu", "cuh"],
        branches: c::BRANCHES,
        places: c::PLACES,
        read: c::read,
        ..with_grammar!("lang-c", tree_sitter_cpp::LANGUAGE)
    },
    Row {
        language: Language::CSharp,
        extensions: &["cs"],
        branches: csharp::BRANCHES,
        places: csharp::PLACES,
        read: csharp::read,
        ..with_grammar!("lang-csharp", tree_sitter_c_sharp::LANGUAGE)
    },
    Row {
        language: Language::Kotlin,
        extensions: &["kt", "kts"],
        branches: kotlin::BRANCHES,
        places: kotlin::PLACES,
        read: kotlin::read,
        ..with_grammar!("lang-kotlin", tree_sitter_kotlin_ng::LANGUAGE)
    },
    Row {
        language: Language::Php,
        extensions: &["php", "phtml"],
        interpreters: &["php"],
        branches: php::BRANCHES,
        places: php::PLACES,
        read: php::read,
        ..with_grammar!("lang-php", tree_sitter_php::LANGUAGE_PHP)
    },
    Row {
        language: Language::Ruby,
        extensions: &["rb", "rake", "gemspec", "ru"],
        file_names: &["Gemfile", "Rakefile"],
        interpreters: &["ruby"],
        branches: ruby::BRANCHES,
        places: ruby::PLACES,
        read: ruby::read,
        ..with_grammar!("lang-ruby", tree_sitter_ruby::LANGUAGE)
    },
    Row {
        language: Language::Swift,
        extensions: &["swift"],
        interpreters: &["swift"],
        branches: swift::BRANCHES,
        places: swift::PLACES,
        read: swift::read,
        ..with_grammar!("lang-swift", tree_sitter_swift::LANGUAGE)
    },
    Row {
        language: Language::Svelte,
        extensions: &["svelte"],
        read: component::read,
        is_built: cfg!(feature = "lang-typescript"),
        ..PLAIN
    },
    Row {
        language: Language::Vue,
        extensions: &["vue"],
        read: component::read,
        is_built: cfg!(feature = "lang-typescript"),
        ..PLAIN
    },
    Row {
        language: Language::Bash,
        extensions: &["sh", "bash"],
        interpreters: &["ash", "bash", "dash", "ksh", "sh"],
        query: include_str!("outline/queries/bash.scm"),
        branches: &[
            "if_statement",
            "elif_clause",
            "for_statement",
            "c_style_for_statement",
            "while_statement",
            "case_item",
            "&&",
            "||",
        ],
        places: &[("", "\n")],
        ..with_grammar!("lang-bash", tree_sitter_bash::LANGUAGE)
    },
    Row {
        language: Language::Css,
        extensions: &["css"],
        query: include_str!("outline/queries/css.scm"),
        ..with_grammar!("lang-css", tree_sitter_css::LANGUAGE)
    },
    Row {
        language: Language::Dart,
        extensions: &["dart"],
        query: include_str!("outline/queries/dart.scm"),
        branches: &[
            "if_statement",
            "if_element",
            "for_statement",
            "for_element",
            "while_statement",
            "do_statement",
            "switch_statement_case",
            "switch_expression_case",
            "catch_clause",
            "conditional_expression",
            "&&",
            "||",
            "??",
        ],
        places: &[("var v = ", ";"), ("void f() { ", " }"), ("", "")],
        ..with_grammar!("lang-dart", tree_sitter_dart::LANGUAGE)
    },
    Row {
        language: Language::Elixir,
        extensions: &["ex", "exs"],
        interpreters: &["elixir"],
        query: include_str!("outline/queries/elixir.scm"),
        branches: &["stab_clause", "and", "or", "&&", "||"],
        places: &[("", "\n")],
        ..with_grammar!("lang-elixir", tree_sitter_elixir::LANGUAGE)
    },
    Row {
        language: Language::Glsl,
        extensions: &["glsl", "vert", "frag", "geom", "comp", "tesc", "tese"],
        query: include_str!("outline/queries/glsl.scm"),
        branches: &[
            "if_statement",
            "for_statement",
            "while_statement",
            "do_statement",
            "case_statement",
            "conditional_expression",
            "&&",
            "||",
        ],
        places: &[("void f() { ", "; }"), ("void f() { ", " }"), ("", "")],
        ..with_grammar!("lang-glsl", tree_sitter_glsl::LANGUAGE_GLSL)
    },
    Row {
        language: Language::Hcl,
        extensions: &["hcl", "tf"],
        query: include_str!("outline/queries/hcl.scm"),
        places: &[("", "\n"), ("a = ", "\n")],
        ..with_grammar!("lang-hcl", tree_sitter_hcl::LANGUAGE)
    },
    Row {
        language: Language::Lua,
        extensions: &["lua"],
        interpreters: &["lua", "luajit"],
        query: include_str!("outline/queries/lua.scm"),
        branches: &[
            "if_statement",
            "elseif_statement",
            "for_statement",
            "while_statement",
            "repeat_statement",
            "and",
            "or",
        ],
        places: &[("", "\n"), ("return ", "\n")],
        ..with_grammar!("lang-lua", tree_sitter_lua::LANGUAGE)
    },
    Row {
        language: Language::Markdown,
        extensions: &["md", "markdown", "mdx"],
        read: |_, text| Ok(outline::markdown::read(text)),
        ..PLAIN
    },
    Row {
        language: Language::Protobuf,
        extensions: &["proto"],
        query: include_str!("outline/queries/protobuf.scm"),
        ..with_grammar!("lang-protobuf", tree_sitter_proto::LANGUAGE)
    },
    Row {
        language: Language::Scala,
        extensions: &["scala", "sc"],
        query: include_str!("outline/queries/scala.scm"),
        branches: &[
            "if_expression",
            "for_expression",
            "while_expression",
            "do_while_expression",
            "case_clause",
            "guard",
        ],
        places: &[("", "\n")],
        ..with_grammar!("lang-scala", tree_sitter_scala::LANGUAGE)
    },
    Row {
        language: Language::Sql,
        extensions: &["sql"],
        read: |_, text| Ok(outline::sql::read(text)),
        ..PLAIN
    },
    Row {
        language: Language::Json,
        extensions: &["json", "jsonc"],
        query: include_str!("outline/queries/json.scm"),
        ..with_grammar!("lang-json", tree_sitter_json::LANGUAGE)
    },
    Row {
        language: Language::Toml,
        extensions: &["toml"],
        query: include_str!("outline/queries/toml.scm"),
        ..with_grammar!("lang-toml", tree_sitter_toml_ng::LANGUAGE)
    },
    Row {
        language: Language::Yaml,
        extensions: &["yaml", "yml"],
        query: include_str!("outline/queries/yaml.scm"),
        read: outline::read_yaml,
        ..with_grammar!("lang-yaml", tree_sitter_yaml::LANGUAGE)
    },
];
