// How large and how complex is each source file?
MATCH (s:Symbol)
WITH s.file AS file, sum(s.complexity) AS complexity
MATCH (f:File)
WHERE f.path = file AND f.role <> 'doc' AND f.role <> 'config'
RETURN f.path AS path, f.language AS language, f.role AS role, f.lines AS lines, complexity
ORDER BY path
