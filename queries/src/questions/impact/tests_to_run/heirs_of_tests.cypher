// Which of these classes inherit tests?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (heir:Symbol)-[:ANY_BASE* SHORTEST 1..20]->(:Symbol)-[:CONTAINS]->(test:Symbol)
WHERE heir.key IN $keys AND test.is_test AND 'test_case' IN test.flags
RETURN DISTINCT heir.key AS key
