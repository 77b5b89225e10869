// Which symbols of these files are test code?
// $paths: such as ["tests/test_cart.py"]
MATCH (s:Symbol)
WHERE s.is_test AND s.file IN $paths
RETURN s.key AS key, s.file AS file, s.name AS name, s.kind AS kind, s.start_line AS start_line,
       s.end_line AS end_line, s.flags AS flags
