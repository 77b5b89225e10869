// What depends on what? `impact` reads this once per snapshot, and walks it backwards.
// A walk per question would scan the edges once for each depth, and tests need every depth.
MATCH (user:Symbol)-[e:CALLS|REFERENCES|DISPATCHES|EXTENDS|IMPLEMENTS|OVERRIDES|LOADS
  |MAY_CALL|MAY_REFERENCE|MAY_DISPATCH|MAY_EXTEND|MAY_IMPLEMENT|MAY_OVERRIDE|MAY_LOAD]->(used:Symbol)
RETURN used.key AS used, user.key AS user, label(e) AS edge, e.kind AS usage, e.line AS line,
       e.col AS col, e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence,
       e.measured AS measured
