// Which symbols have these keys?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)
WHERE s.key IN $keys
RETURN s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line
