// Which edges end at these symbols, what holds each of them, and which may outside code call?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (used:Symbol)<-[e:ANY_DEPENDENCY|CONTAINS|KEEPS|MAY_KEEP]-(user:Symbol)
WHERE used.key IN $keys AND (e.reason IS NULL OR e.reason IN ['override', 'framework', 'outside_base'])
HINT user JOIN (used JOIN e)
RETURN used.key AS used, user.key AS user, label(e) AS edge, e.kind AS usage,
       e.propagates AS propagates, e.line AS line, e.col AS col, e.resolver AS resolver,
       e.rule AS rule, e.confidence AS confidence, e.measured AS measured, e.reason AS reason
