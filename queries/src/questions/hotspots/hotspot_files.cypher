// Which files are both complex and often changed?
// $since: where the commits start, in seconds since 1970
// $tests: whether the tests inside a source file add to its complexity
MATCH (s:Symbol)
WITH s.file AS file,
     sum(CASE WHEN $tests OR NOT s.is_test OR s.kind = 'module' THEN s.complexity ELSE 0 END) AS complexity
MATCH (c:Commit)-[t:TOUCHED]->(f:File)
WHERE f.path = file AND c.time >= to_timestamp($since)
WITH file, complexity, count(*) AS commits,
     sum(CASE WHEN regexp_matches(c.subject, '(?i)\\b(bug|hot)?fix(e[sd])?\\b') THEN 1 ELSE 0 END) AS fixes,
     sum(t.added) AS added, sum(t.deleted) AS deleted, max(c.time) AS latest,
     collect(c.author) AS commit_authors
RETURN file AS id, file AS name, 'file' AS kind, file, 1 AS line, complexity * commits AS score,
       complexity, commits, fixes, added, deleted,
       left(CAST(latest AS STRING), 10) AS last_changed, commit_authors
ORDER BY score DESC, commits DESC, id
