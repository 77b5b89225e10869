// Which functions are both complex and often changed?
// $since: where the commits start, in seconds since 1970
MATCH (c:Commit)-[t:TOUCHED]->(s:Symbol)
WHERE c.time >= to_timestamp($since) AND s.complexity > 0
WITH s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
     s.is_test AS is_test, s.complexity AS complexity, count(*) AS commits,
     sum(CASE WHEN regexp_matches(c.subject, '(?i)\\b(bug|hot)?fix(e[sd])?\\b') THEN 1 ELSE 0 END) AS fixes,
     sum(t.added) AS added, sum(t.deleted) AS deleted, max(c.time) AS latest,
     collect(c.author) AS commit_authors
RETURN id, name, kind, file, line, is_test, complexity * commits AS score, complexity, commits,
       fixes, added, deleted, left(CAST(latest AS STRING), 10) AS last_changed, commit_authors
ORDER BY score DESC, commits DESC, id
