// Which files are indexed?
MATCH (f:File)
RETURN f.path AS path, f.language AS language, f.role AS role, f.lines AS lines,
       f.holds_tests AS holds_tests
