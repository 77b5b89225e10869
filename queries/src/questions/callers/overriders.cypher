// Which of these methods override or implement another? Only they have callers through dispatch.
// $keys: a list of the methods' keys; the query `symbols_named` gives them
MATCH (method:Symbol)<-[e:ANY_DISPATCH]-(base:Symbol)
WHERE method.key IN $keys
RETURN DISTINCT method.key AS key
