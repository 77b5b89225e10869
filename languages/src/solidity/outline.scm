((import_directive import_name: (_) @name . alias: (_) @alias source: (_) @import) (#set! exported))
((import_directive import_name: (_) @name @alias . ["," "}"] source: (_) @import) (#set! exported))
(import_directive !import_name alias: (_) @alias source: (_) @import)
((import_directive !import_name !alias source: (_) @import) (#set! all) (#set! exported))

(contract_declaration name: (_) @name) @definition.class
(library_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(struct_declaration name: (_) @name) @definition.struct
(struct_member type: (_) @type name: (_) @name) @definition.field
(enum_declaration name: (_) @name) @definition.enum
(enum_value) @name @definition.variant
(user_defined_type_definition name: (_) @name) @definition.type
(event_definition name: (_) @name) @definition.type
(error_declaration name: (_) @name) @definition.type
((function_definition name: (_) @name) @parameters @definition.function (#set! items "parameter"))
(modifier_definition name: (_) @name) @definition.function
(constructor_definition "constructor" @name) @definition.constructor
(fallback_receive_definition ["fallback" "receive"] @name) @definition.function
(state_variable_declaration type: (_) @type name: (_) @name value: (_)? @value) @definition.variable
(constant_variable_declaration name: (_) @name value: (_) @value) @definition.constant
((visibility) @private (#eq? @private "private"))

[(block_statement) (for_statement) (catch_clause)] @scope
(parameter type: (_) @type name: (_) @local)
(variable_declaration type: (_) @type name: (_) @local)

(inheritance_specifier ancestor: (_) @base)
((new_expression name: (type_name (user_defined_type) @reference.type)) (#set! new))
((call_expression function: (expression [
  (identifier) @call
  (member_expression object: (_) @receiver property: (_) @call)])) @arguments
  (#set! items "call_argument"))
(modifier_invocation . (identifier) @call)
(emit_statement name: (expression (identifier) @reference.type))
(revert_statement error: (expression (identifier) @reference.type))
(member_expression object: (_) @receiver property: (_) @reference)
(expression (identifier) @reference)
[(user_defined_type) (type_alias)] @reference.type
