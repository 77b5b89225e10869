// What else do the users of these symbols use?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $min_confidence: the weakest edge that counts
// $tests: whether a test counts as a user
MATCH (t:Symbol)<-[e:ANY_USE]-(m:Symbol)
WHERE t.key IN $keys AND e.confidence >= $min_confidence AND m.kind <> 'module'
  AND ($tests OR NOT m.is_test)
WITH DISTINCT m
MATCH (m)-[f:ANY_USE]->(s:Symbol)
WHERE f.confidence >= $min_confidence AND s.kind <> 'module' AND s.key <> m.key
RETURN DISTINCT 'shared_user' AS tie, m.key AS via, s.key AS key, s.id AS id, s.qualified_name AS name,
       s.kind AS kind, s.file AS file, s.line AS line, s.is_test AS is_test
