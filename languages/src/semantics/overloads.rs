//! How a call chooses among the functions of one name.

#[derive(Clone, Copy)]
pub struct OverloadRules {
    /// Each step may put another callee in the place of what the name means.
    pub callee: &'static [CalleeStep],
    pub set: OverloadSet,
    pub constness: Constness,
    pub arguments: ArgumentMatching,
    /// An overload is applicable if it passes all of these.
    pub filters: &'static [OverloadFilter],
    pub fit: TypeFit,
    /// These narrow the applicable overloads to the best, and any that may still be meant.
    pub ranking: &'static [Ranking],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CalleeStep {
    /// `Shape::area(disc)` runs the method of the type that is passed or expected.
    TraitImplementation,
    /// Where the nearest function does not take the arguments, one in a farther scope may.
    Farther,
    /// As `Farther`. If none takes them, the nearest is in doubt, since outside code may have one.
    FartherOrDoubted,
    /// The arguments tell an accessor from methods: `record P(int x) { int x(int by) {…} }`.
    MethodOrAccessor,
}

/// What the overloads of a name are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OverloadSet {
    /// Signatures of one function, if there are several at all.
    Signatures,
    /// Separate functions, which hide those of supertypes.
    Declared,
    /// A method hides only the inherited ones with the same parameters.
    Inherited,
    /// As `Inherited`, and extensions add more, even to a type from outside.
    Extended,
}

impl OverloadSet {
    pub fn are_functions(self) -> bool {
        self != Self::Signatures
    }

    pub fn spans_supertypes(self) -> bool {
        matches!(self, Self::Inherited | Self::Extended)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constness {
    Ignored,
    /// The receiver chooses between `at()` and `at() const`.
    OfReceiver {
        /// How the names of smart pointers end. What they point to is not `const` because they are.
        pointer_suffix: &'static str,
    },
}

/// Which parameter takes an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgumentMatching {
    PositionOrName,
    /// As `PositionOrName`, but none is given twice, and a named variadic takes one array:
    /// `sum(numbers = intArrayOf(1, 2))`.
    EachOnce,
    /// A parameter with a name takes only an argument with that label: `move(to: point)`.
    Labels,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OverloadFilter {
    /// Each argument has a parameter, and each required parameter an argument.
    Arity,
    /// `Parse<int>()` needs one type parameter, and `Parse()` one that needs no inference.
    TypeArgumentCount,
    /// No argument is known not to fit its parameter.
    Types,
    /// After `Types`, marks the arguments that need no conversion. All conversions then rank alike.
    Exactness,
}

/// How closely an argument's type is compared with its parameter's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeFit {
    /// Types may match by their shape, so only final types rule an argument out.
    Structural,
    /// By name, without generic arguments: `List<String>` fits `List<Integer>`.
    Erased,
    /// With generic arguments, whose variance is not known.
    TypeArguments,
    /// With generic arguments, a closure's result and declared conversions.
    Exact {
        /// The standard type that a function without a result returns.
        void_type: &'static str,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    /// The first that is declared.
    First,
    /// Drops a supertype's method that takes the same as an earlier one.
    DropOverridden,
    MostSpecific(Ties),
    /// An override takes the default arguments of its base's method, and so runs in its place.
    InheritedDefaults,
}

/// What becomes of overloads that fit equally well.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ties {
    FirstWins,
    /// Any of them may run: `impl From<A> for C` and `impl From<B> for C`.
    AllPossible,
    /// The one with fewer generics or defaults wins. Otherwise the language has more rules than kg
    /// knows, so both are possible.
    SimplestOrDoubted,
}
