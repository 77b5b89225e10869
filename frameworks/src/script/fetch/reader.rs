//! Follows values through the parameters of the functions that were entered.

use kg_model::SymbolKind;
use kg_model::facts::{CallableIx, Expr, ExprIx, Meaning, ScopeIx, ScopeKind};
use kg_resolvers::framework::{Call, Code, ExprRef, In, lists};

use super::text::URL_NAMES;

/// How many steps one request may take to read.
const MAX_STEPS: usize = 600;

/// The entered call whose arguments the parameters have, if any.
pub(super) type Frame = Option<usize>;
pub(super) type Function = In<CallableIx>;
pub(super) type Value = (ExprRef, Frame);

pub(super) struct Reader<'c, 'e, 'w> {
    pub code: &'c mut Code<'e, 'w>,
    /// The last function whose parameter had no argument, since the function was not entered.
    pub open_function: Option<Function>,
    entered: Vec<Entered<'w>>,
    steps: usize,
}

#[derive(Clone, Copy)]
struct Entered<'w> {
    callable: Function,
    call: Call<'w>,
    caller: Frame,
}

/// As far as a value can be followed.
pub(super) enum End<'w> {
    At(Value),
    /// A parameter with this name, or such a key of one, that only a caller can fill.
    Parameter(&'w str),
    /// An argument or a key that is not given.
    Missing,
}

impl<'c, 'e, 'w> Reader<'c, 'e, 'w> {
    pub fn new(code: &'c mut Code<'e, 'w>) -> Self {
        Self { code, open_function: None, entered: Vec::new(), steps: 0 }
    }

    /// False once the reader has done all that it may. This bounds every recursion.
    pub fn take_step(&mut self) -> bool {
        self.steps += 1;
        self.steps < MAX_STEPS
    }

    /// The function that `callee` names, or the closure that it was given by `useCallback`.
    pub fn function(&mut self, callee: ExprRef, frame: Frame) -> Option<Function> {
        if let Some(symbol) = self.code.function(callee) {
            return Some(In(symbol.file, *self.code.symbol(symbol).callables.last()?));
        }
        let End::At((made, _)) = self.follow((callee, frame)) else { return None };
        remembered(self.code, &self.code.call(made)?)
    }

    pub fn enter(&mut self, callable: Function, call: &Call<'w>, caller: Frame) -> Frame {
        self.entered.push(Entered { callable, call: *call, caller });
        Some(self.entered.len() - 1).filter(|_| self.take_step())
    }

    pub fn follow(&mut self, mut value: Value) -> End<'w> {
        while self.take_step() {
            match self.step(value) {
                Some(End::At(next)) => value = next,
                Some(end) => return end,
                None => return End::At(value),
            }
        }
        End::At((In(value.0.0, ExprIx::UNKNOWN), None))
    }

    /// The value of the first of the words of `keys` that an object has.
    pub fn entry(&mut self, object: Value, keys: &str) -> Option<Value> {
        let End::At((object, frame)) = self.follow(object) else { return None };
        let &Expr::Object(scope) = self.code.expr(object) else { return None };
        let entries = self.code.entries(object);
        let own =
            keys.split_ascii_whitespace().find_map(|key| entries.iter().find(|it| it.0 == key));
        let own = own.map(|it| (it.1, frame));
        // In `{ method: "GET", ...options }`, the options win if they have the key.
        let facts = self.code.facts_of(object.0);
        let spreads = facts.globs.iter().rev().filter(|it| it.scope == scope);
        for spread in spreads {
            let is_later = own.is_none_or(|it| it.0.1 < spread.source);
            if let Some(found) =
                is_later.then(|| self.entry((In(object.0, spread.source), frame), keys)).flatten()
            {
                return Some(found);
            }
        }
        own
    }

    /// Whether all keys of the object are known, so that one that was not found is not there.
    pub fn is_closed(&mut self, object: Value) -> bool {
        let (object, frame) = match self.follow(object) {
            End::At(value) => value,
            end => return matches!(end, End::Missing),
        };
        let &Expr::Object(scope) = self.code.expr(object) else {
            return self.code.expr(object).literal().is_some();
        };
        let mut spreads = self.code.facts_of(object.0).globs.iter().filter(|it| it.scope == scope);
        spreads.all(|it| self.is_closed((In(object.0, it.source), frame)))
    }

    fn step(&mut self, (at, frame): Value) -> Option<End<'w>> {
        match self.code.expr(at) {
            Expr::Name { name, .. } if let Some(end) = self.argument(at, name, frame) => Some(end),
            Expr::Member { object, name, .. }
                if let Some(end) = self.key((In(at.0, *object), frame), name) =>
            {
                Some(end)
            }
            Expr::Call { .. } => {
                let call = self.code.call(at)?;
                let function = self.code.target(call.callee)?;
                let function = In(function.file, *self.code.symbol(function).callables.last()?);
                let [only] = self.code.results_of(function)[..] else { return None };
                Some(End::At((only, Some(self.enter(function, &call, frame)?))))
            }
            _ => {
                // After `let id = ""`, the variable is most likely given its real value later.
                let next = self.code.step(at)?;
                let is_empty =
                    matches!(self.code.expr(next), Expr::Text { text, .. } if text.is_empty());
                (!is_empty).then_some(End::At((next, frame)))
            }
        }
    }

    /// `options.url`, where `options` is a parameter.
    fn key(&mut self, object: Value, name: &'w str) -> Option<End<'w>> {
        let Expr::Name { name: holder, .. } = self.code.expr(object.0) else { return None };
        let given = self.argument(object.0, holder, object.1)?;
        self.key_of(given, name)
    }

    fn key_of(&mut self, given: End<'w>, name: &'w str) -> Option<End<'w>> {
        let End::At(given) = given else {
            return Some(if matches!(given, End::Missing) {
                End::Missing
            } else {
                End::Parameter(name)
            });
        };
        match self.entry(given, name) {
            Some(value) => Some(End::At(value)),
            None if matches!(self.follow(given), End::Parameter(_)) => Some(End::Parameter(name)),
            None => self.is_closed(given).then_some(End::Missing),
        }
    }

    /// What the name is given, if it is a parameter of a function that can be called by a name.
    fn argument(&mut self, at: ExprRef, name: &'w str, frame: Frame) -> Option<End<'w>> {
        let (file, facts) = (at.0, self.code.facts_of(at.0));
        let binding = &facts[self.code.binding(at)?.1];
        let (Meaning::Local(held), ScopeKind::Function) =
            (&binding.meaning, facts[binding.scope].kind)
        else {
            return None;
        };
        let callable = self.function_of(In(file, binding.scope), name, frame)?;
        let parameters = &facts[callable].parameters;
        // `function send({ url })` binds a member of a parameter that has no name.
        let key = match &facts[*held] {
            Expr::Member { object, name, .. } if is_parameter_value(&facts[*object]) => {
                Some(name.as_str())
            }
            _ => None,
        };
        let place =
            parameters.iter().position(|it| it.name == if key.is_some() { "" } else { name })?;
        let entered =
            frame.map(|it| self.entered[it]).filter(|it| it.callable == In(file, callable));
        let Some(Entered { call, caller, .. }) = entered else {
            self.open_function = Some(In(file, callable));
            return Some(End::Parameter(key.unwrap_or(name)));
        };
        let given = call.nth(place).map(|it| End::At((it, caller)));
        let default = || self.code.step(at).map_or(End::Missing, |it| End::At((it, frame)));
        match key {
            Some(key) => self.key_of(given.unwrap_or(End::Missing), key),
            None => Some(given.unwrap_or_else(default)),
        }
    }

    fn function_of(
        &self,
        In(file, scope): In<ScopeIx>,
        name: &str,
        frame: Frame,
    ) -> Option<CallableIx> {
        let facts = self.code.facts_of(file);
        let owner = &facts[facts[scope].owner];
        // The parameters of a constructor outlive the call, as fields.
        let own = owner.callables.last().filter(|_| owner.kind != SymbolKind::Constructor);
        let entered = frame.map(|it| self.entered[it].callable).filter(|it| it.0 == file);
        let has_scope = |&it: &CallableIx| facts[it].scope == Some(scope);
        own.copied().into_iter().chain(entered.map(|it| it.1)).find(has_scope).or_else(|| {
            let calls = lists(URL_NAMES, name).then(|| self.code.calls_in(file))?;
            calls.filter_map(|it| Some(remembered(self.code, &it)?.1)).find(has_scope)
        })
    }
}

/// The closure of `useCallback((url) => …)`.
fn remembered(code: &Code, call: &Call) -> Option<Function> {
    match code.expr(call.nth(0).filter(|_| call.name == "useCallback")?) {
        Expr::Function(closure) => Some(In(call.at.0, *closure)),
        _ => None,
    }
}

fn is_parameter_value(expr: &Expr) -> bool {
    matches!(expr, Expr::Unknown | Expr::Instance(_) | Expr::ParameterOf { .. })
}
