// Which uses of these symbols were written after the coverage was measured?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (used:Symbol)<-[:NEW_USE]-(user:Symbol)
WHERE used.key IN $keys AND user.kind <> 'module'
RETURN used.key AS used, user.key AS user
