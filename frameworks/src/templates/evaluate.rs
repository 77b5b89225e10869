//! What each term of a template holds, going by all that renders or includes it.

use std::rc::Rc;

use kg_model::facts::Projection;
use kg_model::facts::template::{Include, Notation, Template, Term, TermIx};
use kg_model::{FileIx, SymbolRef};
use kg_resolvers::framework::{Code, Provided, Type};
use rustc_hash::FxHashMap;

use super::engine::{Data, Engine, Entry, Registered};
use super::files;

/// How many terms and templates one value is followed through.
const MAX_DEPTH: u32 = 60;
const MAX_ALTERNATIVES: usize = 16;
/// How many of the places that render a template, and of those that include it, are read.
const MAX_USERS: usize = 200;

#[derive(Clone, Default)]
pub(super) struct Value {
    alternatives: Vec<Data>,
    /// Whether it may also be something that kg cannot see.
    pub is_open: bool,
    /// The members that the term names.
    pub symbols: Vec<SymbolRef>,
    pub companions: Vec<SymbolRef>,
}

/// Renders and includes each come with the fragment that they ask for.
#[derive(Default)]
struct Users<'w> {
    data: Vec<(&'w str, Data)>,
    includes: Vec<(FileIx, &'w Include)>,
    is_cut: bool,
}

pub(super) struct Evaluator<'c, 'e, 'w> {
    pub code: &'c mut Code<'e, 'w>,
    engine: &'static Engine,
    /// The template that is being linked, which may be one of several in its file.
    own: (FileIx, &'w Template),
    terms: FxHashMap<(FileIx, TermIx), Value>,
    names: FxHashMap<(FileIx, &'w str), Value>,
    users: FxHashMap<FileIx, Rc<Users<'w>>>,
    depth: u32,
}

impl Value {
    fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    fn add(&mut self, data: Data) {
        let Data::Typed(ty) = data else { return self.add_one(data) };
        for ty in ty.alternatives() {
            let is_same = |it: &Data| matches!(it, Data::Typed(other) if *other == ty);
            if !ty.is_known() {
                self.is_open = true;
            } else if !self.alternatives.iter().any(is_same) {
                self.add_one(Data::Typed(ty));
            }
        }
    }

    fn add_one(&mut self, data: Data) {
        match self.alternatives.len() {
            MAX_ALTERNATIVES => self.is_open = true,
            _ => self.alternatives.push(data),
        }
    }

    fn join(&mut self, other: Self) {
        self.is_open |= other.is_open;
        other.alternatives.into_iter().for_each(|it| self.add(it));
    }
}

impl<'c, 'e, 'w> Evaluator<'c, 'e, 'w> {
    /// `code` must follow the rules of the language that renders the template.
    pub fn new(
        code: &'c mut Code<'e, 'w>,
        engine: &'static Engine,
        own: (FileIx, &'w Template),
    ) -> Self {
        let (terms, names, users) = Default::default();
        Self { code, engine, own, terms, names, users, depth: 0 }
    }

    /// Gives the template this data, in place of what the places that render it give.
    pub fn with_data(mut self, data: impl IntoIterator<Item = Data>) -> Self {
        let data = data.into_iter().map(|it| ("", it)).collect();
        self.users.insert(self.own.0, Users { data, ..Users::default() }.into());
        self
    }

    pub fn value(&mut self, file: FileIx, at: TermIx) -> Value {
        if let Some(known) = self.terms.get(&(file, at)) {
            return known.clone();
        }
        let term = self.template(file).and_then(|it| it.terms.get(at.index()));
        let Some(term) = term.filter(|_| self.depth < MAX_DEPTH) else { return Value::unknown() };
        // A template that includes itself meets this while its own value is being worked out.
        self.terms.insert((file, at), Value::unknown());
        self.depth += 1;
        let value = self.evaluate(file, term);
        self.depth -= 1;
        self.terms.insert((file, at), value.clone());
        value
    }

    fn evaluate(&mut self, file: FileIx, term: &'w Term) -> Value {
        let engine = self.engine;
        match term {
            Term::Name(name) => {
                let value = self.name(file, &name.text);
                Value {
                    is_open: value.is_open
                        || value.alternatives.is_empty() && value.symbols.is_empty(),
                    ..value
                }
            }
            Term::Member(object, name) => {
                let object = self.value(file, *object);
                self.member(object, &name.text)
            }
            Term::Element(list) => {
                self.each(file, *list, |code, ty| code.project(ty, Projection::Element))
            }
            Term::Call(callee) => self.each(file, *callee, |code, ty| {
                Some((engine.result)(code, ty)).filter(Type::is_known).unwrap_or(ty.clone())
            }),
            Term::Filter(_, name)
                if let Some(value) = self.result(Registered::Filter, &name.text) =>
            {
                value
            }
            Term::Filter(input, name) => {
                self.each(file, *input, |code, ty| (engine.filter)(code, ty, &name.text))
            }
            Term::Tag(name) => {
                self.result(Registered::Tag, &name.text).unwrap_or_else(Value::unknown)
            }
            Term::Either(first, second) => {
                let mut value = Value::default();
                value.join(self.value(file, *first));
                value.join(self.value(file, *second));
                value
            }
            Term::Parameter { fragment, place } => self.parameter(file, fragment, *place),
            _ => Value::unknown(),
        }
    }

    fn each(&mut self, file: FileIx, of: TermIx, make: impl Fn(&mut Code, &Type) -> Type) -> Value {
        let of = self.value(file, of);
        let mut value = Value { is_open: of.is_open, ..Value::default() };
        for data in &of.alternatives {
            let Data::Typed(ty) = data else { return Value::unknown() };
            value.add(Data::Typed(make(self.code, ty)));
        }
        value
    }

    fn result(&mut self, kind: Registered, name: &str) -> Option<Value> {
        let [only] = self.engine.registered(self.code, kind, name) else { return None };
        let function = self.code.type_of_symbol(only.symbol);
        let mut value = Value::default();
        value.add(Data::Typed(self.code.result_of(&function)));
        Some(value)
    }

    fn member(&mut self, object: Value, name: &str) -> Value {
        // Something else that the object may be leaves the word unexplained, whatever it gives.
        let mut value = Value { is_open: object.is_open, ..Value::default() };
        for data in &object.alternatives {
            match data {
                Data::Typed(ty) => {
                    let member = (self.engine.member)(self.code, ty, name);
                    value.symbols.extend(member.symbol);
                    value.companions.extend(member.companions);
                    value.add(Data::Typed(member.gives));
                }
                Data::Map(map) => {
                    let mut entries = map.entries.iter().filter(|it| it.0 == name).peekable();
                    value.is_open |= map.is_open && entries.peek().is_none();
                    for (_, entry) in entries {
                        value.add(match entry {
                            Entry::Expr(at) => (self.engine.data_of)(self.code, *at),
                            Entry::Typed(ty) => Data::Typed(ty.clone()),
                        });
                    }
                }
            }
        }
        value
    }

    /// Whether all that the term's object may be is known to have the member that it names.
    pub fn is_explained(&mut self, file: FileIx, term: &Term, value: &Value) -> bool {
        let Term::Member(object, _) = term else { return true };
        let object = self.value(file, *object);
        !object.is_open && object.alternatives.len() == value.symbols.len()
    }

    fn name(&mut self, file: FileIx, name: &'w str) -> Value {
        if let Some(known) = self.names.get(&(file, name)) {
            return known.clone();
        }
        if self.depth >= MAX_DEPTH {
            return Value::unknown();
        }
        self.names.insert((file, name), Value::default());
        self.depth += 1;
        let users = self.users(file);
        let alternatives = users.data.iter().map(|it| it.1.clone()).collect();
        let mut value = self.member(Value { alternatives, ..Value::default() }, name);
        value.is_open |= users.is_cut;
        for &(from, include) in &users.includes {
            match include.variables.iter().rfind(|it| it.0 == name) {
                Some(&(_, given)) => value.join(self.value(from, given)),
                None if include.shares_context => value.join(self.name(from, name)),
                None => {}
            }
        }
        self.depth -= 1;
        self.names.insert((file, name), value.clone());
        value
    }

    fn parameter(&mut self, file: FileIx, fragment: &str, place: usize) -> Value {
        let (users, own_name) = (self.users(file), self.code.path_of(file).as_str());
        let is_meant =
            |asked: &str| asked == fragment || fragment.is_empty() && own_name.ends_with(asked);
        let is_data = self.template(file).is_some_and(|it| it.notation == Notation::Actions);
        let mut value = Value { is_open: users.is_cut, ..Value::default() };
        for (_, data) in users.data.iter().filter(|it| is_data && is_meant(it.0)) {
            value.add(data.clone());
        }
        for &(from, include) in users.includes.iter().filter(|it| is_meant(&it.1.fragment)) {
            if let Some(&argument) = include.arguments.get(place) {
                value.join(self.value(from, argument));
            }
        }
        Value { is_open: value.is_open || value.alternatives.is_empty(), ..value }
    }

    fn users(&mut self, file: FileIx) -> Rc<Users<'w>> {
        if let Some(known) = self.users.get(&file) {
            return known.clone();
        }
        let (renders, mut includes) =
            (renders_of(self.code, self.engine, file), includes_of(self.code, file));
        let is_cut = renders.len().max(includes.len()) > MAX_USERS;
        includes.truncate(MAX_USERS);
        let data = renders.into_iter().take(MAX_USERS);
        let data = data.map(|it| (it.text.as_str(), (self.engine.data)(self.code, it))).collect();
        self.users.entry(file).or_insert(Users { data, includes, is_cut }.into()).clone()
    }

    fn template(&self, file: FileIx) -> Option<&'w Template> {
        if file == self.own.0 {
            Some(self.own.1)
        } else {
            self.code.facts_of(file).templates.first()
        }
    }
}

/// The places that surely render this page, or a part that it defines.
pub(super) fn renders_of<'w>(
    code: &Code<'_, 'w>,
    engine: &Engine,
    file: FileIx,
) -> Vec<&'w Provided> {
    let find = if engine.notations == [Notation::Actions] { files::defining } else { files::named };
    let all = keys_of(code, file).into_iter().flat_map(|key| engine.renders(code, key));
    all.filter(|it| find(code, it.symbol.file, &it.text).sure() == Some(file)).collect()
}

/// The includes that surely lead to this page, each with the page in which it stands.
pub(super) fn includes_of<'w>(code: &Code<'_, 'w>, file: FileIx) -> Vec<(FileIx, &'w Include)> {
    let keys = keys_of(code, file);
    let mut pages =
        Vec::from_iter(keys.iter().flat_map(|key| files::includers(code, key)).chain([file]));
    pages.sort_unstable();
    pages.dedup();
    let mut found = Vec::new();
    for from in pages {
        let Some(template) = code.facts_of(from).templates.first() else { continue };
        let may_lead_here = |it: &&Include| {
            from == file || keys.contains(&files::key(files::name_in(template, it)))
        };
        let leads_here =
            |it: &&Include| files::included(code, from, template.notation, it).sure() == Some(file);
        found.extend(
            files::includes(template).filter(may_lead_here).filter(leads_here).map(|it| (from, it)),
        );
    }
    found
}

fn keys_of<'w>(code: &Code<'_, 'w>, file: FileIx) -> Vec<&'w str> {
    let defined = code.facts_of(file).templates.iter().flat_map(files::definitions);
    let mut keys = Vec::from_iter(defined.chain([code.path_of(file).as_str()]).map(files::key));
    keys.sort_unstable();
    keys.dedup();
    keys
}
