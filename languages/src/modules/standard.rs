//! Reads a `.types` file: a compact description of the standard types that values flow through.
//!
//! ```text
//! type Vec VecDeque<T> : Slice<T>        names that share members, their generics, their bases
//!   pop first -> Option<T>               methods that take any arguments
//!   map<U>(fn(T) -> U) -> Vec<U>         a method whose arguments matter
//!   @element = T                         a field
//! final String                           a type whose bases are all listed
//! extend<T> Iterable<T>                  extensions of a type follow, like methods and fields
//! alias Partial<T> = T
//! fn max<T>(T...) -> T
//! value console = ?
//! ```
//!
//! A type is a name with arguments, `Self`, `null`, `?` for unknown, a tuple, `fn(A) -> B`,
//! `fn(this A)`, `class<T>`, `A | B` or `A & B`. A function without `->` returns something from outside the project.

use std::iter::Peekable;
use std::vec;

use kg_model::facts::{
    Base, BaseKind, Binding, BindingIx, Callable, CallableIx, Expr, ExprIx, Literal, Meaning,
    Parameter, ParameterKind, Scope, ScopeIx, ScopeKind, protocol,
};
use kg_model::{FileFacts, Language, Position, Symbol, SymbolIx, SymbolKind};

/// The decorator of a type that has no bases but those listed, and no subtypes.
pub const FINAL: &str = "final";
/// The type whose members are those of its argument.
pub const POINTER: &str = "*";
/// The type of an array, which also holds the arguments of a variadic parameter.
pub const ARRAY: &str = "[]";

const PUNCTUATION: &[&str] = &["->", "...", "<", ">", "(", ")", ",", ":", "=", "|"];

/// Where several of `texts` declare a name, the first one counts.
pub fn parse(language: Language, texts: &[&'static str]) -> FileFacts {
    let tokens = Vec::new().into_iter().peekable();
    let mut reader = Reader {
        facts: FileFacts::new(language, 0),
        tokens,
        generics: Vec::new(),
        members: None,
        extended: None,
    };
    let lines = texts.iter().flat_map(|text| text.lines());
    for line in lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        reader.tokens = tokenise(line).into_iter().peekable();
        match reader.members.filter(|_| line.starts_with(' ')) {
            Some(members) => reader.declaration(members, SymbolKind::Method),
            None if line.starts_with(' ') => reader.extension_function(),
            None => reader.item(),
        }
        assert!(reader.tokens.peek().is_none(), "cannot read the standard type `{line}`");
    }
    reader.facts.mark_interface("");
    reader.facts
}

fn tokenise(line: &'static str) -> Vec<&'static str> {
    let mut tokens = Vec::new();
    let mut rest = line.trim();
    while !rest.is_empty() {
        let mark = PUNCTUATION.iter().find(|mark| rest.starts_with(**mark));
        let word = rest.find(|c: char| " -.<>(),:=|".contains(c)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(mark.map_or(word.max(1), |mark| mark.len()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

struct Reader {
    facts: FileFacts,
    tokens: Peekable<vec::IntoIter<&'static str>>,
    generics: Vec<BindingIx>,
    members: Option<ScopeIx>,
    extended: Option<ExprIx>,
}

impl Reader {
    fn item(&mut self) {
        self.generics.clear();
        self.members = None;
        match self.tokens.next() {
            Some(keyword @ ("type" | "final")) => self.types(keyword == FINAL),
            Some("extend") => {
                self.generic_parameters();
                self.extended = Some(self.ty());
            }
            Some("alias") => self.declaration(ScopeIx::FILE, SymbolKind::Type),
            _ => self.declaration(ScopeIx::FILE, SymbolKind::Function),
        }
    }

    fn types(&mut self, is_final: bool) {
        let names = self.names();
        let generics = self.generic_parameters();
        let members = self.scope(ScopeKind::Members);
        self.members = Some(members);
        let bases = if self.take(":") { self.list(None) } else { Vec::new() };
        let base = |&ty: &ExprIx| Base { ty, kind: BaseKind::Extends, position: Position::START };
        for name in names {
            let mut symbol = Symbol::new(name, SymbolKind::Class, Position::START);
            (symbol.members, symbol.generics) = (Some(members), generics.clone().into());
            symbol.bases = bases.iter().map(base).collect();
            symbol.decorators.extend(is_final.then(|| FINAL.into()));
            self.declare(ScopeIx::FILE, symbol);
        }
    }

    fn extension_function(&mut self) {
        let (names, outer_generics) = (self.names(), self.generics.len());
        self.generic_parameters();
        let ty = self.take("=").then(|| self.ty());
        let value = ty.map(|ty| self.facts.add_expr(Expr::Instance(ty)));
        let kind = if value.is_some() { SymbolKind::Constant } else { SymbolKind::Function };
        // Its own generics come first, since those are the ones that a call writes out.
        let mut generics = self.generics.clone();
        generics.rotate_left(outer_generics);
        let callable = self.callable(generics);
        self.facts[callable].extends = self.extended;
        self.generics.truncate(outer_generics);
        for name in names.into_iter().map(protocol::extension) {
            let mut symbol = Symbol::new(&name, kind, Position::START);
            symbol.value = value;
            symbol.callables.push(callable);
            self.declare(ScopeIx::FILE, symbol);
        }
    }

    /// Functions, or with `=` values and aliases.
    fn declaration(&mut self, scope: ScopeIx, kind: SymbolKind) {
        let (names, outer_generics) = (self.names(), self.generics.len());
        let generics = self.generic_parameters();
        let mut symbol = Symbol::new("", kind, Position::START);
        if !self.take("=") {
            symbol.callables.push(self.callable(generics));
        } else if kind == SymbolKind::Type {
            (symbol.generics, symbol.value) = (generics.into(), Some(self.ty()));
        } else {
            let ty = self.ty();
            (symbol.kind, symbol.value) =
                (SymbolKind::Constant, Some(self.facts.add_expr(Expr::Instance(ty))));
        }
        self.generics.truncate(outer_generics);
        for name in names {
            self.declare(scope, Symbol { name: name.into(), ..symbol.clone() });
        }
    }

    fn callable(&mut self, generics: Vec<BindingIx>) -> CallableIx {
        let parameter = |ty, kind| Parameter { name: "".into(), ty, kind, default: None };
        let (mut parameters, mut extends) = (Vec::new(), None);
        if self.take("(") {
            if self.take("this") {
                extends = Some(self.ty());
                self.take(",");
            }
            while !self.take(")") && self.tokens.peek().is_some() {
                let ty = self.ty();
                let kind = if self.take("...") {
                    ParameterKind::Variadic
                } else {
                    ParameterKind::Required
                };
                parameters.push(parameter(Some(ty), kind));
                self.take(",");
            }
        } else {
            parameters.push(parameter(None, ParameterKind::Variadic));
        }
        let returns = if self.take("->") {
            self.ty()
        } else {
            self.facts.add_expr(Expr::Builtin(protocol::OPAQUE.into()))
        };
        self.facts.add_callable(Callable {
            generics,
            extends,
            parameters,
            returns: Some(returns),
            ..Callable::default()
        })
    }

    fn generic_parameters(&mut self) -> Vec<BindingIx> {
        let first = self.generics.len();
        if self.take("<") {
            let scope = self.scope(ScopeKind::Block);
            while let Some(name) = self.tokens.next().filter(|&token| token != ">") {
                let generic = self.bind(
                    scope,
                    name,
                    Meaning::TypeParameter { bounds: Default::default(), default: None },
                );
                self.generics.push(generic);
                self.take(",");
            }
        }
        self.generics[first..].to_vec()
    }

    fn ty(&mut self) -> ExprIx {
        let first = self.single_type();
        let Some(operator) = self.tokens.next_if(|token| matches!(*token, "|" | "&")) else {
            return first;
        };
        let sides = [first, self.ty()].into();
        self.facts.add_expr(if operator == "|" { Expr::Either(sides) } else { Expr::All(sides) })
    }

    fn single_type(&mut self) -> ExprIx {
        let name = self.tokens.next().unwrap_or("?");
        let generic = self.generics.iter().rev().find(|&&generic| self.facts[generic].name == name);
        let base = match (name, generic, self.members) {
            ("?", ..) => return ExprIx::UNKNOWN,
            ("null", ..) => Expr::Literal(Literal::Null),
            ("(", ..) => Expr::Tuple(self.list(Some(")")).into()),
            ("fn", ..) => Expr::Function(self.callable(Vec::new())),
            ("Self", _, Some(members)) => Expr::This(members),
            (_, Some(&generic), _) => {
                Expr::Name { name: name.into(), scope: self.facts[generic].scope, at: 0 }
            }
            _ => Expr::Builtin(name.into()),
        };
        let base = self.facts.add_expr(base);
        if !self.take("<") {
            return base;
        }
        let arguments = self.list(Some(">"));
        match arguments[..] {
            [inner] if name == "class" => {
                let instance = self.facts.add_expr(Expr::Instance(inner));
                let class = self.facts.add_expr(Expr::TypeOf(instance));
                self.facts.add_expr(Expr::TypeOf(class))
            }
            _ => self.facts.add_expr(Expr::Apply { base, arguments: arguments.into() }),
        }
    }

    fn list(&mut self, end: Option<&str>) -> Vec<ExprIx> {
        let mut types = Vec::new();
        while !end.is_some_and(|end| self.take(end)) && self.tokens.peek().is_some() {
            types.push(self.ty());
            self.take(",");
        }
        types
    }

    fn names(&mut self) -> Vec<&'static str> {
        std::iter::from_fn(|| self.tokens.next_if(|token| !PUNCTUATION.contains(token))).collect()
    }

    fn take(&mut self, token: &str) -> bool {
        self.tokens.next_if(|&next| next == token).is_some()
    }

    /// A scope that the next symbol owns.
    fn scope(&mut self, kind: ScopeKind) -> ScopeIx {
        let owner = SymbolIx::new(self.facts.symbols.len());
        self.facts.add_scope(Scope { kind, parent: None, owner })
    }

    fn declare(&mut self, scope: ScopeIx, symbol: Symbol) {
        let name = symbol.name.clone();
        let symbol = self.facts.add_symbol(symbol);
        self.bind(scope, &name, Meaning::Symbol(symbol));
    }

    fn bind(&mut self, scope: ScopeIx, name: &str, meaning: Meaning) -> BindingIx {
        let binding = Binding {
            name: name.into(),
            scope,
            from: 0,
            until: u32::MAX,
            inactive: false,
            meaning,
        };
        self.facts.add_binding(binding)
    }
}
