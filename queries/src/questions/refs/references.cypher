// Where are these symbols used in any way, imports included?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (other:Symbol)<-[e:ANY_USE]-(s:Symbol)
WHERE other.key IN $keys
RETURN s.id AS id, s.qualified_name AS name, s.line AS declared_line, s.file AS file,
       e.line AS line, e.col AS col, coalesce(e.kind, 'call') AS usage,
       other.id AS target, other.qualified_name AS target_name,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
