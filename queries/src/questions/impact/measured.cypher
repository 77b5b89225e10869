// What does imported coverage say of these symbols?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)<-[m:MEASURED]-(:Root)
WHERE s.key IN $keys
RETURN s.key AS key, m.lines AS lines, m.lines_run AS lines_run, m.tests AS tests, m.outside_tests AS outside_tests,
       m.traced AS traced, m.current AS current
