//! The keys of a checkout as tables, for a database that joins many checkouts.

use kg_graph::schema::Type;
use kg_model::routes::UNKNOWN;
use kg_reply::Error;
use serde_json::{Value, json};

use crate::Context;

/// Edges from symbols to keys.
pub struct KeyTable {
    pub name: &'static str,
    /// Those after the symbol's id and the key, with which each row starts.
    pub columns: &'static [(&'static str, Type)],
    pub rows: Vec<Vec<Value>>,
}

impl Context {
    pub fn key_tables(&self) -> Result<[KeyTable; 2], Error> {
        let (project, snapshot) = (self.project(), self.snapshot()?);
        let (surface, uses) = (project.surface(snapshot)?, project.external_uses(snapshot)?);
        let mut keys = surface.keys();
        keys.extend(surface.result_keys());
        keys.sort_by(|a, b| (&a.0, a.1, b.2).cmp(&(&b.0, b.1, a.2)));
        keys.dedup_by(|a, b| (&a.0, a.1) == (&b.0, b.1));
        let symbols =
            keys.into_iter().filter_map(|(key, at, is_public)| Some((at?, key, is_public)));
        let handlers = surface.endpoints.iter().filter_map(|(_, it)| {
            Some((it.handler?, http_key(&it.method, &it.pattern.shown()), true))
        });
        let exports = symbols.chain(handlers).map(|(at, key, is_public)| {
            vec![json!(surface.nodes[&at].id), json!(key), json!(is_public)]
        });

        let row = |id: &str, key: &str, kind: &str, at: kg_model::Position, resolver: &str| {
            vec![json!(id), json!(key), json!(kind), json!(at.line), json!(at.col), json!(resolver)]
        };
        let mut all = Vec::from_iter(uses.all());
        all.sort_by_key(|it| (&it.user.file, it.position));
        let named = all.into_iter().flat_map(|it| {
            let resolver = move |nth| if nth == 0 && it.is_from_scip { "scip" } else { "syntax" };
            it.keys.iter().enumerate().map(move |(nth, key)| {
                row(&it.user.id, key, super::listing::usage(it.kind), it.position, resolver(nth))
            })
        });
        let requests = uses.requests.iter().map(|it| {
            let key = http_key(&it.method, it.path.trim_start_matches(UNKNOWN));
            row(&it.user.id, &key, "request", it.position, "syntax")
        });
        let columns = &[
            ("kind", Type::Text),
            ("line", Type::Integer),
            ("col", Type::Integer),
            ("resolver", Type::Text),
        ];
        Ok([
            KeyTable {
                name: "EXPORTS",
                columns: &[("public", Type::Bool)],
                rows: exports.collect(),
            },
            KeyTable { name: "USES_EXTERNAL", columns, rows: named.chain(requests).collect() },
        ])
    }
}

/// As in `http:GET /users/{}`.
fn http_key(method: &str, path: &str) -> String {
    let segments =
        path.split('/').map(|it| if it.starts_with('{') && it.ends_with('}') { "{}" } else { it });
    format!("http:{method} {}", Vec::from_iter(segments).join("/"))
}
