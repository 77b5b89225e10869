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
    CALL_GRAPH = "call_graph",
    CALLEES = "callees",
    CALLER_COUNTS = "caller_counts",
    CALLERS = "callers",
    CALLS_AMONG = "calls_among",
    CO_CHANGES = "co_changes",
    COMMITS_SINCE = "commits_since",
    COUPLING = "coupling",
    DEAD_CODE = "dead_code",
    DEAD_MEMBERS = "dead_members",
    DECLARATIONS = "declarations",
    DISPATCHED_CALLERS = "dispatched_callers",
    ENTRY_COUNTS = "entry_counts",
    ENTRY_POINTS = "entry_points",
    EXTRACTION_CANDIDATES = "extraction_candidates",
    FILE_USER_COUNTS = "file_user_counts",
    FILE_USES = "file_uses",
    FILES = "files",
    HOTSPOT_FILES = "hotspot_files",
    HOTSPOT_SYMBOLS = "hotspot_symbols",
    IMPACT = "impact",
    IMPORT_GRAPH = "import_graph",
    IMPORTANCE = "importance",
    IMPORTANCE_EDGES = "importance_edges",
    IMPORTERS = "importers",
    IMPORTS = "imports",
    KEPT_BY = "kept_by",
    MEMBERS = "members",
    NAMES = "names",
    NEXT_HOPS = "next_hops",
    NEXT_HOPS_TO = "next_hops_to",
    OTHER_USES = "other_uses",
    OUTSIDE_CALLERS = "outside_callers",
    SUBMODULES = "submodules",
    OVERRIDERS = "overriders",
    REFERENCE_KINDS = "reference_kinds",
    REFERENCES = "references",
    RELATED_BY_COMMITS = "related_by_commits",
    RELATED_BY_USERS = "related_by_users",
    RELATED_BY_USES = "related_by_uses",
    RELATED_USERS = "related_users",
    RELATED_USES = "related_uses",
    STAND_INS = "stand_ins",
    SUBTYPES = "subtypes",
    SUPERTYPES = "supertypes",
    SYMBOL = "symbol",
    SYMBOL_COUNTS = "symbol_counts",
    SYMBOLS_IN = "symbols_in",
    SYMBOLS_NAMED = "symbols_named",
    TYPES_USED = "types_used",
    UNREACHED = "unreached",
    UNRESOLVED_IN = "unresolved_in",
    UNRESOLVED_NAMED = "unresolved_named",
    WALK_SYMBOLS = "walk_symbols",
    WALK_UNRESOLVED = "walk_unresolved",
    WEAK_EDGES = "weak_edges",
}

#[cfg(test)]
mod tests {
    use kg_graph::cypher::{TokenKind, tokens};
    use kg_graph::schema::TABLES;

    use super::*;

    /// Otherwise a low `--min-confidence` would miss edges. The entry points that `entry_points`
    /// lists are all sure.
    #[test]
    fn a_query_follows_the_guesses_of_each_kind_of_edge_that_it_follows() {
        for query in SHIPPED.iter().filter(|query| query.name != ENTRY_POINTS.name) {
            let names = tokens(query.text).filter(|token| token.kind != TokenKind::Comment);
            let names: Vec<_> = names.map(|token| token.text.trim_matches('\'')).collect();
            let count = |label| names.iter().filter(|&&name| name == label).count();
            for table in TABLES {
                assert_eq!(count(table.name), count(table.sure_name), "{}", query.name);
            }
        }
    }
}
