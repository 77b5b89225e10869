//! How the target of an edge was found.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What the name of each framework's rule starts with.
const FRAMEWORK_PREFIX: &str = "framework:";

macro_rules! rules {
    ($($(#[$doc:meta])* $variant:ident = $text:literal,)+) => {
        /// An edge that a higher rung confirms keeps the syntax rung's rule.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($(#[$doc])* $variant,)+
            /// A framework connects the two, and no compiler would.
            Framework(FrameworkId),
        }

        impl Rule {
            /// All but those of the frameworks.
            pub const OF_LANGUAGES: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                    Self::Framework(id) => &FRAMEWORK_RULES[usize::from(id.0)],
                }
            }
        }
    };
}

rules! {
    /// Declared in an enclosing scope, or in the same package.
    Scope = "scope",
    /// Named by an import, or through an imported module.
    Import = "import",
    /// A member of the enclosing type, through `self`, `this` or `super`.
    SelfMember = "self",
    /// A member of a type that is named at the site.
    Static = "static",
    /// A member of a receiver whose type is declared.
    DeclaredType = "declared_type",
    /// A member of a receiver whose type follows from calls and initialisers.
    InferredType = "inferred_type",
    /// The constructor of a type that is instantiated.
    Constructor = "constructor",
    /// The member of one part of a union type; each part has its edge.
    Union = "union",
    /// One of several candidates that the known types could not tell apart.
    Ambiguous = "ambiguous",
    /// True only in a build other than the default, such as for another platform.
    OtherBuild = "other_build",
    /// The only method of that name; nothing is known of the receiver.
    NameGuess = "name_guess",
    /// A Rust `mod` declaration.
    Submodule = "submodule",
    /// A declared base type, or a method of one.
    Hierarchy = "hierarchy",
    /// A type that has every method of an interface.
    MethodSet = "method_set",
    /// Only a higher rung found it.
    Compiler = "compiler",
    /// Only a higher rung found it, and declarations that it may depend on have changed since.
    Outdated = "carried",
    /// An extension function that is in scope, and takes the receiver's type. On `IMPLEMENTS`,
    /// an implementation that is declared in another file than its type.
    Extension = "extension",
    /// An extension function that is in scope, where the receiver's type is not known.
    ExtensionGuess = "extension_guess",
    /// A member of a receiver whose type follows from what callers pass for an untyped parameter.
    ArgumentType = "argument_type",
    /// As `ArgumentType`, where that type may well not reach this site, or is a test's stand-in.
    ArgumentGuess = "argument_guess",
    /// A member of the class or object that an unknown receiver is called after.
    ReceiverGuess = "receiver_guess",
    /// A member of an untyped parameter of a closure that is handed to an object of the project. The
    /// parameter's name and use fit only one of the classes that this object's file imports.
    CallbackParameter = "callback_parameter",
}

/// A handle for a framework. The model names none: `kg-frameworks` registers the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameworkId(u8);

/// Gives the names of the frameworks. It is submitted once, at link time.
pub struct FrameworkList(pub fn() -> Vec<&'static str>);

inventory::collect!(FrameworkList);

static FRAMEWORK_RULES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let names = inventory::iter::<FrameworkList>.into_iter().flat_map(|list| list.0());
    names.map(|name| [FRAMEWORK_PREFIX, name].concat()).collect()
});

impl FrameworkId {
    pub fn named(name: &str) -> Option<Self> {
        let at = FRAMEWORK_RULES.iter().position(|rule| rule[FRAMEWORK_PREFIX.len()..] == *name)?;
        u8::try_from(at).ok().map(Self)
    }

    pub fn name(self) -> &'static str {
        &Rule::Framework(self).as_str()[FRAMEWORK_PREFIX.len()..]
    }
}

impl Rule {
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix(FRAMEWORK_PREFIX) {
            Some(name) => FrameworkId::named(name).map(Self::Framework),
            None => Self::OF_LANGUAGES.iter().copied().find(|rule| rule.as_str() == text),
        }
    }

    pub fn is_framework(self) -> bool {
        matches!(self, Self::Framework(_))
    }

    /// Whether it rests on names alone, so that a namesake anywhere in the checkout may change it.
    pub fn rests_on_names(self) -> bool {
        matches!(self, Self::NameGuess | Self::ReceiverGuess | Self::CallbackParameter)
    }

    /// Whether it rests on what the known callers pass. Others may pass other types, so such an edge
    /// does not settle its site.
    pub fn rests_on_arguments(self) -> bool {
        matches!(self, Self::ArgumentType | Self::ArgumentGuess)
    }

    /// The spellings to show to people, with one that stands for all frameworks.
    pub fn spellings() -> Vec<&'static str> {
        Self::OF_LANGUAGES.iter().map(|rule| rule.as_str()).chain(["framework:NAME"]).collect()
    }

    fn number(self) -> usize {
        match self {
            Self::Framework(id) => Self::OF_LANGUAGES.len() + usize::from(id.0),
            _ => Self::OF_LANGUAGES.iter().take_while(|&&rule| rule != self).count(),
        }
    }

    fn numbered(number: usize) -> Option<Self> {
        Self::OF_LANGUAGES.get(number).copied().or_else(|| {
            let id = u8::try_from(number - Self::OF_LANGUAGES.len()).ok()?;
            (usize::from(id) < FRAMEWORK_RULES.len()).then_some(Self::Framework(FrameworkId(id)))
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Text formats store the name. Binary caches, which no other build reads, store a number.
impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_str(self.as_str()),
            false => self.number().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rule = match deserializer.is_human_readable() {
            true => Self::parse(&crate::Name::deserialize(deserializer)?),
            false => Self::numbered(usize::deserialize(deserializer)?),
        };
        rule.ok_or_else(|| D::Error::custom("unknown rule"))
    }
}

/// The schema gives examples and no closed list, since a later release may add values.
impl schemars::JsonSchema for Rule {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "examples": Self::spellings()})
    }
}
