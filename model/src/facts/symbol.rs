use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{BindingIx, ExprIx, Flags, Name, Position, ScopeIx};
use crate::{index_type, spelled_enum};

index_type!(SymbolIx);
index_type!(CallableIx);

impl SymbolIx {
    pub const MODULE: Self = Self::new(0);
}

/// A declaration that becomes a node of the graph. A checkout may have millions, so the lists, which
/// are mostly empty, take one word each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Name,
    /// As people would type it: `Context.Next`, `res.send`.
    pub qualified_name: Name,
    /// What the id adds to the name: `(int,String)` for an overload, `<Display>` for a trait's item.
    pub distinction: Name,
    pub kind: SymbolKind,
    /// The symbol whose text holds this one. Only the module has none.
    pub parent: Option<SymbolIx>,
    /// The position of its name.
    pub position: Position,
    /// The first line, including decorators and attributes but not a comment above.
    pub start_line: u32,
    pub end_line: u32,
    /// How many lines after that of its name still hold a part of its signature.
    pub wrapped_lines: u16,
    /// Names only: `app.get`, `Override`, `tokio::test`.
    pub decorators: ThinVec<Name>,
    pub visibility: Visibility,
    pub flags: Flags,
    /// Marked as a test by its own text. The role of its file may make it one too.
    pub is_test: bool,
    /// The cyclomatic complexity of a function or the module. It is 0 for other symbols.
    pub complexity: u32,
    pub is_static: bool,
    /// A function that is read like a field, or a field that is called like a method.
    pub is_property: bool,
    /// It only announces or describes what is defined elsewhere, as a prototype does.
    pub is_declaration: bool,
    /// Seen only in its own file, and in those that include it.
    pub is_file_local: bool,
    /// One part of a type that other files may add to. Its members are a shared scope.
    pub is_partial: bool,
    /// A method that cannot be overridden, even by a subclass's method of the same name.
    pub is_sealed: bool,
    /// A field that cannot change and has no initialiser, such as Java's `final Clock clock;`.
    pub is_set_by_constructor: bool,
    pub members: Option<ScopeIx>,
    pub generics: ThinVec<BindingIx>,
    pub bases: ThinVec<Base>,
    /// Several where one function declares overloads; the definition is last.
    pub callables: ThinVec<CallableIx>,
    /// What a field or variable holds, what an alias stands for, or the body of a module.
    pub value: Option<ExprIx>,
}

impl Symbol {
    pub fn new(name: &str, kind: SymbolKind, position: Position) -> Self {
        let name = Name::from(name);
        Self {
            qualified_name: name.clone(),
            name,
            distinction: Name::default(),
            kind,
            parent: None,
            position,
            start_line: position.line,
            end_line: position.line,
            wrapped_lines: 0,
            decorators: ThinVec::new(),
            visibility: Visibility::Private,
            flags: Flags::NONE,
            is_test: false,
            complexity: u32::from(kind.is_function() || kind == SymbolKind::Module),
            is_static: false,
            is_property: false,
            is_declaration: false,
            is_file_local: false,
            is_partial: false,
            is_sealed: false,
            is_set_by_constructor: false,
            members: None,
            generics: ThinVec::new(),
            bases: ThinVec::new(),
            callables: ThinVec::new(),
            value: None,
        }
    }

    pub fn is_exported(&self) -> bool {
        self.visibility == Visibility::Public
    }
}

spelled_enum! {
    SymbolKind {
        Module = "module",
        Function = "function",
        Method = "method",
        Constructor = "constructor",
        Class = "class",
        Struct = "struct",
        Interface = "interface",
        Trait = "trait",
        Enum = "enum",
        Variant = "variant",
        Type = "type",
        Field = "field",
        Constant = "constant",
        Variable = "variable",
        Macro = "macro",
        Namespace = "namespace",
        /// A heading, a top-level key, a style rule or a block of configuration.
        Section = "section",
        Table = "table",
        Column = "column",
    }
}

impl SymbolKind {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Constructor)
    }

    pub fn is_type(self) -> bool {
        self.is_interface() || matches!(self, Self::Class | Self::Struct | Self::Enum | Self::Type)
    }

    pub fn is_interface(self) -> bool {
        matches!(self, Self::Interface | Self::Trait)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Field | Self::Constant | Self::Variable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    Private,
    /// Seen in its package or crate, or by subclasses.
    Restricted,
    Public,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub ty: ExprIx,
    pub kind: BaseKind,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BaseKind {
    Extends,
    Implements,
    /// Either extends or implements, depending on the kinds of both types, as in C#'s
    /// `class A : B`.
    Inherits,
    /// An embedded Go field, as in `struct { Base }`. The type gets its members but cannot override
    /// them.
    Embeds,
    /// Only says how the type behaves, like the `[]int` in Go's `type Ids []int` or the bound of an
    /// associated type.
    Underlying,
    /// The base's members become static members of the type, as with a companion object or Ruby's
    /// `extend Mod`.
    Singleton,
    /// For a function that is used as the value of a declared member, that member.
    GivenAs,
}

/// A decorator, an annotation or an attribute, with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub on: SymbolIx,
    /// Which parameter of `on` it stands at, not counting the receiver.
    pub parameter: Option<u32>,
    /// A name, or a call of one.
    pub expr: ExprIx,
    pub position: Position,
}

/// The shape of a function, a closure or a function type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Callable {
    /// Where its parameters are bound.
    pub scope: Option<ScopeIx>,
    pub generics: Vec<BindingIx>,
    pub receiver: Receiver,
    /// The receiver's type, for an extension function or a function type with a receiver.
    pub extends: Option<ExprIx>,
    /// A hash of the parameter types as written. All declarations of one function have the same
    /// hash.
    pub spelling: u32,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    /// The declared return type.
    pub returns: Option<ExprIx>,
    /// What the body returns, where no type is declared.
    pub results: Vec<ExprIx>,
    /// The `T` of a type guard, `value is T`.
    pub guards: Option<ExprIx>,
    /// A C++ method that is marked `const`, as in `int size() const`.
    pub is_constant: bool,
    /// Whether a call gives a future of the result.
    pub is_async: bool,
}

/// Whether a method names its receiver, so that a call through its type passes that first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    #[default]
    Implicit,
    Explicit,
    /// The receiver is named and wrapped in a pointer: `self: Pin<&mut Self>`.
    Wrapped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    /// For a variadic parameter, the type of one argument.
    pub ty: Option<ExprIx>,
    pub kind: ParameterKind,
    /// What an untyped parameter holds where a call leaves it out.
    pub default: Option<ExprIx>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    Required,
    Optional,
    Variadic,
}
