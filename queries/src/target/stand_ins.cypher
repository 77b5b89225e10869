// Which symbols do the uses of these lead to: a prototype's definition, or a partial type's first part?
// $keys: a list of the symbols' keys
MATCH (asked:Symbol)-[r:REFERENCES|MAY_REFERENCE {kind: 'declaration'}]-(s:Symbol)
WHERE asked.key IN $keys AND NOT s.is_declaration
  AND (asked.is_declaration OR EXISTS { MATCH (asked)-[:REFERENCES|MAY_REFERENCE {kind: 'declaration'}]->(s) })
RETURN DISTINCT asked.id AS asked, s.id AS id, s.name AS name, s.qualified_name AS qualified_name,
       s.kind AS kind, s.language AS language, s.file AS file, s.line AS line
