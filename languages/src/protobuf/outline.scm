((package (full_ident) @name) @package (#set! nested))
(import path: (string) @import)
(message (message_name) @name (message_body) @body) @definition.struct
(enum (enum_name) @name (enum_body) @body) @definition.enum
(service (service_name) @name) @definition.interface
(rpc (rpc_name) @name) @definition.method
(enum_field . (identifier) @name) @definition.variant
(field (identifier) @name) @definition.field
(map_field (identifier) @name) @definition.field
(oneof_field (identifier) @name) @definition.field
(message_or_enum_type) @reference.type
