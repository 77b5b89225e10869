// Which calls do these symbols make to each other?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (a:Symbol)-[e:CALLS|MAY_CALL]->(b:Symbol)
WHERE a.key IN $keys AND b.key IN $keys
RETURN a.id AS caller, a.file AS file, e.line AS line, b.id AS callee, b.file AS callee_file,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
