// Which data models are there, the most central first?
MATCH (s:Symbol)
WHERE 'model' IN s.flags AND NOT s.is_test
RETURN s.id AS id, s.qualified_name AS name, s.file AS file, s.line AS line
ORDER BY s.pagerank DESC, id
