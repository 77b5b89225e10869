((pp_include file: (string) @import) (#set! all) (#set! exported))
((pp_include_lib file: (string) @import) (#set! all) (#set! exported))
(import_attribute module: (atom) @import funs: (fa fun: (atom) @name) @alias)
(behaviour_attribute name: (atom) @import)
(export_attribute funs: (fa) @public)

((spec fun: (atom) @name . sigs: (type_sig args: (_) @parameters)) @definition.function
  (#set! once) (#set! head) (#set! listed) (#set! by_arity))
((fun_decl clause: (function_clause name: (atom) @name args: (_) @parameters body: (_) @body)) @definition.function
  (#set! once) (#set! listed) (#set! by_arity))
((callback fun: (atom) @name) @definition.function (#set! unbound))
(record_decl name: (atom) @name) @definition.struct
(record_decl fields: (record_field name: (atom) @name) @definition.field)
((type_alias name: (type_name name: (_) @name)) @definition.type (#set! unbound))
((opaque name: (type_name name: (_) @name)) @definition.type (#set! unbound))
(pp_define lhs: (macro_lhs name: (var) @name) replacement: (_)? @value) @definition.macro
((wild_attribute name: (attr_name name: (atom) @_name) value: (string) @doc) (#eq? @_name "doc"))

; Types look like calls.
[(type_sig) (field_type)] @ignore
(type_alias ty: (_) @ignore)
(opaque ty: (_) @ignore)

(remote module: (remote_module module: (atom) @file) fun: (call expr: (atom) @call args: (_) @arguments))
((remote module: (remote_module module: (macro_call_expr) @_module) fun: (call expr: (atom) @call args: (_) @arguments))
  (#eq? @_module "?MODULE") (#set! by_arity))
(remote module: (remote_module module: (_) @module) fun: (call expr: (atom) @call args: (_) @arguments))
((call expr: (atom) @call args: (_) @arguments) (#set! by_arity))
; Only its arity tells which function `fun total/1` means, so it counts as a call.
((internal_fun fun: (atom) @call arity: (arity value: (integer) @arity)) (#set! by_arity))
(external_fun module: (module name: (atom) @file) fun: (atom) @call arity: (arity value: (integer) @arity))
(macro_call_expr name: (var) @reference)
(record_name name: (atom) @reference.type)
