//! Which member of a supertype a member overrides.

#[derive(Clone, Copy)]
pub struct OverrideRules {
    pub members: Overridable,
    /// A namesake is overridden if it meets all of these. With none, the name is enough.
    pub conditions: &'static [OverrideCondition],
    /// What the members of an extension override.
    pub in_extensions: &'static [ExtensionOverride],
    pub base_alias: BaseAlias,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overridable {
    Methods,
    MethodsAndProperties,
    /// Extensions that are members too: `override fun String.render()`.
    MethodsPropertiesAndExtensions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OverrideCondition {
    /// A static method only hides its namesake.
    NotStatic,
    /// The namesake is not private.
    NotPrivate,
    /// Both are properties, or both are methods.
    SameKind,
    SameParameters,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExtensionOverride {
    /// What the extended type inherits: `Disc.prototype.area = …`.
    Inherited,
    /// The extended interface's own methods, which get default bodies: `extension Shape { func area() }`.
    DefaultBodies,
    /// The interface that it implements: `impl Shape for Disc`.
    Implemented,
    /// That interface is also met by methods that the type already had: `extension Disc: Shape {}`.
    ImplementedByBody,
}

/// What a type extends when it names its base by an alias.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BaseAlias {
    Alias,
    /// `using Base = Shape; class Disc : Base {}` extends `Shape`.
    AliasedType,
}
