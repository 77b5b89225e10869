//! What the guard lets through has no comment, reaches no file, and passes the guard again.
//! So does its translation.

use kg_graph::cypher::{TokenKind, guard, tokens, translate};

pub fn seeds() -> Vec<Vec<u8>> {
    let others = [
        "MATCH (`a b`:File) /* LOAD FROM */ WHERE a.path = 'it\\'s \\u00e9' // x\nRETURN $p;",
        "CALL show_tables()",
        "EXPLAIN WITH 1 AS x LOAD FROM \"a.csv\" RETURN *; COPY (RETURN 1) TO 'b'",
    ];
    let shipped = kg_queries::SHIPPED.iter().map(|query| query.text);
    shipped.chain(others).map(Vec::from).collect()
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let mut done = 0;
    for token in tokens(&text) {
        assert!(token.start >= done && text[token.start..].starts_with(token.text));
        done = token.end();
    }
    let Ok(checked) = guard(&text) else { return false };
    let passed: Vec<_> = tokens(&checked).collect();
    assert!(!["COPY", "EXPORT", "ATTACH", "INSTALL"].iter().any(|word| passed[0].is(word)));
    assert!(!passed.windows(2).any(|pair| pair[0].is("LOAD") && pair[1].is("FROM")));
    for token in &passed {
        assert!(!matches!(token.kind, TokenKind::Comment | TokenKind::Unclosed) && !token.is(";"));
    }
    assert!(guard(&checked).is_ok_and(|again| again.starts_with(&checked)));
    if let Ok(translation) = translate(&text, &Default::default()) {
        assert!(guard(&translation.text).is_ok(), "{}", translation.text);
    }
    true
}
