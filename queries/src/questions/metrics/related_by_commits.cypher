// Which symbols changed in the same commits as these?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $since: where the commits start, in seconds since 1970
MATCH (t:Symbol)<-[:TOUCHED]-(c:Commit)
WHERE t.key IN $keys AND c.time >= to_timestamp($since)
WITH DISTINCT c
MATCH (c)-[:TOUCHED]->(s:Symbol)
// A type changes whenever one of its members does.
WHERE NOT EXISTS { MATCH (s)-[:CONTAINS]->(:Symbol)<-[:TOUCHED]-(c) }
RETURN DISTINCT 'shared_commit' AS tie, c.key AS via, s.key AS key, s.id AS id, s.qualified_name AS name,
       s.kind AS kind, s.file AS file, s.line AS line, s.is_test AS is_test
