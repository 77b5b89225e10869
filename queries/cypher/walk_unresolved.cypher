// Where could the walk of `impact` go on, by a call's name alone?
MATCH (caller:Symbol)-[e:UNRESOLVED]->(called:Name)
RETURN called.name AS called, caller.key AS caller, e.line AS line, e.col AS col, e.reason AS reason
