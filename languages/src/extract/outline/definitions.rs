//! The captures that bind names: definitions, locals, packages and exports.

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, ScopeKind, Visibility, protocol};
use kg_model::occurrence::{Occurrence, Setting, WordHash};
use kg_model::{SymbolIx, SymbolKind};

use super::clauses::distinction;
use super::names;
use super::query::Mark;
use super::sheet::MAX_SECTIONS;
use super::sweep::Outliner;
use super::uses::{joined, path_in, unquoted};
use crate::extract::declaration::Declaration;
use crate::extract::text;
use crate::extract::tree::Node;

/// How far along `a, b = x, y` names are paired with values, and how many parameters count.
pub(super) const MAX_LIST_ITEMS: usize = 32;

impl Outliner<'_> {
    pub(super) fn define(&mut self, kind: &str, mark: &Mark<'_>) -> Option<()> {
        let mut kind = *SymbolKind::ALL.iter().find(|it| it.as_str() == kind)?;
        let name_node = mark.get("name")?;
        let name = match kind {
            SymbolKind::Section => text::signature(unquoted(name_node.text())),
            _ => names::declared(name_node, mark),
        };
        let in_type = self.scope_kind() == ScopeKind::Members;
        let around = self.facts[self.here.symbol].kind;
        if kind.is_data()
            && !in_type
            && !mark.is("global")
            && !matches!(around, SymbolKind::Module | SymbolKind::Namespace)
        {
            self.bind_variable(name_node, mark);
            return None;
        }
        if kind.is_data() && mark.is("renames") && self.renamed(name_node, mark).is_some() {
            self.bind_variable(name_node, mark);
            return None;
        }
        if kind == SymbolKind::Section {
            self.state.sections += 1;
            if self.state.sections > MAX_SECTIONS && !mark.is("addressed") {
                return None;
            }
        }
        if in_type && kind == SymbolKind::Function {
            kind = SymbolKind::Method;
        } else if in_type && kind == SymbolKind::Variable {
            kind = SymbolKind::Field;
        }
        let declaration = Declaration { name: &name, ..Declaration::named(name_node, mark.node)? };
        let value = value_for(name_node, mark);
        let mut declaration = declaration.up_to(mark.get("body")).with_short_value(value);
        if let Some(description) =
            mark.get("description").filter(|it| it.end() <= name_node.start())
        {
            declaration.signature_start = description.end();
        }
        if mark.is("first_line") {
            let rest = mark.node.text().get((name_node.start() - mark.node.start()) as usize..)?;
            declaration.signature_end =
                name_node.start() + rest.find(['\n', '{']).unwrap_or(rest.len()) as u32;
        }
        if mark.is("foreign") {
            let (word, position) = (WordHash::of(&name), self.position(name_node));
            self.facts.occurrences.push(Occurrence { word, position, setting: Setting::Code });
        }
        if name.is_empty() || mark.is("once") && self.continues(declaration, mark) {
            return None;
        }
        let symbol = self.declare_unbound(kind, declaration);
        if mark.is("head") {
            self.await_clauses(symbol, mark);
        }
        self.describe(symbol, mark);
        let receiver = self.place(symbol, mark);
        if kind.is_data() {
            let declared = self.declared_value(mark);
            self.facts[symbol].value = Some(declared.unwrap_or_else(|| self.opaque()));
        }
        // What several variables share belongs to none of them.
        if !kind.is_data() {
            self.open_definition(symbol, mark);
        }
        for name in mark.setting("self").unwrap_or_default().split_whitespace() {
            self.bind_local(name, 0, receiver.unwrap_or(self.here.this));
        }
        Some(())
    }

    pub(super) fn package(&mut self, mark: &Mark<'_>) -> Option<()> {
        let written = path_in(mark.get("name")?.text())?;
        self.enter(if mark.get("body").is_some() { mark.node } else { mark.node.parent()? });
        let path = joined(self.namespace(), written);
        if mark.is("nested") {
            for (dot, _) in path.match_indices('.') {
                self.open_namespace(&path[..dot]);
            }
        }
        self.open_namespace(&path);
        Some(())
    }

    pub(super) fn export(&mut self, mark: &Mark<'_>) -> Option<()> {
        let target = self.path(path_in(mark.node.text())?, mark.node);
        if let Some(symbol) = self.symbol_in(ScopeIx::FILE, mark.node.text()) {
            self.facts[symbol].visibility = Visibility::Public;
        }
        match mark.get("alias") {
            Some(alias) => {
                let meaning = Meaning::Alias { target, reexported: true };
                self.bind_in(self.facts.exports, alias.text(), 0, meaning);
            }
            None => self.facts.module_value = Some(target),
        }
        Some(())
    }

    pub(super) fn bind_variable(&mut self, name: Node<'_>, mark: &Mark<'_>) {
        let from = value_for(name, mark).map_or(name.start(), Node::end);
        let from = if mark.is("ordered") { from } else { 0 };
        let meaning = match self.renamed(name, mark).filter(|_| mark.is("renames")) {
            Some(path) => Meaning::Alias { target: self.path(path, name), reexported: false },
            None => Meaning::Local(self.declared_value(mark).unwrap_or(ExprIx::UNKNOWN)),
        };
        let outer = self.facts[self.here.scope].parent.filter(|_| mark.is("outer"));
        self.bind_in(outer.unwrap_or(self.here.scope), name.text(), from, meaning);
    }

    /// Zig's `const Self = @This();` names the type around it, which may be the file.
    pub(super) fn bind_own_type(&mut self, name: Node<'_>) {
        let target = match self.here.members {
            Some(_) => self.here.this,
            None => self.add(Expr::This(ScopeIx::FILE)),
        };
        self.bind(name.text(), Meaning::Alias { target, reexported: false });
    }

    /// The `a.b` of `local b = a.b`, or the `b` of `local b = b`.
    fn renamed<'t>(&self, name: Node<'t>, mark: &Mark<'t>) -> Option<&'t str> {
        path_in(value_for(name, mark)?.text()).filter(|it| it.contains('.') || *it == name.text())
    }

    fn declared_value(&mut self, mark: &Mark<'_>) -> Option<ExprIx> {
        let ty = mark.get("type")?;
        let written = super::uses::type_in(ty.text())?;
        // A value of the type that `this` binds is the same as `this`.
        if let Some(Meaning::Alias { target, .. }) =
            self.bound(written).map(|it| &self.facts[it].meaning)
            && matches!(self.facts[*target], Expr::This(_))
        {
            return Some(*target);
        }
        let ty = self.path(written, ty);
        Some(self.add(Expr::Instance(ty)))
    }

    /// Binds the symbol's name. Gives its owner, if that is written with it.
    fn place(&mut self, symbol: SymbolIx, mark: &Mark<'_>) -> Option<ExprIx> {
        let (mut name, kind) = (self.facts[symbol].name.clone(), self.facts[symbol].kind);
        let mut scope = if mark.is("global") { ScopeIx::FILE } else { self.here.scope };
        let mut from = 0;
        if mark.is("unbound") {
            return None;
        } else if let Some(owner) = mark.get("owner") {
            let path = path_in(owner.text())?;
            self.facts[symbol].qualified_name = joined(path, &name);
            let table = self.table_of(path)?;
            self.bind_in(table, &name, 0, Meaning::Symbol(symbol));
            return Some(self.add(Expr::Object(table)));
        } else if mark.is("exported") {
            scope = self.facts.exports;
        } else if mark.is("addressed") {
            let parts = mark.setting("prefix").into_iter().chain(mark.all("name").map(Node::text));
            name = parts.map(unquoted).collect::<Vec<_>>().join(".").into();
            self.facts[symbol].qualified_name = name.clone();
        } else if kind == SymbolKind::Section {
            return None;
        } else if kind == SymbolKind::Namespace && mark.is("absolute") {
            self.facts[symbol].qualified_name = name.clone();
            scope = ScopeIx::FILE;
        } else if kind == SymbolKind::Namespace && !mark.is("object") && !mark.is("inline") {
            let first = name.split('.').next().unwrap_or_default();
            let target = self.add(Expr::Namespace(joined(self.namespace(), first)));
            if scope != ScopeIx::FILE {
                self.bind(first, Meaning::Alias { target, reexported: false });
            }
            (scope, name) = (ScopeIx::FILE, joined(self.namespace(), &name));
        } else if kind == SymbolKind::Constructor && self.facts[self.here.symbol].name == name {
            name = protocol::CONSTRUCTOR.into();
        } else if let Some(since) = mark.setting("ordered") {
            from = match since {
                "group" => mark.node.parent()?.start(),
                _ if since == "end" || kind.is_data() => mark.node.end(),
                _ => mark.node.start(),
            };
            // From there on, `let total = …` hides an earlier `total`, but not a type of that name.
            if self.symbol_in(scope, &name).is_some_and(|it| !self.facts[it].kind.is_type()) {
                let earlier = self.bound_in(scope, &name)?;
                self.facts[earlier].until = from;
            }
        }
        if mark.is("by_arity") {
            self.bind(&format!("{name}{}", distinction(mark)), Meaning::Symbol(symbol));
        }
        self.bind_in(scope, &names::in_space(name, mark), from, Meaning::Symbol(symbol));
        None
    }

    /// The members of the variable of this file that `path` names.
    fn table_of(&mut self, path: &str) -> Option<ScopeIx> {
        let mut names = path.split('.');
        let Meaning::Symbol(mut owner) = self.facts[self.bound(names.next()?)?].meaning else {
            return None;
        };
        for name in names {
            owner = self.symbol_in(*self.state.tables.get(&owner)?, name)?;
        }
        if !self.facts[owner].kind.is_data() {
            return None;
        }
        if let Some(&known) = self.state.tables.get(&owner) {
            return Some(known);
        }
        let table = self.restoring(|this| this.open(ScopeKind::Members));
        self.facts[owner].value = Some(self.add(Expr::Object(table)));
        self.state.tables.insert(owner, table);
        Some(table)
    }

    fn open_definition(&mut self, symbol: SymbolIx, mark: &Mark<'_>) {
        let last = last_node(mark);
        self.facts[symbol].end_line = self.lines.last_line(last);
        self.enter(last);
        self.here.symbol = symbol;
        self.here.qualifier = self.facts[symbol].qualified_name.clone();
        match self.facts[symbol].kind {
            SymbolKind::Namespace if mark.is("inline") => {
                self.facts[symbol].members = Some(self.open(ScopeKind::Module));
            }
            SymbolKind::Namespace if !mark.is("object") => {
                let around = if mark.is("absolute") { "" } else { self.namespace() };
                let path = joined(around, &self.facts[symbol].name);
                self.facts[symbol].members = Some(self.open_namespace(&path));
            }
            kind if kind.is_type() && mark.is("partial") => {
                self.facts[symbol].is_partial = true;
                self.open_own_members();
                self.share(&self.here.qualifier.clone());
            }
            kind if kind.is_type() || kind == SymbolKind::Namespace => _ = self.open_own_members(),
            kind if kind.is_function() => {
                self.open_own_function();
                self.parameters(mark);
            }
            _ => _ = self.open(ScopeKind::Block),
        }
    }
}

/// The last node of a definition. With `rest`, it goes on until the next of its kind.
fn last_node<'t>(mark: &Mark<'t>) -> Node<'t> {
    let node = mark.node;
    let next = |it: &Node<'t>| {
        node.tree.nth(it.places().end).filter(|next| next.parent() == node.parent())
    };
    let following = std::iter::successors(mark.is("rest").then_some(node), next).skip(1);
    let own = following.take_while(|it| it.kind() != node.kind());
    own.filter(|it| !it.is_comment()).last().unwrap_or(node)
}

fn value_for<'t>(name: Node<'t>, mark: &Mark<'t>) -> Option<Node<'t>> {
    mark.get("value").or_else(|| {
        let place = name.parent()?.children().take(MAX_LIST_ITEMS).position(|it| it == name)?;
        mark.get("values")?.children().nth(place)
    })
}
