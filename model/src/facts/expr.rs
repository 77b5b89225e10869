use serde::{Deserialize, Serialize};

use super::{CallableIx, Name, Position, ScopeIx, SymbolIx};
use crate::{index_type, spelled_enum};

index_type!(ExprIx);

impl ExprIx {
    pub const UNKNOWN: Self = Self::new(0);
}

/// A value or a type. The two share one form, since most languages let either name the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// A bare name. `at` is its byte offset, which chooses among several bindings of that name.
    Name {
        name: Name,
        scope: ScopeIx,
        at: u32,
    },
    /// `object.name`. Where the language has extension functions, those in `scope` count too.
    Member {
        object: ExprIx,
        name: Name,
        scope: Option<ScopeIx>,
    },
    /// `qualifier::name`, where the qualifier is a module or a type.
    Path {
        qualifier: ExprIx,
        name: Name,
    },
    /// A module, spelled as the import spells it.
    Module(Name),
    /// A namespace that files share, by its whole dotted path. The global one has the empty path.
    Namespace(Name),
    /// A Rust `mod name;`, with its `#[path]`.
    ModuleFile {
        name: Name,
        path: Option<Box<str>>,
        scope: ScopeIx,
    },
    /// A symbol of this file.
    Symbol(SymbolIx),
    /// A type of the language's own, whatever is in scope.
    Builtin(Name),
    /// `self`, `this` or `Self`, for the type whose members are this scope.
    This(ScopeIx),
    Super(ScopeIx),
    Literal(Literal),
    /// A short string, or a Ruby symbol. Escapes are left as they are written.
    Text {
        text: Name,
        /// Where the text starts, after the quote.
        position: Position,
    },
    /// A string that is put together from these parts, as `f"/users/{id}"` is.
    Template(Box<[ExprIx]>),
    /// `expected` is a value of the type that the call's surroundings ask for.
    Call {
        callee: ExprIx,
        arguments: Box<[ExprIx]>,
        expected: ExprIx,
    },
    New {
        class: ExprIx,
        arguments: Box<[ExprIx]>,
    },
    /// `name=value` among arguments.
    Keyword {
        name: Name,
        value: ExprIx,
        /// The position of the name.
        position: Position,
    },
    /// `base[index]`, or generic arguments as in `list[int]`. Only resolving `base` tells which.
    Apply {
        base: ExprIx,
        arguments: Box<[ExprIx]>,
    },
    /// A value of this type: a declaration or a cast.
    Instance(ExprIx),
    /// The type of this value.
    TypeOf(ExprIx),
    Project {
        of: ExprIx,
        how: Projection,
    },
    /// A field of a variant or struct that a pattern takes from `subject`.
    Destructure {
        subject: ExprIx,
        shape: ExprIx,
        field: Name,
    },
    /// A bare name that is a member of `owner` where that has one, and else what `name` means in
    /// scope: the key of a Go composite literal, or the label of a Java `case`.
    Label {
        owner: ExprIx,
        name: ExprIx,
    },
    /// `value`, with its unknown generic arguments taken from `by`. After `items = []`, a later
    /// `items.append(cart)` supplies the type of the items.
    Refine {
        value: ExprIx,
        by: ExprIx,
    },
    /// The type `T["name"]`, which follows `T` when that is a type parameter.
    Lookup {
        ty: ExprIx,
        name: Name,
    },
    /// A type named in a comment, where it need not be in scope.
    Documented(ExprIx),
    /// A type, or `this`, that C++ marks `const`. Around a text, it marks a Ruby symbol.
    Constant(ExprIx),
    /// A union type, or the branches of a conditional.
    Either(Box<[ExprIx]>),
    /// The first of these whose value is known.
    First(Box<[ExprIx]>),
    /// An intersection type, or several bounds.
    All(Box<[ExprIx]>),
    Tuple(Box<[ExprIx]>),
    /// A container of the language's own, holding values like these.
    Collection {
        ty: Name,
        items: Box<[ExprIx]>,
    },
    /// An arithmetic operation, whose type follows from its operands.
    Operation(Box<[ExprIx]>),
    /// A closure or a function type.
    Function(CallableIx),
    /// An object literal or an anonymous type.
    Object(ScopeIx),
    /// The type that `call` expects as its nth argument.
    Expected {
        call: ExprIx,
        argument: u32,
    },
    /// The nth parameter of a closure that is used as `function`.
    ParameterOf {
        function: ExprIx,
        index: u32,
    },
    /// `subject` after a type test such as `isinstance(x, Cart)`. `holds` says whether the test was
    /// true.
    Narrow {
        subject: ExprIx,
        ty: ExprIx,
        holds: bool,
    },
}

impl Expr {
    /// Which kind of literal it is. A string counts whether or not its text is kept.
    pub fn literal(&self) -> Option<Literal> {
        match self {
            Self::Literal(literal) => Some(*literal),
            Self::Text { .. } | Self::Template(_) => Some(Literal::String),
            _ => None,
        }
    }
}

spelled_enum! {
    Literal {
        Null = "null",
        Boolean = "boolean",
        Integer = "integer",
        Long = "long",
        Float = "float",
        Double = "double",
        Character = "character",
        String = "string",
    }
}

/// A way to get one value out of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Projection {
    Await,
    /// Rust's `?`.
    Try,
    /// `*x`, which may only remove a reference.
    Deref,
    /// `**x`, which goes through a smart pointer if there is one.
    DerefTwice,
    /// What a loop over it yields.
    Element,
    /// The first variable of a Go `range`.
    Key,
    /// What Python's `with` binds.
    Enter,
    /// The nth part of a tuple or of several results.
    Item(u32),
    /// What a function of this type returns.
    Result,
    /// The receiver that a function of this type has.
    Receiver,
    /// What a type guard shows its argument to be.
    Guarded,
    /// `value[key]`, where brackets cannot mean generic arguments.
    Index,
}
