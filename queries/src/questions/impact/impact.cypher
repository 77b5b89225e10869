// What depends on these symbols, and at what depth?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $depth: how many edges to follow; $min_confidence: the weakest edge that counts
MATCH (changed:Symbol)<-[path:ANY_DEPENDENCY* SHORTEST 1..$depth
  (r, _ | WHERE r.propagates AND r.confidence >= $min_confidence)]-(s:Symbol)
WHERE changed.key IN $keys AND NOT s.key IN $keys
// In this order, the engine reads only the symbols that it has reached.
HINT s JOIN (changed JOIN path)
WITH s, min(length(path)) AS depth
RETURN s.id AS id, depth, s.key AS key, s.file AS file, s.name AS name,
       s.qualified_name AS qualified_name, s.kind AS kind, s.line AS line, s.start_line AS start_line,
       s.end_line AS end_line, s.decorators AS decorators, s.flags AS flags, s.is_test AS is_test
