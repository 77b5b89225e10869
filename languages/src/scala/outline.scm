(package_clause name: (_) @name body: (_)? @body) @package
(package_object name: (_) @name body: (_) @body) @package
(import_declaration) @use

(class_definition name: (_) @name) @definition.class
(trait_definition name: (_) @name) @definition.trait
(enum_definition name: (_) @name) @definition.enum
((object_definition name: (_) @name) @definition.namespace (#set! object))
(simple_enum_case name: (_) @name) @definition.variant
(full_enum_case name: (_) @name) @definition.variant
(type_definition name: (_) @name) @definition.type
(function_definition name: (_) @name . (type_parameters)? . (parameters) @parameters) @definition.function
(function_definition name: (_) @name) @definition.function
(function_declaration name: (_) @name) @definition.function
(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @definition.variable
(var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @definition.variable
(val_declaration name: (_) @name type: (_) @type) @definition.variable
(class_parameter name: (_) @name type: (_) @type) @definition.field
(access_modifier "private") @private
(parameter default_value: (_)) @optional
(parameter (repeated_parameter_type)) @variadic

[(block) (indented_block) (lambda_expression) (case_clause) (for_expression)] @scope
(instance_expression (template_body) @scope)
(parameter name: (_) @local type: (_) @type)
(binding name: (_) @local)
(lambda_expression parameters: (identifier) @local)
(case_clause pattern: (identifier) @local)
(case_class_pattern pattern: (identifier) @local)
(typed_pattern pattern: (identifier) @local type: (_) @type)
(tuple_pattern (identifier) @local)
(infix_pattern left: (identifier) @local)
(infix_pattern right: (identifier) @local)
(capture_pattern name: (identifier) @local)
(enumerator . (identifier) @local)
(type_parameters name: (identifier) @local.type)

(extends_clause type: [(type_identifier) (stable_type_identifier) (generic_type)] @base)
(call_expression function: (identifier) @call arguments: (_) @arguments)
(call_expression function: (field_expression value: (_) @receiver field: (_) @call) arguments: (_) @arguments)
(generic_function function: (identifier) @reference)
(field_expression value: (_) @receiver field: (_) @reference)
((instance_expression (type_identifier) @reference.type) (#set! new))
(stable_type_identifier (type_identifier) @ignore)
[(type_identifier) (stable_type_identifier)] @reference.type
