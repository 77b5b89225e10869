// What do these symbols and mentions keep alive, in one step?
// $keys: their keys
MATCH (a)-[r:ANY_KEEPER|ANY_DEPENDENCY]->(b)
WHERE a.key IN $keys AND (r.kind IS NULL OR NOT r.kind IN ['import', 'reexport'])
  AND (r.reason IS NULL OR r.reason <> 'public_member')
RETURN DISTINCT b.key AS key
