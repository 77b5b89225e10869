// Which calls of these methods may run an implementation or an override instead?
// $keys: a list of the methods' keys; the query `symbols_named` gives them
MATCH (callee:Symbol)<-[e:CALLS|MAY_CALL]-(caller:Symbol)
// This leaves out the calls of `super`, which never dispatch.
WHERE callee.key IN $keys AND e.propagates
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, e.resolver AS resolver, e.rule AS rule,
       e.confidence AS confidence, e.measured AS measured, callee.id AS callee,
       callee.qualified_name AS callee_name, callee.file AS callee_file, callee.line AS callee_line
