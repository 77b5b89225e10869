// Which types do these symbols name, make or derive from?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $min_confidence: from 0 to 1
MATCH (user:Symbol)-[e:ANY_BASE|REFERENCES|MAY_REFERENCE]->(s:Symbol)
WHERE user.key IN $keys AND e.confidence >= $min_confidence AND e.rule <> 'method_set'
  AND s.kind IN ['class', 'struct', 'interface', 'trait', 'enum', 'type']
RETURN DISTINCT s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line
