// How many other files use each file, outside tests?
// $min_confidence: the weakest edge that counts
MATCH (user:Symbol)-[e:ANY_USE|EXTENDS|MAY_EXTEND]->(s:Symbol)
WHERE e.confidence >= $min_confidence AND NOT user.is_test AND user.file <> s.file
WITH DISTINCT s.file AS id, user.file AS user_file
RETURN id, count(*) AS dependents
