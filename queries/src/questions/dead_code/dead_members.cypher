// Which methods go with these dead types, even though a call of their interface leads to them?
// $keys: a list of the types' keys
MATCH (owner:Symbol)-[:CONTAINS]->(s:Symbol {kind: 'method'})
WHERE owner.key IN $keys AND NOT s.is_declaration
RETURN s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
       s.start_line AS start_line, s.end_line AS end_line, s.exported AS exported,
       s.is_test AS is_test, s.decorators AS decorators
