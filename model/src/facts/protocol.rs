//! Names of the members that syntax uses without spelling them. No identifier can equal one.

pub const CONSTRUCTOR: &str = "@constructor";
/// What runs when a value is called.
pub const CALL: &str = "@call";
/// A function of one parameter, by which a value converts to or from the type that has it.
pub const CONVERT: &str = "@convert";
/// What `value[key]` gives.
pub const INDEX: &str = "@index";
pub const ELEMENT: &str = "@element";
pub const KEY: &str = "@key";
pub const AWAIT: &str = "@await";
pub const TRY: &str = "@try";
pub const DEREF: &str = "@deref";
pub const ENTER: &str = "@enter";
/// What reading a field gives, where the field holds a descriptor.
pub const READ: &str = "@read";
/// A local that is given the names which a module or a class lacks.
pub const FORWARD: &str = "@forward";
/// What a generator gets back from `yield`.
pub const SENT: &str = "@sent";
/// The built-in that stands for a generic argument `?`.
pub const WILDCARD: &str = "@wildcard";
/// What a `Poll` holds when it is ready.
pub const READY: &str = "@ready";
/// A local whose members are in scope by their bare names.
pub const RECEIVER: &str = "@receiver";
/// The keyword of a closure that follows its call's parentheses.
pub const TRAILING: &str = "@trailing";
/// A type from outside the project, about which nothing more is known.
pub const OPAQUE: &str = "@opaque";
/// An object whose members were copied over those of this object or class.
pub const COPIED: &str = "@copied";
/// An object whose members were copied over those of this class's instances.
pub const COPIED_TO_INSTANCES: &str = "@copied to instances";
/// Marks an extension whose members belong to the class itself, as that of `Cart.empty = make` does.
pub const STATIC: &str = "@static";
/// The name of an alias that brings all of a namespace into a shared scope.
pub const EVERYTHING: &str = "*";
/// A shared scope whose path starts with this is merged only with scopes in the same file.
pub const FILE_LOCAL: &str = "#";

/// The name under which an extension function is bound, so that only a use on a receiver finds it.
pub fn extension(name: &str) -> super::Name {
    ecow::eco_format!(".{name}")
}

/// The name under which the setter of a property is bound, where the plain name means its getter.
pub fn setter(property: &str) -> super::Name {
    ecow::eco_format!("@set {property}")
}

/// The same for the method that runs when the property is deleted.
pub fn deleter(property: &str) -> super::Name {
    ecow::eco_format!("@delete {property}")
}
