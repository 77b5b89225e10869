// What does this symbol hold, at any depth?
// $key: the symbol's; the query `symbols_named` gives it
MATCH (:Symbol {key: $key})-[:CONTAINS* SHORTEST 1..30]->(s:Symbol)
RETURN s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line
