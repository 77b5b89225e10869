// Which tests did coverage see running any of these symbols, and how many of them?
// $keys: a list of the symbols' keys; the query `symbols_named` gives them
MATCH (s:Symbol)<-[e:RAN]-(test:Symbol)
WHERE s.key IN $keys
HINT test JOIN (s JOIN e)
RETURN test.key AS test, count(*) AS symbols
