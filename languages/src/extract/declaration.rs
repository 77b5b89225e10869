//! Making symbols.

use kg_model::facts::{
    Base, BaseKind, CallableIx, Expr, ExprIx, Meaning, Parameter, ParameterKind, ScopeIx,
};
use kg_model::{Name, Symbol, SymbolIx, SymbolKind, node_key};
use rustc_hash::FxHashMap;

use super::extractor::{Extractor, Walk};
use super::text;
use super::tree::{Node, Tree};
use crate::HasSpec;

/// Where a declaration's parts are.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'t> {
    pub name: &'t str,
    pub name_node: Node<'t>,
    /// Where its text begins, decorators included. Its doc comment stands above this.
    pub first: Node<'t>,
    /// From where its signature begins to where its text ends.
    pub node: Node<'t>,
    pub signature_start: u32,
    pub signature_end: u32,
}

impl<'t> Declaration<'t> {
    /// A node with a `name` field, whose signature ends at its `body` field.
    pub fn of(node: Node<'t>) -> Option<Self> {
        Self::named(node.field("name")?, node)
    }

    pub fn named(name_node: Node<'t>, node: Node<'t>) -> Option<Self> {
        let name = name_node.text();
        let signature_end = node.field("body").map_or(node.end(), Node::start);
        let signature_start = node.start();
        let declaration =
            Self { name, name_node, first: node, node, signature_start, signature_end };
        (!name.is_empty()).then_some(declaration)
    }

    pub fn starting_at(self, first: Node<'t>) -> Self {
        Self { first, ..self }
    }

    /// Ends the signature where `part` begins, if there is one.
    pub fn up_to(self, part: Option<Node<'_>>) -> Self {
        Self { signature_end: part.map_or(self.signature_end, Node::start), ..self }
    }

    /// Keeps an initialiser in the signature only where the two fit on one line.
    pub fn with_short_value(self, value: Option<Node<'_>>) -> Self {
        const MAX_VALUE_BYTES: usize = 80;
        self.up_to(value.filter(|v| v.text().len() > MAX_VALUE_BYTES || v.text().contains('\n')))
    }

    fn signature(self) -> String {
        text::signature(self.signature_from(self.signature_start))
    }

    fn wrapped_lines(self) -> u16 {
        let after_name = self.signature_from(self.name_node.start()).trim_end();
        after_name.bytes().filter(|&byte| byte == b'\n').count().try_into().unwrap_or(u16::MAX)
    }

    fn signature_from(self, start: u32) -> &'t str {
        self.node.tree.source.get(start as usize..self.signature_end as usize).unwrap_or_default()
    }
}

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// Adds a symbol, and binds its name in the current scope.
    pub fn declare(&mut self, kind: SymbolKind, declaration: Declaration<'_>) -> SymbolIx {
        let symbol = self.declare_unbound(kind, declaration);
        self.bind(declaration.name, Meaning::Symbol(symbol));
        symbol
    }

    pub fn declare_unbound(&mut self, kind: SymbolKind, declaration: Declaration<'_>) -> SymbolIx {
        let mut symbol = Symbol::new(declaration.name, kind, self.position(declaration.name_node));
        symbol.qualified_name = self.qualified(declaration.name);
        symbol.parent = Some(self.here.symbol);
        symbol.start_line = self.lines.line(declaration.first.start());
        symbol.is_test = self.here.in_test;
        let symbol = self.facts.add_symbol(symbol);
        self.redeclare(symbol, declaration);
        symbol
    }

    /// Moves a symbol's name and end to a later declaration, as from overloads to their body.
    pub fn redeclare(&mut self, at: SymbolIx, declaration: Declaration<'_>) {
        let position = self.position(declaration.name_node);
        if self.facts[at].position != position {
            let position = self.facts[at].position;
            self.facts.redeclarations.push((position, at));
        }
        let flags_of = self.facts.language.spec().reader.flags;
        let symbol = &mut self.facts[at];
        symbol.flags |= flags_of(declaration, symbol.kind);
        symbol.position = position;
        symbol.end_line = self.lines.last_line(declaration.node);
        symbol.wrapped_lines = declaration.wrapped_lines();
        if symbol.kind.is_function() {
            self.function_spans.push((declaration.node.start()..declaration.node.end(), at));
        }
        let description = self.facts.description_mut(at);
        description.signature = declaration.signature();
        if description.doc.is_empty() {
            description.doc = self.lines.doc_above(declaration.first);
        }
    }

    pub fn qualified(&self, name: &str) -> Name {
        match self.here.qualifier.as_str() {
            "" => name.into(),
            qualifier => ecow::eco_format!("{qualifier}.{name}"),
        }
    }

    /// Runs `walk` with `symbol` as the owner of what it finds.
    pub fn inside<T>(&mut self, symbol: SymbolIx, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.restoring(|this| {
            this.here.symbol = symbol;
            this.here.qualifier = this.facts[symbol].qualified_name.clone();
            this.here.in_test |= this.facts[symbol].is_test;
            walk(this)
        })
    }

    /// Moves into the members of the current symbol.
    pub fn open_own_members(&mut self) -> ScopeIx {
        let members = self.open_members();
        self.facts[self.here.symbol].members = Some(members);
        members
    }

    /// Moves into the parameters and body of the current symbol.
    pub fn open_own_function(&mut self) -> CallableIx {
        let callable = self.open_function();
        self.facts[self.here.symbol].callables.push(callable);
        callable
    }

    /// Adds a base to the current symbol.
    pub fn add_base(&mut self, ty: ExprIx, kind: BaseKind, at: Node<'_>) {
        let position = self.position(at);
        self.facts[self.here.symbol].bases.push(Base { ty, kind, position });
    }

    /// Notes one more value that a variable or a field is given.
    pub fn add_possible_value(&mut self, variable: SymbolIx, value: ExprIx) {
        const MAX_POSSIBLE_VALUES: usize = 8;
        let values = match self.facts[variable].value.map(|known| (known, &self.facts[known])) {
            None => return self.facts[variable].value = Some(value),
            Some((_, Expr::Either(known))) if known.len() >= MAX_POSSIBLE_VALUES => return,
            Some((_, Expr::Either(known))) => known.iter().copied().chain([value]).collect(),
            Some((known, _)) => [known, value].into(),
        };
        self.facts[variable].value = Some(self.add(Expr::Either(values)));
    }

    /// Adds a parameter to the current function.
    pub fn add_parameter(&mut self, name: &str, ty: Option<ExprIx>, kind: ParameterKind) {
        if let Some(callable) = self.here.callable {
            let parameter = Parameter { name: name.into(), ty, kind, default: None };
            self.facts[callable].parameters.push(parameter);
        }
    }

    /// Gives the parameter that was just added its default, unless it has a type.
    pub fn note_default(&mut self, default: Option<ExprIx>) {
        let last = self.here.callable.and_then(|it| self.facts[it].parameters.last_mut());
        if let Some(parameter) = last.filter(|it| it.ty.is_none()) {
            parameter.default = default;
        }
    }

    /// Says how the current function spells its parameters, which tells it from its overloads.
    pub fn distinguish(&mut self, parameters: &str) {
        self.facts[self.here.symbol].distinction = parameters.into();
        if let Some(callable) = self.here.callable {
            self.facts[callable].spelling = node_key(parameters) as u32;
        }
    }

    /// An id names the parameters only where the file has overloads.
    pub fn keep_distinctions_of_overloads(&mut self) {
        let key = |symbol: &Symbol| (symbol.parent, symbol.qualified_name.clone());
        let mut is_overloaded = FxHashMap::<_, (Name, bool)>::default();
        for symbol in self.facts.symbols.iter().filter(|symbol| symbol.kind.is_function()) {
            let (first, differs) =
                is_overloaded.entry(key(symbol)).or_insert((symbol.distinction.clone(), false));
            *differs |= *first != symbol.distinction;
        }
        for symbol in self.facts.symbols.iter_mut().filter(|symbol| symbol.kind.is_function()) {
            if !is_overloaded[&key(symbol)].1 {
                symbol.distinction = Name::default();
            }
        }
    }

    /// Adds each branch to the innermost function around it.
    pub fn count_complexity(&mut self, tree: &Tree<'_>) {
        let mut spans = std::mem::take(&mut self.function_spans);
        spans.sort_by_key(|(span, _)| span.start);
        let mut spans = spans.into_iter().peekable();
        let mut open = Vec::new();
        for branch in tree.branches() {
            open.extend(std::iter::from_fn(|| spans.next_if(|(span, _)| span.start <= branch)));
            while open.pop_if(|(span, _)| span.end <= branch).is_some() {}
            let owner = open.last().map_or(SymbolIx::MODULE, |(_, symbol)| *symbol);
            self.facts[owner].complexity += 1;
        }
    }
}

/// By the convention that constants are written in capitals.
pub(crate) fn is_constant_name(name: &str) -> bool {
    name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
}
