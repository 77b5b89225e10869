//! Whether a statement could match a commit or an edge of git's history, which is loaded on demand.
//!
//! Loading it can take seconds, so the schema is used to rule it out: in `(a)-[:CALLS]->(b)` neither
//! node can be a commit. Whatever is not understood counts as matching anything.

use std::collections::BTreeSet;

use kg_graph::cypher::{Token, TokenKind, tokens};
use kg_graph::schema::{self, CO_CHANGES, COMMIT, HISTORY, TABLES, TOUCHED};
use kg_reply::Error;

use crate::Context;
use crate::context::history::{History, Span, State};

pub(super) struct HistoryNeed {
    span: Span,
    /// The statement asks for history by a label.
    is_named: bool,
}

/// The names of the tables that a node or an edge could be in.
type Labels = BTreeSet<&'static str>;

struct Node<'a> {
    /// The position of its opening bracket among the tokens.
    start: usize,
    variable: Option<&'a str>,
    labels: Labels,
}

struct Edge {
    /// Each table that it could use, with the labels at its left and right ends.
    steps: Vec<(&'static str, [&'static str; 2])>,
    /// It has a `*`.
    repeats: bool,
    may_be_empty: bool,
}

/// A node variable that later patterns can use.
struct Binding<'a> {
    variable: &'a str,
    labels: Labels,
    /// How many brackets were open around its pattern.
    depth: usize,
}

#[rustfmt::skip]
const CLAUSES: &[&str] = &[
    "MATCH", "OPTIONAL", "WHERE", "WITH", "UNWIND", "RETURN", "ORDER", "SKIP", "LIMIT", "UNION", "CALL",
    "HINT",
];

impl HistoryNeed {
    pub fn of(query: &str) -> Option<Self> {
        let query: String = query.chars().map(plain_arrow).collect();
        let code: Vec<_> = tokens(&query).filter(|it| it.kind != TokenKind::Comment).collect();
        let labels = code.windows(2).filter(|it| it[0].is(":") || it[0].is("|"));
        let named: Labels = labels.filter_map(|it| table_named(&it[1])).collect();
        let is_named = HISTORY.iter().any(|table| named.contains(table.name));
        let matched = &matchable(&code) | &named;
        if matched.contains(COMMIT.name) || matched.contains(TOUCHED.name) {
            return Some(Self { span: Span::All, is_named });
        }
        matched.contains(CO_CHANGES.name).then_some(Self { span: Span::Recent, is_named })
    }

    /// `None` for a checkout without commits, unless they were asked for: `MATCH (n)` misses nothing there.
    pub fn load(self, context: &Context) -> Result<Option<History<'_>>, Error> {
        let history = context.history(self.span)?;
        let has_none = matches!(history.state, State::NoRepository | State::Unborn);
        Ok((self.is_named || !has_none).then_some(history))
    }
}

/// The tables of all nodes and edges that the statement's patterns could match.
fn matchable(code: &[Token]) -> Labels {
    let (mut found, mut bindings) = (Labels::new(), Vec::<Binding>::new());
    // For the statement and each open bracket, whether its current clause is a `MATCH`.
    let mut in_match = vec![false];
    let (mut read_nodes, mut projection) = (BTreeSet::new(), None);
    for (at, token) in code.iter().enumerate() {
        let depth = in_match.len() - 1;
        if let Some((_, kept)) = projection.take_if(|(end, _): &mut (usize, Vec<_>)| *end == at) {
            bindings.retain(|it| kept.contains(&it.variable) || kept.contains(&"*"));
        }
        if token.is("(") && !read_nodes.contains(&at) {
            let (mut nodes, edges) = pattern(code, at, &bindings);
            let follows = |marks: &[&str]| at > 0 && is_any(&code[at - 1], marks);
            if in_match[depth] || follows(&["{"]) || !edges.is_empty() {
                found.extend(narrow(&mut nodes, &edges));
                read_nodes.extend(nodes.iter().map(|node| node.start));
            }
            for Node { variable, labels, .. } in nodes.into_iter().filter(|_| in_match[depth]) {
                bindings.extend(variable.map(|variable| Binding { variable, labels, depth }));
            }
        }
        if is_any(token, &["(", "[", "{"]) {
            in_match.push(false);
        } else if is_any(token, &[")", "]", "}"]) && depth > 0 {
            in_match.pop();
            bindings.retain(|it| it.depth < depth);
        } else if starts_clause(code, at) {
            in_match[depth] = token.is("MATCH");
            if token.is("UNION") {
                bindings.clear();
            } else if token.is("WITH") {
                projection = Some(passed_on(code, at + 1));
            }
        }
    }
    found
}

/// The nodes and edges that follow each other from the bracket at `start`.
fn pattern<'a>(
    code: &[Token<'a>],
    start: usize,
    bindings: &[Binding],
) -> (Vec<Node<'a>>, Vec<Edge>) {
    let (mut nodes, mut edges, mut at) = (Vec::new(), Vec::new(), start);
    loop {
        let inside = bracketed(code, &mut at, "(");
        let variable = inside.first().filter(|it| is_word(it)).map(|it| it.text);
        let mut labels = labels_in(inside, true);
        // The first binding counts, since an `OPTIONAL MATCH` does not narrow a variable.
        let bound = bindings.iter().find(|it| Some(it.variable) == variable);
        labels.retain(|label| bound.is_none_or(|it| it.labels.contains(label)));
        nodes.push(Node { start: at.saturating_sub(inside.len() + 2), variable, labels });
        let Some(edge) = edge(code, &mut at) else { return (nodes, edges) };
        edges.push(edge);
    }
}

fn edge(code: &[Token], at: &mut usize) -> Option<Edge> {
    let points_left = take(code, at, "<");
    take(code, at, "-").then_some(())?;
    let inside = bracketed(code, at, "[");
    take(code, at, "-").then_some(())?;
    let points_right = take(code, at, ">");

    let mut steps = Vec::new();
    for table in labels_in(inside, false).into_iter().filter_map(schema::table) {
        for &(from, to) in table.ends {
            steps.extend((points_right || !points_left).then_some((table.name, [from, to])));
            steps.extend((points_left || !points_right).then_some((table.name, [to, from])));
        }
    }
    // Anything but a node after the arrow could be a quantifier.
    let is_odd = !code.get(*at).is_some_and(|next| next.is("("));
    Some(Edge {
        steps,
        repeats: is_odd || inside.iter().any(|it| it.is("*")),
        may_be_empty: is_odd || inside.iter().any(|it| it.is("0")),
    })
}

/// Leaves each node the labels that its neighbours allow. Gives them, and those of the edges.
fn narrow(nodes: &mut [Node], edges: &[Edge]) -> Labels {
    let mut found = Labels::new();
    for (at, edge) in edges.iter().enumerate() {
        nodes[at + 1].labels = &nodes[at + 1].labels & &edge.across(&nodes[at].labels, 0);
    }
    for (at, edge) in edges.iter().enumerate().rev() {
        nodes[at].labels = &nodes[at].labels & &edge.across(&nodes[at + 1].labels, 1);
        let [left, right] = [0, 1].map(|side| edge.starts(&nodes[at + side].labels, side));
        let used = edge.steps.iter().filter(|(_, [a, b])| left.contains(a) && right.contains(b));
        found.extend(used.map(|(table, _)| table));
    }
    found.extend(nodes.iter().flat_map(|node| &node.labels));
    found
}

impl Edge {
    /// The labels that its other end can have, if the end on `side` has one of `labels`.
    fn across(&self, labels: &Labels, side: usize) -> Labels {
        let reached = self.step(&self.starts(labels, side), side);
        if self.repeats && self.may_be_empty { &reached | labels } else { reached }
    }

    /// The labels from which one of its steps can start, going away from `side`.
    fn starts(&self, labels: &Labels, side: usize) -> Labels {
        let rounds = if self.repeats { all_labels(true).len() } else { 0 };
        (0..rounds).fold(labels.clone(), |passed, _| &passed | &self.step(&passed, side))
    }

    fn step(&self, labels: &Labels, side: usize) -> Labels {
        let usable = self.steps.iter().filter(|(_, ends)| labels.contains(ends[side]));
        usable.map(|(_, ends)| ends[1 - side]).collect()
    }
}

/// The tables that fit what is between the brackets of a node or an edge: `n:Symbol {name: 'a'}`.
fn labels_in(inside: &[Token], of_nodes: bool) -> Labels {
    let head = inside.iter().take_while(|it| !is_any(it, &["{", "*"]));
    let written: Vec<_> = head.skip_while(|it| is_word(it)).collect();
    let is_plain = written.first().is_some_and(|it| it.is(":"))
        && written.iter().all(|it| is_any(it, &[":", "|"]) || is_word(it));
    if is_plain {
        return written.into_iter().filter_map(table_named).collect();
    }
    let first_key = match inside {
        [open, key, ..] | [_, open, key, ..] if open.is("{") && is_word(key) => Some(unquoted(key)),
        _ => None,
    };
    let has_key = |label: &&str| {
        let mut properties = schema::table(label).into_iter().flat_map(|it| it.properties());
        first_key.is_none_or(|key| properties.any(|it| it.name.eq_ignore_ascii_case(key)))
    };
    all_labels(of_nodes).into_iter().filter(has_key).collect()
}

/// Where the items of a `WITH` end, and those that are a variable alone or `*`.
fn passed_on<'a>(code: &[Token<'a>], start: usize) -> (usize, Vec<&'a str>) {
    let (mut at, mut kept) = (start, Vec::new());
    let is_end = |at: usize| at >= code.len() || code[at].is("}") || starts_clause(code, at);
    while !is_end(at) {
        if let Some(open) = ["(", "[", "{"].into_iter().find(|open| code[at].is(open)) {
            bracketed(code, &mut at, open);
            continue;
        }
        let is_first = at == start || is_any(&code[at - 1], &[",", "DISTINCT"]);
        if is_first && (is_end(at + 1) || code[at + 1].is(",")) {
            kept.push(code[at].text);
        }
        at += 1;
    }
    (at, kept)
}

/// If `open` stands at `at`, passes its closing bracket and gives what is between the two.
fn bracketed<'c, 'a>(code: &'c [Token<'a>], at: &mut usize, open: &str) -> &'c [Token<'a>] {
    if !take(code, at, open) {
        return &[];
    }
    let (rest, mut depth) = (&code[*at..], 1);
    let closes = |token: &Token| {
        depth += i32::from(is_any(token, &["(", "[", "{"]));
        depth -= i32::from(is_any(token, &[")", "]", "}"]));
        depth == 0
    };
    let length = rest.iter().position(closes).unwrap_or(rest.len());
    *at += length + 1;
    &rest[..length]
}

fn take(code: &[Token], at: &mut usize, symbol: &str) -> bool {
    let is_there = code.get(*at).is_some_and(|token| token.is(symbol));
    *at += usize::from(is_there);
    is_there
}

fn starts_clause(code: &[Token], at: usize) -> bool {
    let follows = |marks: &[&str]| at > 0 && is_any(&code[at - 1], marks);
    let is_keyword = code[at].kind == TokenKind::Keyword || follows(&["{"]);
    is_keyword && is_any(&code[at], CLAUSES) && !follows(&["STARTS", "ENDS"])
}

fn all_labels(of_nodes: bool) -> Labels {
    TABLES.iter().filter(|table| table.is_node() == of_nodes).map(|table| table.name).collect()
}

fn table_named(token: &Token) -> Option<&'static str> {
    schema::table(unquoted(token)).map(|table| table.name)
}

fn unquoted<'a>(token: &Token<'a>) -> &'a str {
    token.text.trim_matches('`')
}

fn is_word(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Name | TokenKind::Keyword)
}

fn is_any(token: &Token, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| token.is(spelling))
}

/// Cypher also takes typographic dashes and angle brackets in an arrow.
fn plain_arrow(c: char) -> char {
    match c {
        '\u{ad}' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{fe58}' | '\u{fe63}' | '\u{ff0d}' => {
            '-'
        }
        '\u{27e8}' | '\u{3008}' | '\u{fe64}' | '\u{ff1c}' => '<',
        '\u{27e9}' | '\u{3009}' | '\u{fe65}' | '\u{ff1e}' => '>',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: Option<Span>, queries: &[&str]) {
        for query in queries {
            assert_eq!(HistoryNeed::of(query).map(|need| need.span), expected, "{query}");
        }
    }

    #[test]
    fn whatever_could_match_a_commit_needs_all_history() {
        check(
            Some(Span::All),
            &[
                "MATCH (n) RETURN n",
                "match () return count(*)",
                "MATCH (c:`commit`) RETURN c",
                "MATCH (n {sha: $sha}) RETURN n",
                "MATCH (n {key: 1}) RETURN n",
                "MATCH (n:!Symbol) RETURN n",
                "MATCH (f:File), /* any */ (n) RETURN n",
                "MATCH (f:File) OPTIONAL MATCH skip = (n) RETURN 1",
                "MATCH ()-[e]->() RETURN e",
                "MATCH ()-[e {added: 1}]->() RETURN e",
                "MATCH (s:Symbol)<--(x) RETURN x",
                "MATCH (s:Symbol)—[e]—(x) RETURN x",
                "MATCH (a:Symbol)-[* SHORTEST 1..3]-(b:Symbol) RETURN b",
                "MATCH (a)-[:CALLS*0..2]->(b) RETURN b",
                "MATCH (a:Symbol)-[:CALLS]->()<-[e]-() RETURN e",
                "MATCH (s:Symbol) WHERE NOT (s)<--() RETURN s",
                "MATCH (s:Symbol) RETURN COUNT { MATCH (n) }",
                "MATCH (n:File) WITH count(n) AS files MATCH (n) RETURN n",
                "MATCH (n:File) WITH n.path AS path ORDER BY path, n LIMIT 1 MATCH (n) RETURN n",
                "MATCH (f:File), (s:Symbol) WITH f AS s MATCH (s)-->(x) RETURN x",
                "MATCH (n:File) RETURN n.key UNION MATCH (n) RETURN n.key",
                "MATCH (f:File) WHERE EXISTS { MATCH (n:Root) } MATCH (n) RETURN n",
            ],
        );
    }

    #[test]
    fn an_edge_between_files_needs_the_recent_history() {
        check(
            Some(Span::Recent),
            &[
                "MATCH ()-[e:IMPORTS|CO_CHANGES]->() RETURN e",
                "MATCH (f:File)-->(x) RETURN x",
                "MATCH (a:File)-[e]-(b:File) RETURN e",
                "MATCH (a:File)-[*1..3]->(b:Symbol) RETURN b",
                "MATCH (a:File) OPTIONAL MATCH (a:Symbol) MATCH (a)-->(x) RETURN x",
            ],
        );
    }

    #[test]
    fn labels_and_directions_rule_history_out() {
        check(
            None,
            &[
                "RETURN (1), count(*), (2) - (3), 'MATCH (n)'",
                "MATCH (f:File) WHERE (f.lines > 1) RETURN 'Commit', (f), size(f.path)",
                "MATCH (a)-[:CALLS|MAY_CALL]->(b) RETURN a, b",
                "MATCH (a)-[:CALLS* SHORTEST 1..5 (r, _ | WHERE r.line > 1)]-(b) RETURN b",
                "MATCH (a:Symbol)-[:CALLS*0..2]->(b) RETURN b",
                "MATCH (s:Symbol)-[*1..3]->(x) RETURN x",
                "MATCH (a:Symbol)-[e]-(b:Symbol) RETURN e",
                "MATCH (n {name: 'parse'})-->(x) RETURN x",
                "MATCH (s:Symbol) WHERE s.name STARTS WITH 'a' AND EXISTS { MATCH (s)-->() } RETURN s",
                "MATCH (s:Symbol) WITH DISTINCT s, count(*) AS n MATCH (s)-->(x) RETURN x",
                "MATCH (s:Symbol) WITH * MATCH (s) RETURN s",
            ],
        );
    }

    #[test]
    fn a_statement_may_be_cut_anywhere() {
        let query = ") MATCH (a {k: [1]})<-[e:CALLS*]-(b) WITH a, {x: (1)} AS m MATCH (c:Commit)";
        let mut needs = Vec::from_iter((0..=query.len()).map(|end| HistoryNeed::of(&query[..end])));
        assert!(needs.pop().flatten().is_some_and(|need| need.is_named));
    }
}
