// Which symbols use these?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $min_confidence: the weakest edge that counts
MATCH (t:Symbol)<-[e:ANY_USE|ANY_INHERITANCE]-(s:Symbol)
WHERE t.key IN $keys AND e.confidence >= $min_confidence AND s.kind <> 'module'
RETURN DISTINCT 'uses' AS tie, s.key AS via, s.key AS key, s.id AS id, s.qualified_name AS name,
       s.kind AS kind, s.file AS file, s.line AS line, s.is_test AS is_test
