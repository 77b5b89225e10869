// Which symbols does the most code lean on, by their stored PageRank?
// $min_confidence: the weakest edge that counts as a use; the stored rank is always for 0.7
MATCH (user:Symbol)-[e:ANY_USE|ANY_BASE|ANY_DISPATCH]->(s:Symbol)
WHERE e.confidence >= $min_confidence AND NOT user.is_test AND user.key <> s.key
  AND NOT coalesce(e.kind, '') IN ['import', 'reexport']
WITH DISTINCT s.key AS key, user.key AS user_key
WITH key, count(*) AS users
MATCH (s:Symbol) WHERE s.key = key AND s.kind <> 'module'
RETURN s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
       s.is_test AS is_test, key, s.pagerank AS pagerank, users
ORDER BY pagerank DESC, id
