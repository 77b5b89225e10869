use crate::spelled_enum;

macro_rules! languages {
    ($($language:ident = $name:literal in $family:ident,)+) => {
        spelled_enum! {
            /// What a file is parsed as. JSX is part of JavaScript's grammar; TSX has its own.
            Language { $($language = $name,)+ }
        }

        impl Language {
            pub fn family(self) -> Family {
                match self {
                    $(Self::$language => Family::$family,)+
                }
            }
        }
    };
}

languages! {
    Go = "go" in Go,
    Java = "java" in Java,
    JavaScript = "javascript" in Script,
    Python = "python" in Python,
    Rust = "rust" in Rust,
    Tsx = "tsx" in Script,
    TypeScript = "typescript" in Script,
    C = "c" in C,
    Cpp = "cpp" in C,
    Cuda = "cuda" in C,
    CSharp = "csharp" in CSharp,
    Kotlin = "kotlin" in Java,
    Php = "php" in Php,
    Ruby = "ruby" in Ruby,
    Swift = "swift" in Swift,
    Svelte = "svelte" in Script,
    Vue = "vue" in Script,
    Bash = "bash" in Bash,
    Css = "css" in Css,
    Dart = "dart" in Dart,
    Elixir = "elixir" in Elixir,
    Glsl = "glsl" in Glsl,
    Hcl = "hcl" in Hcl,
    Lua = "lua" in Lua,
    Markdown = "markdown" in Markdown,
    Protobuf = "protobuf" in Protobuf,
    Scala = "scala" in Scala,
    Sql = "sql" in Data,
    Json = "json" in Data,
    Toml = "toml" in Data,
    Yaml = "yaml" in Data,
}

spelled_enum! {
    /// Languages whose files can name each other's symbols. No edge leaves its family.
    Family {
        Go = "go",
        Java = "java",
        Python = "python",
        Rust = "rust",
        Script = "typescript",
        C = "c",
        CSharp = "csharp",
        Php = "php",
        Ruby = "ruby",
        Swift = "swift",
        Bash = "bash",
        Css = "css",
        Dart = "dart",
        Elixir = "elixir",
        Glsl = "glsl",
        Hcl = "hcl",
        Lua = "lua",
        Markdown = "markdown",
        Protobuf = "protobuf",
        Scala = "scala",
        /// SQL and the formats of data, since dbt describes its models in YAML.
        Data = "sql",
    }
}

impl Language {
    /// The `language` property in the graph, where TSX counts as TypeScript.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tsx => Self::TypeScript.as_str(),
            other => other.as_str(),
        }
    }

    /// Whether it is for programs, rather than for documents or data.
    pub fn is_code(self) -> bool {
        !matches!(self, Self::Markdown | Self::Json | Self::Toml | Self::Yaml)
    }
}

impl Family {
    /// Whether kg follows scopes and types in it. Of any other it has outlines and simple references,
    /// which can never show that something is unused.
    pub fn is_resolved(self) -> bool {
        use Family::*;
        matches!(self, Go | Java | Python | Rust | Script | C | CSharp | Php | Ruby | Swift)
    }
}
