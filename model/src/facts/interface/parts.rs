//! Visits the indices and positions in facts.

use crate::facts::{
    Binding, BindingIx, Callable, CallableIx, Expr, ExprIx, FileFacts, Meaning, Position, Scope,
    ScopeIx, Symbol,
};

pub(super) enum Part<'a> {
    Expr(&'a mut ExprIx),
    Binding(&'a mut BindingIx),
    Scope(&'a mut ScopeIx),
    Callable(&'a mut CallableIx),
    Line(&'a mut u32),
    /// Of a byte.
    Offset(&'a mut u32),
}

pub(super) trait HasParts {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>));
}

/// Visits each of these in turn.
macro_rules! each {
    ($visit:ident: $($part:expr),+) => {{ $($part.visit($visit);)+ }};
}

impl FileFacts {
    /// Visits all that is in the interface whatever refers to it.
    pub(super) fn visit_declarations(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        each!(visit: self.symbols, self.exports, self.module_value);
        self.annotations.iter_mut().for_each(|it| each!(visit: it.expr, it.position));
        self.shared_scopes.iter_mut().for_each(|it| it.0.visit(visit));
        self.imports.iter_mut().for_each(|it| each!(visit: it.source, it.position));
        self.directives.iter_mut().for_each(|it| visit(Part::Line(&mut it.line)));
        for it in &mut self.extensions {
            each!(visit: it.target, it.interface, it.members, it.generics, it.position);
        }
        for it in &mut self.globs {
            each!(visit: it.scope, it.source);
            visit(Part::Line(&mut it.line));
        }
        for it in &mut self.conditions {
            let mut ends = [*it.lines.start(), *it.lines.end()];
            ends.iter_mut().for_each(|line| visit(Part::Line(line)));
            it.lines = ends[0]..=ends[1];
        }
    }
}

impl HasParts for Symbol {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        each!(visit: self.position, self.members, self.generics, self.callables, self.value);
        self.bases.iter_mut().for_each(|it| each!(visit: it.ty, it.position));
        visit(Part::Line(&mut self.start_line));
        visit(Part::Line(&mut self.end_line));
    }
}

impl HasParts for Callable {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        each!(visit: self.scope, self.generics, self.extends, self.returns, self.results, self.guards);
        self.parameters.iter_mut().for_each(|it| each!(visit: it.ty, it.default));
    }
}

impl HasParts for Scope {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        self.parent.visit(visit);
    }
}

impl HasParts for Binding {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        self.scope.visit(visit);
        visit(Part::Offset(&mut self.from));
        visit(Part::Offset(&mut self.until));
        match &mut self.meaning {
            Meaning::Symbol(_) => {}
            Meaning::Local(expr) | Meaning::Alias { target: expr, .. } => expr.visit(visit),
            Meaning::TypeParameter { bounds, default } => each!(visit: bounds, default),
        }
    }
}

impl HasParts for Expr {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        use Expr::*;
        match self {
            Unknown | Module(_) | Namespace(_) | Symbol(_) | Builtin(_) | Literal(_) => {}
            Name { scope, at, .. } => {
                scope.visit(visit);
                visit(Part::Offset(at));
            }
            Member { object, scope, .. } => each!(visit: object, scope),
            ModuleFile { scope, .. } | This(scope) | Super(scope) | Object(scope) => {
                scope.visit(visit);
            }
            Text { position, .. } => position.visit(visit),
            Keyword { value, position, .. } => each!(visit: value, position),
            Call { callee, arguments, expected } => each!(visit: callee, arguments, expected),
            New { class: base, arguments } | Apply { base, arguments } => {
                each!(visit: base, arguments);
            }
            Path { qualifier: part, .. }
            | Instance(part)
            | TypeOf(part)
            | Project { of: part, .. }
            | Lookup { ty: part, .. }
            | Documented(part)
            | Constant(part)
            | Expected { call: part, .. }
            | ParameterOf { function: part, .. } => part.visit(visit),
            Destructure { subject: first, shape: second, .. }
            | Label { owner: first, name: second }
            | Refine { value: first, by: second }
            | Narrow { subject: first, ty: second, .. } => each!(visit: first, second),
            Template(parts)
            | Either(parts)
            | First(parts)
            | All(parts)
            | Tuple(parts)
            | Collection { items: parts, .. }
            | Operation(parts) => parts.visit(visit),
            Function(callable) => callable.visit(visit),
        }
    }
}

impl HasParts for Position {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        visit(Part::Line(&mut self.line));
    }
}

impl<T: HasParts> HasParts for Option<T> {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        self.as_mut_slice().visit(visit);
    }
}

impl<T: HasParts> HasParts for [T] {
    fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
        self.iter_mut().for_each(|it| it.visit(visit));
    }
}

macro_rules! indices {
    ($($index:ty => $part:ident),+) => {$(
        impl HasParts for $index {
            fn visit(&mut self, visit: &mut impl FnMut(Part<'_>)) {
                visit(Part::$part(self));
            }
        }
    )+};
}

indices!(ExprIx => Expr, BindingIx => Binding, ScopeIx => Scope, CallableIx => Callable);
