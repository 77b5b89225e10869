// What does `impact` need to know of these symbols?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)
WHERE s.key IN $keys
RETURN s.key AS key, s.file AS file, s.id AS id, s.name AS name, s.qualified_name AS qualified_name,
       s.kind AS kind, s.line AS line, s.start_line AS start_line, s.end_line AS end_line,
       s.decorators AS decorators, s.flags AS flags, s.is_test AS is_test
