// Which symbols have one of these names?
// $names: such as ["Next", "Context.Abort"]
MATCH (s:Symbol)
WHERE s.name IN $names OR s.qualified_name IN $names
RETURN s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line, s.key AS key
