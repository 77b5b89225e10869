//! What the walk saw of a symbol, so that nothing later has to search its signature.

use std::ops::BitOrAssign;

use serde::{Deserialize, Serialize};

use crate::spelled_enum;

spelled_enum! {
    Flag {
        /// Marked as overriding, by a keyword or a decorator.
        Override = "override",
        /// Subclasses in other packages can use it.
        Protected = "protected",
        /// Marked as having no body of its own.
        Abstract = "abstract",
        /// Syntax calls it without spelling its name.
        Operator = "operator",
        /// An operator, or a method that the language or many libraries call on whatever has it.
        RuntimeCalled = "runtime_called",
        /// A runner takes it for one test, provided that it is in test code.
        TestCase = "test_case",
        /// A closure that holds tests: `describe("cart", () => {})`.
        TestSuite = "test_suite",
        /// One run serves many tests, as that of a cached function or of `setUpClass` does.
        RunsOnce = "runs_once",
        /// A runner calls it for the tests that name it.
        Fixture = "fixture",
        /// A decorator makes reading or writing a field call it.
        Accessor = "accessor",
        /// It describes or adds to something global: `declare const VERSION: string`.
        Ambient = "ambient",
        /// The object that holds a type's static members.
        Companion = "companion",
        /// A method of an interface that brings its own body.
        DefaultMethod = "default_method",
        /// A type that is used as an annotation.
        Annotation = "annotation",
        /// A type that others implement by their shape alone: `class Sized(Protocol)`.
        Protocol = "protocol",
        /// A constant whose value depends on its place in a list: `A = iota`.
        Positional = "positional",
        /// An item in the implementation of a trait.
        TraitItem = "trait_item",
        /// A function with a decorator on a parameter: `constructor(@Inject() db: Db)`.
        DecoratedParameter = "decorated_parameter",
        /// Its name is its file's and stands nowhere in the text, as a dbt model's does.
        NamedAfterFile = "named_after_file",
        /// A framework stores its instances in a database. Linking finds this, and not the walk.
        Model = "model",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Flags(u32);

impl Flags {
    pub const NONE: Self = Self(0);

    /// The set that holds `flag` if `condition` is true, and otherwise nothing.
    pub fn when(flag: Flag, condition: bool) -> Self {
        Self(u32::from(condition) << flag as u32)
    }

    /// Skips the names that it does not know.
    pub fn parse<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        names.into_iter().filter_map(Flag::parse).collect()
    }

    pub fn has(self, flag: Flag) -> bool {
        self.0 & 1 << flag as u32 != 0
    }

    /// Never takes a flag away.
    pub fn add_if(&mut self, flag: Flag, condition: bool) {
        *self |= Self::when(flag, condition);
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Flag::ALL.iter().filter(move |&&flag| self.has(flag)).map(|flag| flag.as_str())
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | 1 << flag as u32))
    }
}
