; A hidden name is bound to nothing, so that the import of the rest cannot supply it.
(import "hiding" names: (import_list (import_name [(variable) (name)] @local)))
((import module: (_) @import alias: (_) @alias) (#set! qualifier))
(import "qualified" module: (_) @import)
((import module: (_) @import "hiding") (#set! all))
(import module: (_) @import names: (import_list (import_name . [(variable) (name)] @name @alias)))
((import module: (_) @import !names) (#set! all))
(import module: (_) @import)
(exports (export [(variable) (name)] @public))
((haddock) @doc (#match? @doc "^(--|\\{-) ?\\|") (#set! adjacent))

((declarations (signature name: (variable) @name) @definition.function) (#set! once) (#set! head) (#set! listed))
((declarations [(function name: (variable) @name . (_)? . (match) @body) (bind name: (variable) @name . (match) @body)]
  @definition.function) (#set! once) (#set! listed))
((class_declarations (signature name: (variable) @name) @definition.method) (#set! global) (#set! listed))
((instance_declarations
  [(function name: (variable) @name . (_)? . (match) @body) (bind name: (variable) @name . (match) @body)]
  @definition.method) (#set! once))
((data_type name: (name) @name constructors: (_)? @body) @definition.enum (#set! listed))
((newtype name: (name) @name) @definition.struct (#set! listed))
((type_synonym name: (name) @name) @definition.type (#set! listed))
((class name: (name) @name declarations: (_)? @body) @definition.trait (#set! listed))
((instance name: (_) @name patterns: (_) @name declarations: (_)? @body) @definition.class
  (#set! span) (#set! unbound))
((data_constructor constructor: (_ name: (constructor) @name)) @definition.variant
  (#set! global) (#set! listed) (#set! space "constructor"))
((gadt_constructor name: (constructor) @name) @definition.variant
  (#set! global) (#set! listed) (#set! space "constructor"))
((newtype_constructor name: (constructor) @name) @definition.variant
  (#set! global) (#set! listed) (#set! space "constructor"))
((pattern_synonym (equation synonym: [
  (constructor) @name (apply function: (constructor) @name) (apply function: (apply function: (constructor) @name))
  (apply function: (apply function: (apply function: (constructor) @name)))
  (apply function: (apply function: (apply function: (apply function: (constructor) @name))))]))
  @definition.variant (#set! space "constructor"))
((field name: (field_name (variable) @name)) @definition.field (#set! global) (#set! listed))

[(function) (lambda) (let_in) (alternative) (do) (list_comprehension)] @scope
(bind name: (_)) @scope
((local_binds [(function name: (variable) @local) (bind name: (variable) @local)]) (#set! outer))
(pattern/variable) @local
(as bind: (variable) @local)
(field_pattern field: (field_name (variable) @local) !pattern)

(apply function: [(expression/variable) @call (qualified module: (_) @file id: (variable) @call)])
((infix left_operand: [(variable) @call (qualified module: (_) @file id: (variable) @call)] operator: (operator) @_operator)
  (#any-of? @_operator "$" "$!"))
(infix_id [(variable) @call (qualified module: (_) @file id: (variable) @call)])
(qualified module: (_) @file id: (variable) @reference)
((qualified module: (_) @file id: (constructor) @reference) (#set! space "constructor"))
(qualified module: (_) @file id: (name) @reference.type)
(expression/variable) @reference
((constructor) @reference (#set! space "constructor"))
(type/name) @reference.type
