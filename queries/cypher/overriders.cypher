// Which methods override or implement another? Only they have callers through dispatch.
MATCH (:Symbol)-[:DISPATCHES]->(method:Symbol)
RETURN DISTINCT method.key AS key
