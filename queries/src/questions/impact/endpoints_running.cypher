// Which endpoints have one of these symbols as their handler or among their middleware?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)<-[:HANDLED_BY|GUARDED_BY]-(e:Endpoint)
WHERE s.key IN $keys
RETURN e.key AS endpoint, s.key AS symbol
