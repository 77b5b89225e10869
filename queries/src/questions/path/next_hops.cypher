// What can run next from these symbols? A function that is used as a value may be called later.
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)-[e:ANY_USE|ANY_DISPATCH]->(next:Symbol)
WHERE s.key IN $keys AND (e.kind IS NULL OR e.kind = 'instantiate'
  OR e.kind IN ['value', 'read', 'decorate'] AND next.kind IN ['function', 'method'])
// In this order, the engine reads only the symbols that it has reached.
HINT next JOIN (s JOIN e)
RETURN s.id AS id, s.qualified_name AS name, s.line AS declared_line, s.file AS file,
       CASE WHEN label(e) IN ['DISPATCHES', 'MAY_DISPATCH'] THEN s.line ELSE e.line END AS line, e.col AS col,
       CASE WHEN label(e) IN ['DISPATCHES', 'MAY_DISPATCH'] THEN 'dispatch' ELSE coalesce(e.kind, 'call') END AS usage,
       next.id AS target, next.qualified_name AS target_name, e.propagates AS propagates,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
