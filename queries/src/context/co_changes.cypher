// Which files change in the same commits as these?
// $paths: a list of the files' paths
MATCH (a:File)-[c:CO_CHANGES]->(b:File)
WHERE a.path IN $paths
RETURN b.path AS file, a.path AS `with`, c.commits AS commits, c.share AS share
ORDER BY share DESC, commits DESC, file, `with`
