// What do these symbols call or instantiate?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (caller:Symbol)-[e:ANY_USE]->(callee:Symbol)
// A call has no kind.
WHERE caller.key IN $keys AND (e.kind IS NULL OR e.kind IN ['instantiate', 'inherited_call'])
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, e.resolver AS resolver, e.rule AS rule,
       e.confidence AS confidence, e.measured AS measured, callee.id AS callee,
       callee.qualified_name AS callee_name, callee.file AS callee_file, callee.line AS callee_line
