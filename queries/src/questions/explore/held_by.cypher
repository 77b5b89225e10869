// What do these symbols hold directly?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (holder:Symbol)-[e:CONTAINS]->(member:Symbol)
WHERE holder.key IN $keys
HINT member JOIN (holder JOIN e)
RETURN member.key AS member, holder.key AS holder
