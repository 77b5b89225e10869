// What do these symbols directly extend, implement or override?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (known:Symbol)-[e:ANY_INHERITANCE]->(s:Symbol)
WHERE known.key IN $keys
RETURN s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
       s.is_test AS is_test, label(e) AS edge, known.id AS parent, known.qualified_name AS parent_name,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
