// Which names do symbols have?
MATCH (s:Symbol)
RETURN DISTINCT s.name AS name
ORDER BY name
