// In which ways other than calls are these symbols used?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (used:Symbol)<-[e:REFERENCES|MAY_REFERENCE]-(user:Symbol)
WHERE used.key IN $keys
RETURN DISTINCT e.kind AS kind
