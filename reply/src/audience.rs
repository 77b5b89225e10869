/// Who asks. It decides the default bounds, and how advice spells an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    CommandLine,
    Server,
}

impl Audience {
    /// How this audience sets the option `name` (in snake case) to `value`.
    pub fn option(self, name: &str, value: impl std::fmt::Display) -> String {
        match self {
            Self::CommandLine => format!("--{} {value}", name.replace('_', "-")),
            Self::Server => format!("{name}={value}"),
        }
    }

    /// How this audience turns on the option `name` (in snake case).
    pub fn switch(self, name: &str) -> String {
        match self {
            Self::CommandLine => format!("--{}", name.replace('_', "-")),
            Self::Server => format!("{name}=true"),
        }
    }
}
