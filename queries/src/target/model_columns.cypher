// Which columns of this name do the tables of these data models have?
// $model, $column: names
MATCH (model:Symbol {name: $model})-[:REFERENCES|MAY_REFERENCE]->(:Symbol {kind: 'table'})-[:CONTAINS]->(s:Symbol)
WHERE s.name = $column AND 'model' IN model.flags
RETURN DISTINCT s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line
