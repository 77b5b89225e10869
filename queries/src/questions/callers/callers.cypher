// Who calls or instantiates these symbols?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (callee:Symbol)<-[e:ANY_USE]-(caller:Symbol)
WHERE callee.key IN $keys
// A call has no kind. The engine parses a filter far quicker after WITH than after MATCH.
WITH callee, e, caller WHERE e.kind IS NULL OR e.kind = 'instantiate'
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, e.resolver AS resolver, e.rule AS rule,
       e.confidence AS confidence, e.measured AS measured, callee.id AS callee,
       callee.qualified_name AS callee_name, callee.file AS callee_file, callee.line AS callee_line
