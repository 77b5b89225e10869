(import_specification uri: (_) @import alias: (_) @alias)
((import_specification uri: (_) @import) (#set! all))
((library_export uri: (_) @import) (#set! all) (#set! exported))
((part_directive uri: (_) @import) (#set! all) (#set! exported))
; A part leads back to its library, which is no cycle.
((part_of_directive (uri) @import) (#set! all) (#set! type_only))

((class_declaration name: (_) @name) @definition.class (#set! underscore))
((mixin_declaration name: (_) @name) @definition.trait (#set! underscore))
((extension_declaration name: (_) @name) @definition.class (#set! underscore))
((enum_declaration name: (_) @name) @definition.enum (#set! underscore))
(enum_entry name: (_) @name) @definition.variant
((type_alias . (type_identifier) @name) @definition.type (#set! underscore))
((function_declaration signature: (_ name: (_) @name)) @definition.function (#set! underscore))
((getter_declaration signature: (_ name: (_) @name)) @definition.function (#set! underscore))
(local_function_declaration (function_signature name: (_) @name) (function_body) @body) @definition.function
((method_declaration signature: (method_signature [
  (function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)]))
  @definition.method (#set! underscore))
((method_declaration signature: (method_signature (_ name: (identifier) @name . parameters: (_))))
  @definition.constructor (#set! underscore))
((declaration [(function_signature name: (_) @name) (getter_signature name: (_) @name)])
  @definition.method (#set! underscore))
((declaration (_ name: (identifier) @name . parameters: (_))) @definition.constructor (#set! underscore))
((declaration (type)? @type (_ [
  (initialized_identifier name: (_) @name value: (_)? @value)
  (static_final_declaration name: (_) @name value: (_)? @value)])) @definition.variable (#set! underscore))
((top_level_variable_declaration (type)? @type (_ (_ name: (_) @name value: (_)? @value)))
  @definition.variable (#set! underscore))

[(block) (function_expression) (for_statement) (for_element) (switch_expression_case)] @scope
(formal_parameter (type)? @type name: (_) @local)
(initialized_variable_declaration (type)? @type name: (_) @local)
(initialized_identifier name: (_) @local)
(variable_pattern name: (_) @local)
(for_statement name: (_) @local)
(for_element name: (_) @local)
(catch_clause (identifier) @local)
(type_parameter name: (_) @local.type)

(superclass type: (_) @base)
(mixins (type) @base)
(interfaces (type) @base)
(call_expression function: [
  (identifier) @call
  (member_expression object: (_) @receiver property: (_) @call)
  (null_aware_member_expression object: (_) @receiver property: (_) @call)])
(member_expression object: (_) @receiver property: (_) @reference)
(type (type_identifier)) @reference.type
