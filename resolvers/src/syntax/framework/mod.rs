//! What a framework can tell the linker, and what it can ask of it. The frameworks themselves are in
//! `kg-frameworks`.
//!
//! Each file is visited twice. First a framework says what the file *provides* under a key, such as the
//! listener of an event. Then it *links* the file, and may look up what any file provided. Both
//! steps see the checkout only through [`Code`], which records what they read. So an edit repeats
//! exactly the work that it can affect.

pub(super) mod active;
mod code;
mod hooks;
mod liveness;
mod objects;
pub(super) mod output;
pub(super) mod provided;
mod routes;
pub(super) mod spots;
mod types;
mod values;

pub use kg_languages::modules::{ExprRef, In};
use kg_model::{Layout, SourceFile, SymbolRef};

pub(super) use self::code::key_of_path;
pub use self::code::{Annotation, Call, Code};
pub use self::objects::Property;
pub use self::output::Output;
pub use self::provided::{Provided, Provisions};
pub use self::routes::{Address, Guard, Mount, Request, Route};
pub use self::spots::Spot;
pub use self::types::Type;
pub use self::values::Identity;

pub type Frameworks = &'static [&'static Framework];

pub type MemberHook = fn(&mut Code, &Type, &str) -> Option<Meaning>;
pub type NameHook = fn(&mut Code, ExprRef, &str) -> Option<Meaning>;

/// All that kg knows of one framework. Start from [`Framework::BLANK`].
pub struct Framework {
    /// Its edges have the rule `framework:NAME`. The parts of a large framework may share a name.
    pub name: &'static str,
    /// The families of languages whose files it is asked about.
    pub families: &'static [&'static str],
    /// It is active if a file imports one of these or something below one, or a manifest depends on one.
    pub packages: &'static [&'static str],
    /// Makes it active where no import or manifest would. It may look at paths, but at no facts.
    pub is_shown_by: fn(&[SourceFile], &Layout) -> bool,
    /// The types of its API that values flow through, for the first of its families. They are
    /// written like a language's `standard.types`, and are known by their last names.
    pub types: &'static str,
    /// Decorators that make the framework use a symbol, by their last names.
    pub entry_decorators: &'static str,
    /// Decorators that register nothing, so that the symbol still needs a user.
    pub inert_decorators: &'static str,
    pub bases: &'static [OutsideBase],
    pub provide: fn(&mut Code, &mut Provisions),
    pub link: fn(&mut Code, &mut Output),
    /// A member that no type of the project declares, such as the `owner_id` of a foreign key.
    pub member: Option<MemberHook>,
    /// A bare name that means nothing known, such as an auto-import or a fixture's parameter.
    pub bare_name: Option<NameHook>,
    /// What a call gives, where `types` cannot say it, as for `ForeignKey("shop.Cart")`.
    pub result: Option<fn(&mut Code, &Call) -> Option<Type>>,
}

/// Classes of a framework that the project derives from. Deriving from a class that no framework lists
/// keeps every method alive, since any may be called.
pub struct OutsideBase {
    /// Their last names, or whole dotted paths such as `ActiveRecord.Base` where those say too little.
    pub names: &'static str,
    /// The methods that the framework may call on a subclass. `clean_*` and `*Action` stand for many.
    pub calls: &'static str,
    /// Whether the framework finds a subclass by itself, as it does a migration.
    pub finds_subclasses: bool,
}

/// What a name or a member means to a framework.
pub struct Meaning {
    /// What its uses get an edge to.
    pub symbol: Option<SymbolRef>,
    /// What reading or calling it gives, if not what `symbol` declares. [`Type::UNKNOWN`] without
    /// a symbol leaves the use unresolved, so that it may mean any namesake.
    pub gives: Option<Type>,
}

impl Framework {
    pub const BLANK: Self = Self {
        name: "",
        families: &[],
        packages: &[],
        is_shown_by: |_, _| false,
        types: "",
        entry_decorators: "",
        inert_decorators: "",
        bases: &[],
        provide: |_, _| {},
        link: |_, _| {},
        member: None,
        bare_name: None,
        result: None,
    };
}

impl Meaning {
    pub fn symbol(symbol: SymbolRef) -> Self {
        Self { symbol: Some(symbol), gives: None }
    }

    pub fn value(gives: Type) -> Self {
        Self { symbol: None, gives: Some(gives) }
    }
}

/// Whether `name` is among the words of `list`. A word may start or end with `*`.
pub fn lists(list: &str, name: &str) -> bool {
    // This runs many times for each call in a checkout, and the first byte rules out most words.
    let may_fit = |word: &&str| word.starts_with('*') || word.bytes().next() == name.bytes().next();
    list.split_ascii_whitespace().filter(may_fit).any(|word| {
        match word.bytes().position(|it| it == b'*') {
            Some(at) => {
                name.strip_prefix(&word[..at]).is_some_and(|it| it.ends_with(&word[at + 1..]))
            }
            None => word == name,
        }
    })
}
