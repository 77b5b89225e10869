// Which members may outside code call, and why?
MATCH (:Symbol)-[e:KEEPS|MAY_KEEP]->(member:Symbol)
WHERE e.reason IN ['override', 'framework', 'outside_base']
RETURN DISTINCT member.key AS key, e.reason AS reason
