// Which calls do these symbols make to each other?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $excluded: a list of the paths that are left out
// $recursion: whether a call of itself counts; $min_confidence: from 0 to 1
MATCH (a:Symbol)-[e:CALLS|MAY_CALL]->(b:Symbol)
WHERE a.key IN $keys AND b.key IN $keys AND ($recursion OR a.key <> b.key)
  AND NOT a.file IN $excluded AND NOT b.file IN $excluded AND e.confidence >= $min_confidence
RETURN a.id AS caller, a.file AS file, e.line AS line, b.id AS callee,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
