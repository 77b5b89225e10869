// What does no entry point reach, even by a guess?
MATCH (d:Symbol)
WHERE NOT d.kind IN ['module', 'namespace', 'field', 'variant'] AND NOT d.is_declaration AND NOT EXISTS {
  MATCH (:Root)-[:ANY_KEEPER|ANY_DEPENDENCY* SHORTEST 1..10000
    // Importing a name is no use of it.
    (r, _ | WHERE r.kind IS NULL OR NOT r.kind IN ['import', 'reexport'])]->(d)
}
OPTIONAL MATCH (d)-[:CONTAINS]->(part:Symbol)
WITH d, part, d.kind IN ['class', 'struct', 'enum', 'type', 'interface', 'trait'] AS is_type
WITH d.key AS own_key, part.key AS part_key,
     // A dead type's methods go with it, even if a call of their interface leads to them.
     is_type AND part.kind = 'method' AND NOT part.is_declaration AS is_method,
     // Its constructor, or a dead function's local, would be listed to no purpose.
     (NOT is_type OR part.kind IN ['constructor', 'constant', 'variable']) AND part.file = d.file
       AND part.start_line >= d.start_line AND part.end_line <= d.end_line AS is_inside
UNWIND [true, false] AS is_own
WITH CASE WHEN is_own THEN own_key ELSE part_key END AS key,
     max(CASE WHEN is_own OR is_method THEN 1 ELSE 0 END) AS dead,
     max(CASE WHEN NOT is_own AND is_inside THEN 1 ELSE 0 END) AS inside
WHERE dead = 1 AND inside = 0
MATCH (s:Symbol) WHERE s.key = key
RETURN s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
       s.start_line AS start_line, s.end_line AS end_line, s.exported AS exported,
       s.is_test AS is_test, s.decorators AS decorators
