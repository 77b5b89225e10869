; Terraform's blocks are bound under the address by which expressions name them.
(config_file (body
  (block . (identifier) @_type . (string_lit) @name . (block_start) @body) @definition.section)
  (#eq? @_type "variable") (#set! addressed) (#set! prefix "var"))
(config_file (body
  (block . (identifier) @_type . (string_lit) @name . (string_lit) @name . (block_start) @body) @definition.section)
  (#eq? @_type "resource") (#set! addressed))
(config_file (body
  (block . (identifier) @name . (string_lit) @name . (string_lit) @name . (block_start) @body) @definition.section)
  (#set! addressed))
(config_file (body
  (block . (identifier) @name . (string_lit) @name . (block_start) @body) @definition.section)
  (#set! addressed))
(config_file (body (block . (identifier) @name . (block_start) @body) @definition.section)
  (#not-eq? @name "locals"))
((block . (identifier) @_type (body (attribute . (identifier) @name) @definition.section))
  (#eq? @_type "locals") (#set! addressed) (#set! prefix "local") (#set! bare))
(config_file (body (attribute . (identifier) @name) @definition.section) (#set! bare))

((block . (identifier) @_type
  (body (attribute . (identifier) @_key (expression (literal_value (string_lit) @import)))))
  (#eq? @_type "module") (#eq? @_key "source"))

((variable_expr) @reference . (get_attr (identifier) @reference) (#set! addressed))
((variable_expr) @reference . (get_attr (identifier) @reference) . (get_attr (identifier) @reference)
  (#set! addressed))
