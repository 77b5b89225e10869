// How many of these tests ran each of these symbols?
// $keys, $others: lists of the keys of the symbols and of the tests
MATCH (s:Symbol)<-[e:RAN]-(test:Symbol)
WHERE s.key IN $keys AND test.key IN $others
HINT test JOIN (s JOIN e)
RETURN s.key AS symbol, count(*) AS tests
