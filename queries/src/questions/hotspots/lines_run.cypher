// How many lines of each symbol did imported coverage measure, and how many of them ran?
MATCH (:Root)-[m:MEASURED]->(s:Symbol)
WHERE m.lines > 0
RETURN s.id AS id, s.file AS file, m.lines AS lines, m.lines_run AS lines_run, m.current AS current
