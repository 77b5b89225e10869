// Which test code makes a request, or names a route?
MATCH (test:Symbol)-[:REQUESTS|MAY_REQUEST]->(:Endpoint)
WHERE test.is_test
RETURN test.key AS key
UNION
MATCH (test:Symbol)-[call:UNRESOLVED]->(:Name)
WHERE test.is_test AND call.reason = 'unknown_route'
RETURN test.key AS key
