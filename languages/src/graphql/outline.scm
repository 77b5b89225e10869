; A server finds the code for a type or a field by its name, so those names are `foreign`.
((object_type_definition (description)? @description (name) @name (fields_definition)? @body) @definition.class
  (#set! shared) (#set! foreign))
((interface_type_definition (description)? @description (name) @name (fields_definition)? @body) @definition.interface
  (#set! foreign))
((input_object_type_definition (description)? @description (name) @name (input_fields_definition)? @body)
  @definition.struct (#set! foreign))
((enum_type_definition (description)? @description (name) @name (enum_values_definition)? @body) @definition.enum
  (#set! foreign))
((union_type_definition (description)? @description (name) @name) @definition.type (#set! foreign))
((scalar_type_definition (description)? @description (name) @name) @definition.type (#set! foreign))
; The name of a type leads to its definition, and not to what extends it.
((object_type_extension (name) @name (fields_definition)? @body) @definition.class (#set! unbound) (#set! foreign))
((interface_type_extension (name) @name (fields_definition)? @body) @definition.interface
  (#set! unbound) (#set! foreign))
((input_object_type_extension (name) @name (input_fields_definition)? @body) @definition.struct
  (#set! unbound) (#set! foreign))
((enum_type_extension (name) @name (enum_values_definition)? @body) @definition.enum (#set! unbound) (#set! foreign))

((field_definition (description)? @description (name) @name) @definition.field (#set! foreign))
((input_fields_definition (input_value_definition (description)? @description (name) @name) @definition.field)
  (#set! foreign))
((enum_value_definition (description)? @description (enum_value) @name) @definition.variant (#set! foreign))
((directive_definition (description)? @description (name) @name) @definition.macro (#set! foreign))
((operation_definition (name) @name (selection_set) @body) @definition.function (#set! unbound) (#set! foreign))
(fragment_definition (fragment_name) @name (selection_set) @body) @definition.function

(implements_interfaces (named_type) @base)
(named_type) @reference.type
(fragment_spread (fragment_name) @call)
(directive (name) @reference)
