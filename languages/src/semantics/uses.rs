//! How code can use a symbol without an edge to it. Liveness keeps what such a use may reach.

#[derive(Clone, Copy)]
pub struct HiddenUses {
    pub typing: Typing,
    pub reflection: Reflection,
    pub member_read: MemberRead,
}

/// What may supply a member beside the receiver's known type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    Nominal,
    /// Any value that has the shape of an unnamed type: `x.(interface{ Close() })`.
    Structural,
    /// A subclass or any other value may, and classes and modules are values themselves.
    Dynamic,
    /// As `Dynamic`, and a static call on an outside class may reach the project: `Cache::flush()`.
    DynamicWithFacades,
}

impl Typing {
    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::Dynamic | Self::DynamicWithFacades)
    }
}

/// How code reaches a symbol by a name that it computes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reflection {
    None,
    /// `this[name]()`.
    ComputedKeys,
    Functions {
        /// These reach the names of the calling module: `eval(text)`.
        on_module: &'static [&'static str],
        /// These reach the members of their first argument: `getattr(self, name)`.
        on_argument: &'static [&'static str],
        /// As such an argument, it gives the calling module: `sys.modules[__name__]`.
        module_table: Option<&'static str>,
    },
}

/// What `a.b` can mean where it is not called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberRead {
    FieldOrMethod,
    Field,
}
