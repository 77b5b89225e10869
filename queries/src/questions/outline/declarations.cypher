// Which types and functions do these files declare at the top level?
// $paths: such as ["src/main.rs"]
MATCH (s:Symbol)
WHERE s.file IN $paths AND s.name = s.qualified_name
  AND NOT s.kind IN ['module', 'constant', 'variable', 'namespace']
RETURN s.file AS path, s.name AS name, s.exported AS exported,
       s.end_line - s.start_line + 1 AS lines
