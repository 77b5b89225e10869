; The generated client gives these names to other languages, so they are `foreign`.
((model_declaration (identifier) @name (statement_block) @body) @definition.table (#set! shared) (#set! foreign))
((view_declaration (identifier) @name (statement_block) @body) @definition.table (#set! foreign))
((type_declaration (identifier) @name (statement_block) @body) @definition.table (#set! foreign))
((enum_declaration (identifier) @name (enum_block) @body) @definition.enum (#set! foreign))
((column_declaration . (identifier) @name) @definition.column (#set! foreign))
((enumeral . (identifier) @name) @definition.variant (#set! foreign))

((column_type (identifier) @reference.type)
  (#not-any-of? @reference.type "String" "Boolean" "Int" "BigInt" "Float" "Decimal" "DateTime" "Json" "Bytes"))
; `@relation(fields: [authorId])` names a column of its own model. An `@@index` is left out, since an edge
; from the model would make every query of the model depend on the column.
((type_expression . (identifier) @_key (array (identifier) @reference)) (#eq? @_key "fields"))
