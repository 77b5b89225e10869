// From where can these symbols run next? It is `next_hops`, backwards.
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (next:Symbol)<-[e:ANY_USE|ANY_DISPATCH]-(s:Symbol)
WHERE next.key IN $keys AND (e.kind IS NULL OR e.kind = 'instantiate'
  OR e.kind IN ['value', 'read', 'decorate'] AND next.kind IN ['function', 'method'])
RETURN s.id AS id,
       CASE WHEN label(e) IN ['DISPATCHES', 'MAY_DISPATCH'] THEN s.line ELSE e.line END AS line,
       next.id AS target, e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence,
       e.measured AS measured
