use crate::spelled_enum;

spelled_enum! {
    /// What a file is parsed as. JSX is part of JavaScript's grammar; TSX has its own.
    Language {
        Go = "go",
        Java = "java",
        JavaScript = "javascript",
        Python = "python",
        Rust = "rust",
        Tsx = "tsx",
        TypeScript = "typescript",
    }
}

spelled_enum! {
    /// Languages whose files can name each other's symbols. No edge leaves its family.
    Family {
        Go = "go",
        Java = "java",
        Python = "python",
        Rust = "rust",
        Script = "typescript",
    }
}

impl Language {
    pub fn family(self) -> Family {
        match self {
            Self::Go => Family::Go,
            Self::Java => Family::Java,
            Self::Python => Family::Python,
            Self::Rust => Family::Rust,
            Self::JavaScript | Self::Tsx | Self::TypeScript => Family::Script,
        }
    }

    /// The `language` property in the graph, where TSX counts as TypeScript.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tsx => Self::TypeScript.as_str(),
            other => other.as_str(),
        }
    }
}
