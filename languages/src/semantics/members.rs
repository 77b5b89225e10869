//! How the member of a value is found.

#[derive(Clone, Copy)]
pub struct MemberLookup {
    /// The types that are asked for the member.
    pub steps: &'static [MemberStep],
    /// Where one of those types keeps its members.
    pub in_type: &'static [TypeStep],
    /// Tried when no type declares it.
    pub fallbacks: &'static [Fallback],
    /// What the caller's scope adds, when the receiver has no such member.
    pub additions: &'static [Addition],
    pub undeclared: Undeclared,
    pub order: MemberOrder,
    pub conformance: Conformance,
    pub objects: ObjectModel,
    pub statics: Statics,
    pub outside_results: OutsideResults,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberStep {
    /// The first of the type and its supertypes that has the name.
    Nearest,
    /// As `Nearest`, but a field without a type yields to a base's: `self.conn = None`.
    NearestTyped,
    /// As `Nearest`, with the overloads of every supertype.
    AllOverloads,
    /// The type, then the traits that it implements. For an outside type they must be in scope.
    OwnThenTraits,
    /// A trait that is implemented for any type: `impl<T: Display> Shout for T`.
    Blanket,
    /// As `Nearest`, but a mixin keeps its static methods to itself: `def self.included`.
    OwnThenMixins,
    /// Through the class, the methods of a module that it extends itself with: `extend Finders`.
    ClassMixins,
    /// In a call through the class, a function of its companion object: `Disc.unit()`.
    CompanionCall,
    /// Any member of the companion object.
    Companion,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeStep {
    /// A standard trait's associated type, which is listed as a generic: `Iterator::Item`.
    AssociatedType,
    /// `impl From<Mine> for String` is one more overload of `String::from`.
    ImplsForOutsideType,
    /// What `Object.assign(cart, events)` put in the place of the type's own members.
    Replacements,
    /// What the type's own declaration holds.
    Body,
    /// As `Body`, with the overloads that `Conformances` finds for a method.
    BodyWithAddedOverloads,
    /// What is declared for it elsewhere: `impl Disc {}`, `func (d Disc) Area()`.
    Extensions,
    /// Extensions of which none outranks another: `extension Disc: Shape, Codable {}`.
    Conformances,
    /// A nested type that is declared outside the body: `class Outer::Inner {}`.
    NestedTypesApart,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    /// Behind smart pointers: `Box::new(disc).area()`. Later steps see the innermost type.
    Deref,
    /// A member that every value has.
    RootType,
    /// An object was given the members of another: `Object.assign(cart, events)`.
    CopiedMembers,
    /// A method hands the names that a class lacks to another value, as `__getattr__` may.
    Forwarded,
    /// A mixin calls a method that only one of its users has.
    MixinHost,
    /// Any name is a key of `{ [key: string]: Disc }`, and of this standard type.
    IndexSignature { map_type: &'static str },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Addition {
    /// `user.name` for `getName()` and `setName(…)`.
    Getters(AccessorPrefixes),
    /// `fun String.shout()`.
    ExtensionFunctions,
}

/// How the names of a property's accessors start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AccessorPrefixes {
    pub getter: &'static str,
    pub setter: &'static str,
    /// Of a getter whose property keeps its whole name: `isEmpty`, which `setEmpty` sets.
    pub predicate: &'static str,
}

/// Where a member that no step finds may still come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undeclared {
    /// From a base outside the project.
    OutsideBase,
    /// From a trait that a macro implements, or from behind an unknown wrapper.
    AnyTrait,
    /// From the project's extension of a supertype that kg does not know an outside type to have.
    AnyExtension,
    /// From any code as it runs. These methods run in the place of a member that a class lacks.
    RunTime { catch_alls: &'static [&'static str], subclasses: Subclasses },
}

/// What `self.render()` leads to in a class that has no `render`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subclasses {
    Ignored,
    /// It gets an edge to each `render` that a subclass declares.
    Searched,
}

/// The order of a type's supertypes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberOrder {
    /// C3, which `super` follows too.
    Linearised,
    ClassesFirst,
    Shallowest,
}

/// How a type comes to implement an interface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conformance {
    /// Its declaration lists it: `class Disc implements Shape`.
    Bases,
    /// An extension may list it too: `extension Disc: Shape {}`.
    BasesAndExtensions,
    /// Only by `impl Shape for Disc`. A trait's bases are bounds, and it overrides nothing in them.
    Impls,
    /// By having its methods.
    MethodSets,
}

impl Conformance {
    /// Whether code outside a type's declaration can give it supertypes.
    pub fn is_retroactive(self) -> bool {
        matches!(self, Self::BasesAndExtensions | Self::Impls)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectModel {
    Classes,
    /// Any function can construct, and any value can be given members: `Disc.prototype.area = …`.
    Prototypes {
        /// The member of a constructor that holds the members of its instances.
        property: &'static str,
        /// The type whose members every function has.
        function_type: &'static str,
        /// Those of its members that run the function: `area.call(disc)`.
        forwarders: &'static [&'static str],
        /// The one of those that takes the arguments as a list.
        list_forwarder: &'static str,
    },
}

/// How a static member and an instance member of one name are told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Statics {
    /// They are not: either is found through the type and through an instance.
    Mixed,
    /// The one on the receiver's side comes first.
    Preferred,
    /// A type has only its static methods, and an instance only the others.
    Separate,
}

/// What outside code returns where kg does not know its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutsideResults {
    MayBeProjectTypes,
    /// It takes a cast to get a type of the project: `cache.Get(key).(*Disc)`.
    External,
}
