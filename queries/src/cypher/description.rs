use kg_graph::schema;

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub question: &'static str,
    pub query: &'static str,
}

pub const EXAMPLES: &[Example] = &[
    Example {
        question: "The most called symbols",
        query: "MATCH ()-[c:CALLS]->(s:Symbol) WHERE c.confidence >= 0.7 \
                RETURN s.id AS id, count(*) AS calls ORDER BY calls DESC LIMIT 10",
    },
    Example {
        question: "Tests that reach a function",
        query: "MATCH (s:Symbol {name: 'parse'})<-[e:CALLS|DISPATCHES* SHORTEST 1..5]-(t:Symbol) \
                WHERE t.is_test RETURN t.id AS test, length(e) AS depth",
    },
    Example {
        question: "Exported functions that nothing is known to use",
        query: "MATCH (s:Symbol {kind: 'function', exported: true}) \
                WHERE NOT EXISTS { MATCH ()-[:CALLS|REFERENCES]->(s) } RETURN s.id AS id",
    },
];

/// What a language model needs to write a query: the schema, the dialect and some examples.
pub fn description() -> String {
    let examples: String = EXAMPLES
        .iter()
        .map(|Example { question, query }| format!("\n// {question}\n{query}"))
        .collect();
    format!(
        "Run one read-only Cypher statement on the code graph, for what the other tools do not answer.\n\
         {}\n\
         A symbol's id is path::Qualified.name#kind. An edge with confidence below 0.7 is a guess. \
         The dialect is Kuzu's: label(e), not type(e); no list comprehensions.{examples}",
        schema::describe_compactly()
    )
}
