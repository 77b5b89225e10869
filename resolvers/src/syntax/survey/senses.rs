//! What one name means at each place where it stands, also where no edge says so.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{Conformance, Want};
use kg_model::facts::{Expr, ExprIx, Meaning, Reference, ScopeIx, Usage};
use kg_model::{FileFacts, FileIx, Place, Position, ReferenceKind, SymbolRef};
use rustc_hash::FxHashMap;

use super::{Survey, meaning, spelled};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

const MAX_DEPTH: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct NameSite {
    pub position: Position,
    pub form: Form,
    pub sense: Sense,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bare,
    /// After a module or a type from outside.
    Qualified,
    /// After any other receiver, or in a pattern or a literal of a type.
    Member,
    Import,
    Keyword,
    /// The key of an object literal, or an attribute of a component.
    Key,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sense {
    Symbols(Vec<SymbolRef>),
    /// A variable or a parameter.
    Local,
    /// Surely no symbol of the project.
    Outside,
    Unknown,
}

impl Survey<'_> {
    pub fn sites_named(&self, file: FileIx, word: &str) -> Vec<NameSite> {
        let (facts, engine) = (self.world.facts(file), &mut self.engine(file));
        let is_it = |name: &str| kg_model::occurrence::word_of(name) == Some(word);
        let mut sites = Vec::new();
        for site in &facts.references {
            let expr = spelled(facts, site);
            let name = match &facts[expr] {
                Expr::Destructure { field, .. } => Some(field.as_str()),
                _ => facts.spelled_name(expr),
            };
            sites.extend(name.filter(|it| is_it(it)).map(|_| of_reference(engine, site, word)));
        }
        let slots = FxHashMap::from_iter(facts.key_slots.iter().copied());
        let keys = facts
            .keys
            .iter()
            .filter(|it| is_it(&facts[it.0].name))
            .map(|it| (it.1, Form::Key, None));
        let mut callees = FxHashMap::default();
        for expr in &facts.exprs {
            if let Expr::Call { callee, arguments, .. } | Expr::New { class: callee, arguments } =
                expr
            {
                callees.extend(arguments.iter().map(|it| (it.index(), *callee)));
            }
        }
        let keywords = facts.exprs.iter().enumerate().filter_map(|(index, expr)| match expr {
            Expr::Keyword { name, position, .. } if is_it(name) => {
                let callee = callees.get(&index).copied();
                Some((*position, if callee.is_some() { Form::Keyword } else { Form::Key }, callee))
            }
            _ => None,
        });
        for (position, form, callee) in keys.chain(keywords) {
            engine.begin_site();
            let sense = match (slots.get(&position), callee) {
                (Some(&slot), _) => {
                    let named = engine.named(In(file, slot), Want::Value);
                    sense_of(engine, In(file, slot), &named, word)
                }
                (_, Some(callee)) => of_keyword(engine, In(file, callee), word),
                _ => Sense::Unknown,
            };
            sites.push(NameSite { position, form, sense });
        }
        sites
    }

    /// What a word means that is code and no site, such as a part of an import's path. `qualifier` is
    /// the word before a `.` or `::` that leads to it.
    pub fn loose_word(
        &self,
        Place { file, position }: Place,
        offset: usize,
        word: &str,
        qualifier: Option<&str>,
    ) -> Sense {
        let (facts, engine) = (self.world.facts(file), &mut self.engine(file));
        let is_import = facts.imports.iter().any(|import| {
            let is_around = |lines: &&std::ops::RangeInclusive<u32>| {
                lines.contains(&import.position.line) && lines.contains(&position.line)
            };
            import.position.line == position.line
                || !import.deferred
                    && facts.statements.iter().any(|it| is_around(&it) && !holds_symbol(facts, it))
        });
        let exprs = facts.exprs.iter().enumerate().filter(|(_, expr)| match expr {
            Expr::Name { name, at, .. } => name == word && *at as usize == offset,
            Expr::Path { qualifier: before, name } | Expr::Member { object: before, name, .. } => {
                name == word
                    && (qualifier.is_some() && facts.spelled_name(*before) == qualifier
                        || is_import && is_in_import(facts, *before))
            }
            _ => false,
        });
        let mut senses = Vec::from_iter(exprs.map(|(index, _)| {
            let at = In(file, ExprIx::new(index));
            engine.begin_site();
            let named = engine.named_type(at);
            sense_of(engine, at, &named, word)
        }));
        senses.dedup();
        match senses.pop() {
            Some(sense) if senses.is_empty() => sense,
            None if qualifier.is_none() && has_local(facts, position.line, word) => Sense::Local,
            None if is_import => Sense::Outside,
            _ => Sense::Unknown,
        }
    }

    /// The symbols that a bare `word` would mean on that line.
    pub fn in_scope(
        &self,
        Place { file, position }: Place,
        offset: usize,
        word: &str,
    ) -> Vec<SymbolRef> {
        let (facts, engine) = (self.world.facts(file), &mut self.engine(file));
        let around =
            facts.symbols.iter().rfind(|it| (it.start_line..=it.end_line).contains(&position.line));
        let scope = around
            .and_then(|it| it.callables.last().and_then(|&it| facts[it].scope).or(it.members));
        let scope = In(file, scope.unwrap_or(ScopeIx::FILE));
        let wants = [Want::Value, Want::Type, Want::Callable];
        let found = wants
            .into_iter()
            .filter_map(|want| engine.lookup(scope, word, offset as u32, want).first());
        found.filter(|&it| self.world.is_project(it)).collect()
    }

    /// The outside ancestor of `ty` that is known to declare a member called `name`.
    pub fn outside_declarer(&self, ty: SymbolRef, name: &str) -> Option<String> {
        let engine = &mut self.engine(ty.file);
        let own = engine.own_instance(ty);
        engine.ancestry(&own).into_iter().find_map(|base| {
            let base = base.symbol().filter(|&it| !self.world.is_project(it))?;
            self.world.bindings(self.world.members(base)?, name).next()?;
            Some(self.world[base].name.to_string())
        })
    }
}

fn of_reference(engine: &mut Engine<'_>, site: &Reference, word: &str) -> NameSite {
    let facts = engine.world.facts(engine.file);
    let (at, named) = (In(engine.file, spelled(facts, site)), meaning(engine, site));
    let form = match (site.usage, &facts[at.1]) {
        (Usage::Other(ReferenceKind::Import | ReferenceKind::Reexport), _) => Form::Import,
        (_, Expr::Name { .. }) => Form::Bare,
        (_, &Expr::Member { object, .. } | &Expr::Path { qualifier: object, .. })
            if !named.is_unexplained() && engine.value(In(at.0, object)).is_outside() =>
        {
            Form::Qualified
        }
        _ => Form::Member,
    };
    NameSite { position: site.position, form, sense: sense_of(engine, at, &named, word) }
}

fn sense_of(engine: &mut Engine<'_>, at: ExprRef, named: &Named, word: &str) -> Sense {
    let world = engine.world;
    let object = match world[at] {
        Expr::Member { object, .. }
        | Expr::Path { qualifier: object, .. }
        | Expr::Label { owner: object, .. } => Some(In(at.0, object)),
        _ => None,
    };
    // An embedded field has the name of its type.
    if let Some(object) = object
        && named.first().is_none()
        && engine.semantics.members.conformance == Conformance::MethodSets
        && let Some(ty) = embedded(engine, object, word)
    {
        return Sense::Symbols(vec![ty]);
    }
    match (named, object) {
        (_, None) if engine.local_value(at).is_some() && named.first().is_none() => Sense::Local,
        (Named::Symbols(found), _) if world.is_project(found.candidates[0].symbol) => {
            Sense::Symbols(
                found.candidates.iter().map(|it| it.symbol).chain(found.twins.clone()).collect(),
            )
        }
        (Named::Symbols(_), _) | (Named::Value(Value::Module(_)), _) => Sense::Outside,
        (Named::Unknown(_), _) => Sense::Unknown,
        _ if named.is_unexplained() => Sense::Unknown,
        (Named::Value(_), None) => Sense::Outside,
        (Named::Value(_), Some(object)) => {
            let receiver = engine.value(object);
            let is_open = |part: &Value| match part.plain() {
                Value::Object(..) | Value::Parameter(_) => true,
                Value::Opaque => {
                    engine.semantics.uses.typing.is_dynamic() || may_be_own(engine, object, 0)
                }
                part => part.arguments().iter().any(|it| mentions_own(engine, it)),
            };
            if receiver.alternatives().iter().any(is_open) {
                Sense::Unknown
            } else {
                Sense::Outside
            }
        }
    }
}

/// The type of the project called `word` that `object` embeds, at any depth.
fn embedded(engine: &mut Engine<'_>, object: ExprRef, word: &str) -> Option<SymbolRef> {
    let (world, owner) = (engine.world, engine.value(object).symbol()?);
    let own = engine.own_instance(owner);
    let mut bases = engine.ancestry(&own).into_iter().filter_map(|it| it.symbol());
    bases.find(|&it| it != owner && world.is_project(it) && world[it].name == word)
}

/// A class without a constructor of its own takes its fields as keywords.
fn of_keyword(engine: &mut Engine<'_>, callee: ExprRef, word: &str) -> Sense {
    let (world, called) = (engine.world, engine.value(callee));
    let declares = |it: &crate::syntax::value::Signature| {
        it.symbol.is_none_or(|it| world[it].kind.is_function())
            && world[it.callable].parameters.iter().any(|it| it.name == word)
    };
    if engine.signatures(&called).iter().any(declares) {
        return Sense::Local;
    }
    let Value::Class(instance) = &called else { return Sense::Unknown };
    match engine.member(instance, word, Want::Value).first() {
        Some(field) if world.is_project(field) => Sense::Symbols(vec![field]),
        _ => Sense::Unknown,
    }
}

/// Whether outside code may hand back a value of the project here, since it was given one.
fn may_be_own(engine: &mut Engine<'_>, at: ExprRef, depth: usize) -> bool {
    let (world, value) = (engine.world, engine.value(at));
    if depth == MAX_DEPTH || mentions_own(engine, &value) {
        return true;
    }
    if value.is_known() {
        return false;
    }
    let mut follow = |expr: ExprIx| may_be_own(engine, In(at.0, expr), depth + 1);
    match world[at] {
        Expr::Call { callee, ref arguments, .. } => {
            follow(callee) || arguments.iter().any(|&it| follow(it))
        }
        Expr::Member { object: inner, .. }
        | Expr::Path { qualifier: inner, .. }
        | Expr::Project { of: inner, .. }
        | Expr::Refine { value: inner, .. }
        | Expr::Destructure { subject: inner, .. } => follow(inner),
        Expr::Name { .. } => {
            engine.local_value(at).is_none_or(|it| may_be_own(engine, it, depth + 1))
        }
        _ => true,
    }
}

fn mentions_own(engine: &Engine<'_>, value: &Value) -> bool {
    value.any(&mut |part| match part {
        Value::Function(all) => {
            all.iter().any(|it| it.symbol.is_none_or(|it| engine.world.is_project(it)))
        }
        Value::Object(..) | Value::Parameter(_) => true,
        _ => part.symbol().is_some_and(|it| engine.world.is_project(it)),
    })
}

fn is_in_import(facts: &FileFacts, expr: ExprIx) -> bool {
    let root = facts.root_of(expr);
    facts.imports.iter().any(|it| facts.root_of(it.source) == root)
}

fn holds_symbol(facts: &FileFacts, lines: &std::ops::RangeInclusive<u32>) -> bool {
    facts.symbols[1..].iter().any(|it| lines.contains(&it.position.line))
}

/// Whether the code around that line has a variable or a parameter called `word`.
fn has_local(facts: &FileFacts, line: u32, word: &str) -> bool {
    let is_around = |scope: ScopeIx| {
        let owner = &facts[facts[scope].owner];
        (owner.start_line..=owner.end_line).contains(&line)
    };
    let mut locals = facts
        .bindings
        .iter()
        .filter(|it| matches!(it.meaning, Meaning::Local(_) | Meaning::TypeParameter { .. }));
    let mut callables = facts.callables.iter().filter(|it| it.scope.is_none_or(is_around));
    locals.any(|it| it.name == word && !facts[it.scope].kind.has_members() && is_around(it.scope))
        || callables.any(|it| it.parameters.iter().any(|it| it.name == word))
}
