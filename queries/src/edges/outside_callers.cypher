// Why may these symbols run although nothing calls them?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)<-[e:ANY_KEEPER]-(keeper)
WHERE s.key IN $keys
// A constructor runs only where its type is instantiated.
WITH s, e, keeper WHERE s.kind <> 'constructor'
RETURN DISTINCT e.reason AS reason, keeper.id AS id
