// Which symbol has this key?
// $key: an integer; the query `symbols_named` gives it
MATCH (s:Symbol {key: $key})
RETURN s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line
