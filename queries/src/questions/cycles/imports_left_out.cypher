// How many imports does `import_graph` leave out, for each reason?
// $by_folder: whether they are among folders; $excluded: a list of the paths that are left out
// $type_only, $deferred, $submodules: whether such imports count; $min_confidence: from 0 to 1
MATCH (a:File)-[e:IMPORTS|MAY_IMPORT]->(b:File)
WHERE CASE WHEN $by_folder THEN a.folder <> b.folder ELSE a.key <> b.key END
  AND NOT a.path IN $excluded AND NOT b.path IN $excluded
WITH CASE WHEN e.type_only AND NOT $type_only THEN 'type_only'
          WHEN e.deferred AND NOT $deferred THEN 'deferred'
          WHEN e.nested AND NOT $submodules THEN 'submodules'
          WHEN $by_folder AND a.role = 'test' THEN 'in_tests'
          WHEN e.confidence < $min_confidence THEN 'weak' END AS reason
WHERE reason IS NOT NULL
RETURN reason, count(*) AS imports
