// How often are these symbols used without being called, instantiated or imported?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (used:Symbol)<-[e:REFERENCES]-(:Symbol)
WHERE used.key IN $keys AND NOT e.kind IN ['instantiate', 'import', 'reexport']
RETURN e.kind AS kind, count(*) AS sites
