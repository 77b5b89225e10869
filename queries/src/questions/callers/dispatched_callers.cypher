// Who calls a method that these methods implement or override?
// $keys: a list of the methods' keys; the query `symbols_named` gives them
MATCH (callee:Symbol)<-[chain:ANY_DISPATCH* SHORTEST 1..30]-(base:Symbol)
WHERE callee.key IN $keys
WITH callee, base, list_any_value(list_sort(properties(rels(chain), 'confidence'))) AS weakest,
     NOT list_contains(properties(rels(chain), 'measured'), false) AS all_measured
MATCH (base)<-[e:CALLS|MAY_CALL]-(caller:Symbol)
// This leaves out the calls of `super`, which never dispatch.
WHERE e.propagates
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, e.resolver AS resolver, e.rule AS rule,
       CASE WHEN weakest < e.confidence THEN weakest ELSE e.confidence END AS confidence,
       e.measured AND all_measured AS measured,
       callee.id AS callee, callee.qualified_name AS callee_name, callee.file AS callee_file,
       callee.line AS callee_line, base.id AS via, base.qualified_name AS via_name
