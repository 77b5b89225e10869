use kg_graph::schema;

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub question: &'static str,
    pub query: &'static str,
}

pub const EXAMPLES: &[Example] = &[
    Example {
        question: "The most called symbols",
        query: "MATCH ()-[:CALLS]->(s:Symbol) \
                RETURN s.id AS id, count(*) AS calls ORDER BY calls DESC LIMIT 10",
    },
    Example {
        question: "Tests that reach a function",
        query: "MATCH (s:Symbol {name: 'parse'})<-[e:CALLS|DISPATCHES* SHORTEST 1..5]-(t:Symbol) \
                WHERE t.is_test RETURN t.id AS test, length(e) AS depth",
    },
    Example {
        question: "Exported functions that nothing uses, even by a guess",
        query: "MATCH (s:Symbol {kind: 'function', exported: true}) \
                WHERE NOT EXISTS { MATCH ()-[:CALLS|REFERENCES|MAY_CALL|MAY_REFERENCE]->(s) } \
                RETURN s.id AS id",
    },
];

/// What a language model needs to write a query: the schema, the dialect and an example.
pub fn description() -> String {
    format!(
        "Run read-only Cypher for what other tools do not answer.\n{}\n\
         Neo4j's dialect, without CALL {{}} or pattern comprehensions.\n{}",
        schema::describe_compactly(),
        EXAMPLES[0].query
    )
}
