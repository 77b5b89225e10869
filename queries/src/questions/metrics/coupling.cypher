// Which files use a symbol of which other files? Their folders' coupling follows from that.
// $min_confidence: the weakest edge that counts
// $all_roles: whether uses in tests count
MATCH (user:Symbol)-[e:ANY_USE|ANY_BASE]->(s:Symbol)
// A Go type does not depend on an interface that it happens to satisfy.
WHERE e.confidence >= $min_confidence AND user.file <> s.file AND e.rule <> 'method_set'
  AND ($all_roles OR NOT user.is_test)
RETURN DISTINCT user.file AS user, s.file AS used
