//! The `.cypher` files behind the questions.

/// A query that can be pasted into the console as it is.
#[derive(Clone, Copy, Debug)]
pub struct ShippedQuery {
    /// Its file's name, without the extension.
    pub name: &'static str,
    /// Opens with a comment on the question that it answers, and on its parameters.
    pub text: &'static str,
}

impl ShippedQuery {
    /// The first line of its comment.
    pub fn question(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches('/').trim()
    }
}

macro_rules! shipped {
    ($($constant:ident = $name:literal,)+) => {
        /// Sorted by name.
        pub const SHIPPED: &[ShippedQuery] = &[$($constant),+];

        $(pub(crate) const $constant: ShippedQuery = ShippedQuery {
            name: $name,
            text: include_str!(concat!("../cypher/", $name, ".cypher")),
        };)+
    };
}

shipped! {
    CALLEES = "callees",
    CALLERS = "callers",
    DECLARATIONS = "declarations",
    DISPATCHED_CALLERS = "dispatched_callers",
    FILES = "files",
    IMPACT = "impact",
    MEMBERS = "members",
    NAMES = "names",
    OTHER_USES = "other_uses",
    SYMBOL = "symbol",
    SYMBOL_COUNTS = "symbol_counts",
    SYMBOLS_IN = "symbols_in",
    SYMBOLS_NAMED = "symbols_named",
    UNRESOLVED_IN = "unresolved_in",
    UNRESOLVED_NAMED = "unresolved_named",
}
