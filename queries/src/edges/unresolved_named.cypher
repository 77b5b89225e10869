// Which calls with one of these names have no known target?
// $names: such as ["Next"]
MATCH (called:Name)<-[e:UNRESOLVED]-(caller:Symbol)
WHERE called.name IN $names
RETURN caller.id AS id, caller.qualified_name AS name, caller.line AS declared_line,
       caller.file AS file, e.line AS line, e.col AS col, caller.language AS language,
       called.name AS called, e.reason AS reason
