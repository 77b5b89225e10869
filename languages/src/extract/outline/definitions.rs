//! The captures that bind names: definitions, locals, packages and exports.

use kg_model::facts::{
    Expr, ExprIx, Meaning, ParameterKind, ScopeIx, ScopeKind, Visibility, protocol,
};
use kg_model::{SymbolIx, SymbolKind};

use super::query::Mark;
use super::sheet::MAX_SECTIONS;
use super::sweep::Outliner;
use super::uses::{joined, path_in, unquoted};
use crate::extract::declaration::Declaration;
use crate::extract::text;
use crate::extract::tree::Node;

/// How far along `a, b = x, y` names are paired with values, and how many parameters count.
const MAX_LIST_ITEMS: usize = 32;

impl Outliner<'_> {
    pub(super) fn define(&mut self, kind: &str, mark: &Mark<'_>) -> Option<()> {
        let mut kind = *SymbolKind::ALL.iter().find(|it| it.as_str() == kind)?;
        let name_node = mark.get("name")?;
        let name = match kind {
            SymbolKind::Section => text::signature(unquoted(name_node.text())),
            _ => name_node.text().to_owned(),
        };
        let in_type = self.scope_kind() == ScopeKind::Members;
        if kind.is_data() && !in_type && self.here.symbol != SymbolIx::MODULE {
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
        let declaration = declaration.up_to(mark.get("body")).with_short_value(value);
        if name.is_empty() || mark.is("once") && self.continues(&name, mark) {
            return None;
        }
        let symbol = self.declare_unbound(kind, declaration);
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
        if let Some((name, owner)) = mark.setting("self").zip(receiver) {
            self.bind_local(name, 0, owner);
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
        self.bind_in(self.here.scope, name.text(), from, meaning);
    }

    /// The `a.b` of `local b = a.b`, or the `b` of `local b = b`.
    fn renamed<'t>(&self, name: Node<'t>, mark: &Mark<'t>) -> Option<&'t str> {
        path_in(value_for(name, mark)?.text()).filter(|it| it.contains('.') || *it == name.text())
    }

    fn declared_value(&mut self, mark: &Mark<'_>) -> Option<ExprIx> {
        let ty = mark.get("type")?;
        let ty = self.path(super::uses::type_in(ty.text())?, ty);
        Some(self.add(Expr::Instance(ty)))
    }

    /// Whether this is one more assignment of a variable, or the next clause of a function.
    fn continues(&mut self, name: &str, mark: &Mark<'_>) -> bool {
        let Some(earlier) = self.symbol_in(self.here.scope, name) else { return false };
        if self.facts[earlier].kind.is_data() {
            return true;
        }
        let is_latest = earlier.index() + 1 == self.facts.symbols.len();
        if !is_latest || self.facts[earlier].distinction != distinction(mark) {
            return false;
        }
        self.facts[earlier].end_line = self.lines.last_line(mark.node);
        self.facts[earlier].complexity += 1;
        self.state.doc = None;
        self.function_spans.push((mark.node.start()..mark.node.end(), earlier));
        self.enter(mark.node);
        self.here.symbol = earlier;
        true
    }

    fn describe(&mut self, at: SymbolIx, mark: &Mark<'_>) {
        let is_marked =
            |node: Node<'_>| self.state.traits.get(&node.places().start) == Some(&"private");
        let name_start = mark.get("name").map_or(0, Node::start);
        let has_underscore = mark.is("underscore") && self.facts[at].name.starts_with('_');
        let is_private = mark.is("private")
            || has_underscore
            || is_marked(mark.node)
            || mark
                .node
                .children()
                .take(4)
                .flat_map(|it| it.children().take(4).chain([it]))
                .any(|it| it.start() < name_start && is_marked(it));
        let is_inner =
            self.facts[self.here.symbol].kind.is_function() && mark.get("owner").is_none();
        let mut doc = self.state.doc.take().unwrap_or_default();
        // A comment stands above the outermost node that starts with the definition.
        let line = self.lines.line(mark.node.start());
        let around = std::iter::successors(mark.node.parent(), |it| it.parent()).take(3);
        for node in around.take_while(|it| self.lines.line(it.start()) == line) {
            let is_first =
                self.facts.symbols.iter().rev().nth(1).is_none_or(|it| it.start_line < line);
            if doc.is_empty() && self.facts[at].doc.is_empty() && is_first {
                doc = self.lines.doc_above(node);
            }
        }
        let is_data_file = !self.facts.language.is_code();
        let symbol = &mut self.facts[at];
        if !is_private && !is_inner {
            symbol.visibility = Visibility::Public;
        }
        symbol.is_file_local = is_private && mark.is("once");
        if !doc.is_empty() {
            symbol.doc = doc;
        }
        // A value may be a secret, and so may one that was commented out above its key.
        if is_data_file || mark.is("bare") {
            symbol.signature = symbol.name.to_string();
        }
        if is_data_file {
            symbol.doc.clear();
        }
    }

    /// Binds the symbol's name. Gives its owner, if that is written with it.
    fn place(&mut self, symbol: SymbolIx, mark: &Mark<'_>) -> Option<ExprIx> {
        let (mut name, kind) = (self.facts[symbol].name.clone(), self.facts[symbol].kind);
        let mut scope = if mark.is("global") { ScopeIx::FILE } else { self.here.scope };
        let mut from = 0;
        if let Some(owner) = mark.get("owner") {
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
        } else if kind == SymbolKind::Namespace && !mark.is("object") {
            let first = name.split('.').next().unwrap_or_default();
            let target = self.add(Expr::Namespace(joined(self.namespace(), first)));
            if scope != ScopeIx::FILE {
                self.bind(first, Meaning::Alias { target, reexported: false });
            }
            (scope, name) = (ScopeIx::FILE, joined(self.namespace(), &name));
        } else if kind == SymbolKind::Constructor && self.facts[self.here.symbol].name == name {
            name = protocol::CONSTRUCTOR.into();
        } else if mark.is("ordered") {
            from = if kind.is_data() { mark.node.end() } else { mark.node.start() };
        }
        self.bind_in(scope, &name, from, Meaning::Symbol(symbol));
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
        self.enter(mark.node);
        self.here.symbol = symbol;
        self.here.qualifier = self.facts[symbol].qualified_name.clone();
        match self.facts[symbol].kind {
            SymbolKind::Namespace if !mark.is("object") => {
                let path = joined(self.namespace(), &self.facts[symbol].name);
                self.facts[symbol].members = Some(self.open_namespace(&path));
            }
            kind if kind.is_type() || kind == SymbolKind::Namespace => _ = self.open_own_members(),
            kind if kind.is_function() => {
                self.open_own_function();
                self.parameters(mark);
            }
            _ => _ = self.open(ScopeKind::Block),
        }
    }

    fn parameters(&mut self, mark: &Mark<'_>) {
        let list = mark.get("parameters");
        if list.is_none() && !mark.is("once") {
            return self.add_parameter("", None, ParameterKind::Variadic);
        }
        self.distinguish(&distinction(mark));
        for parameter in list.into_iter().flat_map(Node::children).take(MAX_LIST_ITEMS) {
            let kind = match self.state.traits.get(&parameter.places().start) {
                Some(&"optional") => ParameterKind::Optional,
                Some(&"variadic") => ParameterKind::Variadic,
                _ => ParameterKind::Required,
            };
            self.add_parameter("", None, kind);
        }
    }
}

/// What tells a function from its overloads: its arity if it is written in clauses, else its types.
fn distinction(mark: &Mark<'_>) -> String {
    let parameters = mark.get("parameters").into_iter().flat_map(Node::children);
    if mark.is("once") {
        return format!("/{}", parameters.count());
    }
    let types = parameters.take(MAX_LIST_ITEMS).map(|it| text::signature(it.field_text("type")));
    format!("({})", types.collect::<Vec<_>>().join(",").replace(' ', ""))
}

fn value_for<'t>(name: Node<'t>, mark: &Mark<'t>) -> Option<Node<'t>> {
    mark.get("value").or_else(|| {
        let place = name.parent()?.children().take(MAX_LIST_ITEMS).position(|it| it == name)?;
        mark.get("values")?.children().nth(place)
    })
}
