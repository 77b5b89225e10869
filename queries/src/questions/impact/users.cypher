// Which edges end at these symbols, and what holds each of them?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (used:Symbol)<-[e:ANY_DEPENDENCY|CONTAINS]-(user:Symbol)
WHERE used.key IN $keys
HINT user JOIN (used JOIN e)
RETURN used.key AS used, user.key AS user, label(e) AS edge, e.kind AS usage,
       e.propagates AS propagates, e.line AS line, e.col AS col, e.resolver AS resolver,
       e.rule AS rule, e.confidence AS confidence, e.measured AS measured
