// Which implementations and overrides may the calls of these symbols run?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (caller:Symbol)-[e:CALLS|MAY_CALL]->(base:Symbol)
// This leaves out the calls of `super`, which never dispatch.
WHERE caller.key IN $keys AND e.propagates
WITH caller, e, base
MATCH (base)-[chain:ANY_DISPATCH* SHORTEST 1..30]->(callee:Symbol)
WITH caller, e, base, callee,
     list_any_value(list_sort(properties(rels(chain), 'confidence'))) AS weakest,
     NOT list_contains(properties(rels(chain), 'measured'), false) AS all_measured
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, e.resolver AS resolver, e.rule AS rule,
       CASE WHEN weakest < e.confidence THEN weakest ELSE e.confidence END AS confidence,
       e.measured AND all_measured AS measured,
       callee.id AS callee, callee.qualified_name AS callee_name, callee.file AS callee_file,
       callee.line AS callee_line, base.id AS via, base.qualified_name AS via_name
