// Which symbols have a call of one of these names with no known target?
// $keys: a list of the keys of `Name` nodes
MATCH (called:Name)<-[e:UNRESOLVED]-(caller:Symbol)
// A call of a parameter or a local leads to no symbol of that name.
WHERE called.key IN $keys AND e.reason <> 'local_value'
HINT caller JOIN (called JOIN e)
RETURN called.key AS called, caller.key AS caller, e.line AS line, e.col AS col, e.reason AS reason,
       called.symbols AS namesakes
