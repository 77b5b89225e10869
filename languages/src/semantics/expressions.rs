//! What the forms of expression that languages share mean in each.

#[derive(Clone, Copy)]
pub struct ExpressionRules {
    pub type_call: TypeCall,
    pub property_call: PropertyCall,
    pub brackets: Brackets,
    pub awaiting: Awaiting,
    pub pointers: Pointers,
    pub branches: Branches,
    pub function_value: FunctionValue,
    pub type_parameters: TypeParameters,
    pub untyped_parameters: UntypedParameters,
}

/// What `T(x)` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeCall {
    Constructs,
    /// An interface is made from a lambda too: `Listener { event -> … }`.
    ConstructsOrWrapsLambda,
    /// `Celsius(degrees)`.
    Converts,
}

/// What `a.b()` gives where `b` is a property.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PropertyCall {
    /// Its value, where the call can be its accessor's: `point.x()`.
    MayRead,
    /// The result of the function that it holds.
    CallsValue,
}

/// What the brackets of `a[b](…)` or `a<b>(…)` hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    TypeArguments,
    /// An index too, unless `a` is a function or a type: `handlers[i](event)`.
    IndexOrTypeArguments,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaiting {
    /// A value that is no future is its own result.
    AnyValue,
    /// As `AnyValue`, and no future holds another: `async () => fetch(url)` has one promise.
    Flattening,
    /// What is awaited is a future, even if kg does not know its result.
    FuturesOnly,
}

/// Whether a smart pointer is called, indexed and iterated as what it points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointers {
    Explicit,
    /// `Arc::new(vec)[0]`.
    AutoDeref,
}

/// The type of `if (a) Disc() else Square()`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branches {
    Union,
    CommonSupertype,
}

/// What the value that is recorded beside a function is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FunctionValue {
    /// `const handle: Handler = () => …`.
    DeclaredType,
    /// What its decorator returns: `@command def run(): ...`.
    Decorated,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeParameters {
    /// One that cannot be inferred stands for its bounds.
    Bounded,
    /// One that cannot be inferred is unknown, since the real type's method runs and not the bound's.
    Monomorphised,
    /// As `Bounded`, and a class is generic in the variables that its bases mention: `class A(B[T])`.
    FromBases {
        /// The bases that settle their order, wherever they stand.
        ordering: &'static [&'static str],
    },
}

/// What a parameter holds if no type is written for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UntypedParameters {
    /// Only a closure has one, and it has the type that the closure's surroundings expect.
    FromContext,
    /// Any function may have one, and it also holds what the project's calls pass for it.
    FromCallers,
}
