// Which symbols do these files declare?
// $paths: such as ["src/main.rs"]
MATCH (s:Symbol)
WHERE s.file IN $paths
RETURN s.id AS id, s.name AS name, s.qualified_name AS qualified_name, s.kind AS kind,
       s.language AS language, s.file AS file, s.line AS line
