//! The code in a component's markup, which is read in the scope of its script.

use std::ops::Range;

use kg_model::facts::{
    Expr, ExprIx, Glob, Import, Meaning, Reference, Scope, ScopeIx, ScopeKind, Usage, Word,
};
use kg_model::occurrence::{Occurrence, Setting, WordHash};
use kg_model::routes::UNKNOWN;
use kg_model::{Name, ReferenceKind, SymbolIx};

use super::Script;
use crate::extract::extractor::Extractor;
use crate::extract::tree::{Node, Tree};
use crate::extract::words;
use crate::script::TYPESCRIPT;

/// A longer tag names no component.
const MAX_TAG_BYTES: usize = 200;

pub(crate) struct Markup {
    pub pieces: Pieces,
    /// Whether its names mean the script's top-level declarations. Otherwise they are members of an
    /// options object: `export default { methods: { save() {} } }`.
    pub sees_script: bool,
    pub stores: Option<Stores>,
}

/// Variables that are also read through a prefix, as `$count` reads `count`.
#[derive(Clone, Copy)]
pub(crate) struct Stores {
    pub prefix: char,
    /// The names that mean one of the framework's own functions after the prefix.
    pub reserved: &'static [&'static str],
}

/// The pieces of code in the markup, each with its byte offsets.
pub(crate) type Pieces = Vec<(Piece, Range<usize>)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece {
    Expression,
    Statement,
    /// Patterns that bind names for the markup.
    Parameters,
    /// The type parameters of the script.
    Generics,
    /// The name of a tag.
    Component,
    /// A name, maybe in kebab case, that counts only if the script declares it.
    Variable,
    /// The path of a file that holds the script.
    Source,
    /// The address of a link, in which braces stand for unknown parts. It becomes the keyword `href`.
    Link,
    /// An expression that gives the address of a link.
    BoundLink,
    /// Text in a language that kg does not read.
    Words,
}

impl Extractor<'_, Script> {
    /// All of the markup is one scope, so a name that it binds anywhere hides the script's.
    pub(super) fn markup(&mut self, tree: &Tree<'_>, markup: &Markup) {
        let instance =
            (!markup.sees_script).then(|| self.instance_of_options(tree.root())).flatten();
        let members = instance.map(|it| self.scope_of_members(it));
        let reads_code = markup.sees_script || members.is_some();
        let (first_binding, first_use) = (self.facts.bindings.len(), self.facts.references.len());
        let scope = self.in_block(|this| {
            let of_script = this.here.scope;
            for (piece, range) in &markup.pieces {
                let text = tree.source.get(range.clone()).filter(|text| !text.trim().is_empty());
                let (Some(text), start) = (text, range.start as u32) else { continue };
                this.here.scope =
                    members.filter(|_| *piece != Piece::Component).unwrap_or(of_script);
                match piece {
                    Piece::Component => this.component_tag(text, start),
                    Piece::Source => this.script_source(text, start),
                    Piece::Link => this.written_link(text, start),
                    Piece::Variable if markup.sees_script => {
                        this.read_if_declared(&camel_case(text), start);
                    }
                    Piece::Variable => this.mention(&camel_case(text), start),
                    Piece::Words => this.mention(text, start),
                    _ if reads_code
                        && this.code(tree, *piece, start..range.end as u32).is_some() => {}
                    _ => this.mention(text, start),
                }
            }
            of_script
        });
        let hiding = self.facts.bindings.iter().skip(first_binding).filter(|binding| {
            binding.scope == scope && self.bound_in(ScopeIx::FILE, &binding.name).is_some()
        });
        let words: Vec<_> =
            hiding.map(|it| Word { text: it.name.clone(), line: 1, is_prefix: false }).collect();
        self.facts.words.extend(words);
        if let Some(stores) = markup.stores {
            self.read_stores(stores);
        }
        self.doubt_members_of_globals(first_use);
        self.export_component();
    }

    /// A plug-in or a mixin may give the markup a `cart` that the file never declares. So the `total` of
    /// `cart.total` stays an unexplained place, unless it gets a sure edge.
    fn doubt_members_of_globals(&mut self, first_use: usize) {
        let facts = &self.facts;
        let is_global = |expr| match &facts[facts.root_of(expr)] {
            Expr::Name { name, scope, .. } => {
                let mut scopes = std::iter::successors(Some(*scope), |&it| facts[it].parent);
                scopes.all(|it| self.bound_in(it, name).is_none())
            }
            _ => false,
        };
        let doubted = facts.references[first_use..].iter().filter_map(|site| {
            let member = match facts[site.expr] {
                Expr::Call { callee, .. } => callee,
                _ => site.expr,
            };
            let Expr::Member { name, .. } = &facts[member] else { return None };
            let word = WordHash::of_name(name).filter(|_| is_global(member))?;
            Some(Occurrence { word, position: site.position, setting: Setting::Template })
        });
        self.facts.occurrences = doubted.collect();
    }

    /// A block in which the members of `instance` are bare names, and the script's names are hidden.
    fn scope_of_members(&mut self, instance: ScopeIx) -> ScopeIx {
        let owner = SymbolIx::MODULE;
        let outer = self.facts.add_scope(Scope { kind: ScopeKind::Block, parent: None, owner });
        for (name, meaning) in self.bindings_in(Some(instance)) {
            self.bind_in(outer, &name, 0, meaning);
        }
        self.facts.add_scope(Scope { kind: ScopeKind::Block, parent: Some(outer), owner })
    }

    fn written_link(&mut self, text: &str, start: u32) {
        let mut parts = text.split('{');
        let mut address = parts.next().unwrap_or_default().to_owned();
        for (_, after) in parts.filter_map(|part| part.rsplit_once('}')) {
            address.extend([UNKNOWN, after]);
        }
        let value = self.text(&address, start);
        self.link(value, start);
    }

    fn link(&mut self, value: ExprIx, start: u32) {
        self.add(Expr::Keyword {
            name: "href".into(),
            value,
            position: self.lines.position(start),
        });
    }

    /// `None` if it does not parse.
    fn code(&mut self, file: &Tree<'_>, piece: Piece, range: Range<u32>) -> Option<()> {
        let wrappers: &[_] = match piece {
            Piece::Parameters => &[("(", ")=>0")],
            Piece::Generics => &[("function f<", ">(){}")],
            Piece::Statement => &[("", "")],
            _ => &[("(", "\n)"), ("{", "\n}")],
        };
        let tree = wrappers.iter().find_map(|(before, after)| {
            file.reparse(before, range.clone(), after).filter(|tree| tree.first_error.is_none())
        })?;
        let first = tree.root().first()?;
        match piece {
            Piece::Parameters => {
                for parameter in first.first()?.items("parameters") {
                    let pattern = parameter.field("pattern").unwrap_or(parameter);
                    let value = self.instance(parameter.field("type"));
                    self.value(parameter.field("value"));
                    self.pattern(Some(pattern), value, self.here.scope);
                }
            }
            Piece::Generics => {
                for parameter in first.items("type_parameters") {
                    let bound = self.ty(parameter.field("constraint").and_then(Node::first));
                    let default = parameter.field("value").map(|it| self.ty(it.first()));
                    let meaning = Meaning::TypeParameter { bounds: [bound].into(), default };
                    self.bind_in(ScopeIx::FILE, parameter.field_text("name"), 0, meaning);
                }
            }
            Piece::BoundLink if first.is("expression_statement") => {
                let value = self.value(first.first());
                self.link(value, range.start);
            }
            _ => _ = self.walk_children(tree.root()),
        }
        self.facts.words.extend(words::of(TYPESCRIPT.family(), &tree, &self.lines));
        Some(())
    }

    /// A tag calls its component, as in JSX. One that the script does not name is registered elsewhere.
    fn component_tag(&mut self, tag: &str, start: u32) {
        if tag.len() > MAX_TAG_BYTES {
            return;
        }
        let mut parts = tag.split('.');
        let first = parts.next().unwrap_or(tag);
        let camel = camel_case(first);
        let spellings = [camel.clone(), camel_case(&format!("-{camel}"))];
        let name = spellings.iter().find(|it| self.bound(it).is_some()).unwrap_or(&spellings[1]);
        let (mut callee, mut at) = (self.name_at(name, start), start);
        let mut length = first.len();
        for part in parts {
            self.use_at(callee, Usage::Other(ReferenceKind::Value), at);
            (callee, at, length) = (self.member(callee, part), at + length as u32 + 1, part.len());
        }
        let call = self.add(Expr::Call { callee, arguments: [].into(), expected: ExprIx::UNKNOWN });
        self.use_at(call, Usage::Call, at);
    }

    fn script_source(&mut self, path: &str, start: u32) {
        let (source, position) = (self.add(Expr::Module(path.into())), self.lines.position(start));
        self.facts.imports.push(Import { source, position, type_only: false, deferred: false });
        let scope = self.facts.exports;
        self.facts.globs.push(Glob { scope, source, line: position.line, reexported: true });
        let default = self.member(source, "default");
        self.use_at(default, Usage::Other(ReferenceKind::Value), start);
    }

    fn read_if_declared(&mut self, name: &str, at: u32) {
        if self.bound_in(ScopeIx::FILE, name).is_some() {
            let name = self.name_at(name, at);
            self.use_at(name, Usage::Other(ReferenceKind::Value), at);
        }
    }

    fn read_stores(&mut self, stores: Stores) {
        // The loop adds references of its own.
        let sites = self.facts.references.to_vec();
        for site in sites {
            let (expr, is_call) = match self.facts[site.expr] {
                Expr::Call { callee, .. } => (callee, true),
                _ => (site.expr, false),
            };
            let Expr::Name { name, at, .. } = self.facts[expr].clone() else { continue };
            let Some(store) = name.strip_prefix(stores.prefix) else { continue };
            let is_reserved = stores.reserved.contains(&store)
                && (is_call || self.symbol_in(ScopeIx::FILE, store).is_none());
            if !is_reserved && self.bound_in(ScopeIx::FILE, store).is_some() {
                let (expr, usage) = (self.name_at(store, at), Usage::Other(ReferenceKind::Value));
                self.facts.references.push(Reference { expr, usage, ..site });
            }
        }
    }

    /// The default export is the file itself, unless the script gives a class or a function.
    fn export_component(&mut self) {
        let module = self.add(Expr::Symbol(SymbolIx::MODULE));
        let Some(default) = self.bound_in(self.facts.exports, "default") else {
            return self.export("default", module);
        };
        if let Meaning::Alias { target, .. } = self.facts[default].meaning
            && matches!(self.facts[target], Expr::Object(_) | Expr::Call { .. })
        {
            self.facts[default].meaning = Meaning::Alias { target: module, reexported: true };
        }
    }

    fn mention(&mut self, text: &str, start: u32) {
        let line = self.lines.line(start);
        for (text, line) in text.lines().zip(line..) {
            let names = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$' | '-'));
            for name in names.filter(|name| !name.is_empty()) {
                let tag = name.contains('-').then(|| camel_case(&format!("-{name}")));
                let parts = name.split('-').flat_map(|it| [it, it.trim_start_matches('$')]);
                let mut texts: Vec<_> = parts.map(Name::from).chain(tag).collect();
                texts.dedup();
                let words = texts.into_iter().map(|text| Word { text, line, is_prefix: false });
                self.facts.words.extend(words);
            }
        }
    }

    fn use_at(&mut self, expr: ExprIx, usage: Usage, at: u32) {
        let (from, position) = (self.here.symbol, self.lines.position(at));
        self.facts.references.push(Reference { expr, usage, from, position });
    }
}

/// Each letter after a hyphen becomes a capital.
fn camel_case(kebab: &str) -> Name {
    let mut parts = kebab.split('-');
    let mut name = Name::from(parts.next().unwrap_or_default());
    for mut letters in parts.map(str::chars) {
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    name
}
