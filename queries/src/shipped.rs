//! The `.cypher` files behind the questions. `build.rs` makes a constant of each, such as `CALLERS` for
//! `callers.cypher`.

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

include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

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
