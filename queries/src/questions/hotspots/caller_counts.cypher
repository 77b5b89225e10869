// How many callers outside tests does each symbol have?
// $min_confidence: the weakest call that counts
MATCH (caller:Symbol)-[c:CALLS|MAY_CALL]->(s:Symbol)
WHERE c.confidence >= $min_confidence AND NOT caller.is_test AND caller.key <> s.key
WITH DISTINCT s.id AS id, caller.key AS caller_key
RETURN id, count(*) AS dependents
