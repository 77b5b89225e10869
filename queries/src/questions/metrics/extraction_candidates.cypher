// Which long functions branch or call so much that parts should be taken out of them?
// $min_lines: how long; $min_complexity, $min_callees: a candidate reaches either
// $min_confidence: the weakest call that counts
MATCH (s:Symbol)
WHERE s.kind IN ['function', 'method', 'constructor'] AND s.end_line - s.start_line + 1 >= $min_lines
OPTIONAL MATCH (s)-[c:CALLS|MAY_CALL]->(callee:Symbol)
WHERE c.confidence >= $min_confidence
WITH s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
     s.is_test AS is_test, s.end_line - s.start_line + 1 AS lines, s.complexity AS complexity,
     count(DISTINCT callee.key) AS callees
WHERE complexity >= $min_complexity OR callees >= $min_callees
RETURN id, name, kind, file, line, is_test, lines * (complexity + callees) AS score, lines,
       complexity, callees
ORDER BY score DESC, id
