// Which files use a symbol of which other files? Their folders' coupling follows from that.
// $min_confidence: the weakest edge that counts
// $all_roles: whether uses in tests count
MATCH (user:Symbol)-[e:ANY_USE|ANY_BASE]->(s:Symbol)
WHERE e.confidence >= $min_confidence AND user.file <> s.file
  // A type may implement an interface that its own file knows nothing of.
  AND NOT (label(e) IN ['IMPLEMENTS', 'MAY_IMPLEMENT'] AND e.rule IN ['method_set', 'extension'])
  AND ($all_roles OR NOT user.is_test)
RETURN DISTINCT user.file AS user, s.file AS used
