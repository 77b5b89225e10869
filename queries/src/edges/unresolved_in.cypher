// Which calls in these symbols have no known target?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (caller:Symbol)-[e:UNRESOLVED]->(called:Name)
WHERE caller.key IN $keys
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, caller.language AS language,
       called.name AS called, e.reason AS reason
