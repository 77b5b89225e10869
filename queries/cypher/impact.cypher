// What depends on these symbols? The keys of one depth's dependents give the next depth.
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
// $changed: true for the symbols that change, false for their dependents
MATCH (used:Symbol)<-[e:CALLS|REFERENCES|DISPATCHES|EXTENDS|IMPLEMENTS|OVERRIDES|LOADS]-(s:Symbol)
// DISPATCHES leads from an implementation to its interface's method. Going on from there by
// OVERRIDES would reach the sibling implementations, which a change does not touch.
// LOADS leads to a module that is imported only for what its top-level code does.
WHERE used.key IN $keys AND ($changed OR NOT label(e) IN ['OVERRIDES', 'LOADS'])
RETURN s.id AS id, s.key AS key, s.qualified_name AS name, s.kind AS kind, s.is_test AS is_test,
       s.line AS declared_line, s.file AS file,
       CASE WHEN label(e) = 'DISPATCHES' THEN s.line ELSE e.line END AS line, e.col AS col,
       label(e) AS edge, e.kind AS usage, used.id AS depends_on,
       used.qualified_name AS depends_on_name,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
