// How often are these symbols used without being called, instantiated or imported?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (used:Symbol)<-[e:REFERENCES|MAY_REFERENCE]-(user:Symbol)
WHERE used.key IN $keys AND NOT e.kind IN ['instantiate', 'import', 'reexport']
  // A decorator with arguments is a call as well.
  AND NOT EXISTS { MATCH (user)-[c:CALLS|MAY_CALL]->(used) WHERE c.line = e.line AND c.col = e.col }
RETURN e.kind AS kind, count(*) AS sites
