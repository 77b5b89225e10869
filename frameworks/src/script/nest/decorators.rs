//! Nest's decorators, also where the project wraps them in its own.

use kg_model::facts::Expr;
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Annotation, Call, Code, ExprRef, In, Spot, lists};

use crate::script::handlers::is_from;

/// How many decorators one written decorator may stand for.
const MAX_PARTS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Decorator<'w> {
    pub call: Call<'w>,
    /// Where the decorator that stands for it is written.
    pub spot: Spot,
    /// The call of the project's decorator, if that stands for it.
    written: Option<Call<'w>>,
}

impl Decorator<'_> {
    /// Its nth argument. In `const Admin = path => Controller(path)`, that is the one given to `Admin`.
    pub fn argument(&self, code: &mut Code, place: usize) -> Option<ExprRef> {
        let own = self.call.nth(place)?;
        let Some(written) = self.written else { return Some(own) };
        let (identity, Some(wrapper)) = (code.identity(own), code.callable(written.callee)) else {
            return Some(own);
        };
        let count = code.facts_of(wrapper.0)[wrapper.1].parameters.len();
        match (0..count).find(|&it| code.parameter(wrapper, it).as_ref() == Some(&identity)) {
            Some(place) => written.nth(place),
            None => Some(own),
        }
    }
}

/// Nest's decorators of a symbol. One that returns `applyDecorators(UseGuards(…))` stands for those.
pub(super) fn decorators_of<'w>(code: &mut Code<'_, 'w>, on: SymbolRef) -> Vec<Decorator<'w>> {
    let mut found = Vec::new();
    for Annotation { call: own, spot, .. } in
        code.annotations_of(on).filter(|it| it.parameter.is_none())
    {
        let mut pending = vec![own];
        for _ in 0..MAX_PARTS {
            let Some(call) = pending.pop() else { break };
            let parts = match is_nests(code, &call) {
                true if call.name == "applyDecorators" => call.positional().collect(),
                true => {
                    let written = Some(own).filter(|it| it.at != call.at);
                    found.push(Decorator { call, spot, written });
                    continue;
                }
                false => code.callable(call.callee).map_or_else(Vec::new, |it| code.results_of(it)),
            };
            pending.extend(parts.into_iter().rev().filter_map(|it| code.call(it)));
        }
    }
    found
}

/// This file's own uses of Nest's decorators among `names`, on symbols or on parameters.
pub(super) fn written<'w>(code: &Code<'_, 'w>, names: &str) -> Vec<Annotation<'w>> {
    if code.facts().annotations.is_empty() || !imports_nest(code) {
        return Vec::new();
    }
    code.annotations().filter(|it| lists(names, it.call.name) && is_nests(code, &it.call)).collect()
}

/// This file's decorated classes.
pub(super) fn classes(code: &Code) -> Vec<SymbolRef> {
    let decorated = code.annotations().map(|it| it.on);
    let mut all = Vec::from_iter(decorated.filter(|&it| code.symbol(it).kind == SymbolKind::Class));
    all.dedup();
    all
}

/// The decorator named `name` of a field, or of the constructor's parameter that declares the field.
pub(super) fn of_field<'w>(code: &Code<'_, 'w>, field: SymbolRef, name: &str) -> Option<Call<'w>> {
    let (class, declared) = (code.parent(field)?, code.symbol(field));
    let is_constructor = |it: &SymbolRef| code.symbol(*it).kind == SymbolKind::Constructor;
    let of_parameter = || {
        let constructor = code.children(class).into_iter().find(is_constructor)?;
        let parameters = &code.facts_of(field.file)[*code.symbol(constructor).callables.last()?];
        let Expr::Instance(ty) = code.facts_of(field.file)[declared.value?] else { return None };
        // The first line of such a field is that of the parameter's first decorator.
        code.annotations_of(constructor).find(|it| {
            let parameter = it.parameter.and_then(|place| parameters.parameters.get(place));
            it.call.name == name
                && parameter.is_some_and(|it| it.ty == Some(ty))
                && it.spot.position.line >= declared.start_line
                && it.spot.position < declared.position
        })
    };
    Some(code.annotation(field, name).or_else(of_parameter)?.call)
}

/// What a token, an event or a queue is known by: its text, or else the symbol that it names.
pub(super) fn key_of(code: &mut Code, at: ExprRef) -> Option<String> {
    let named = |code: &Code, it: SymbolRef| {
        format!("{}::{}", code.path_of(it.file), code.symbol(it).qualified_name)
    };
    if let Some(text) = code.text(at) {
        return Some(text);
    }
    let end = code.follow(at);
    if let Expr::Member { object, name, .. } = code.expr(end)
        && name == "name"
        && let Some(class) = code.target(In(end.0, *object))
    {
        return Some(code.symbol(class).name.to_string());
    }
    let symbol = code.target(end).or_else(|| code.target(at))?;
    // A field or a parameter may hold any key.
    let is_fixed = code.symbol(symbol).kind != SymbolKind::Field || code.symbol(symbol).is_static;
    is_fixed.then(|| named(code, symbol))
}

/// The class in `Guard`, `new Guard()`, `Guard("admin")`, `Users.forRoot()` or `forwardRef(() => Users)`.
pub(super) fn class_behind(code: &mut Code, mut at: ExprRef) -> Option<SymbolRef> {
    if let Some(call) = code.call(at).filter(|it| it.name == "forwardRef") {
        let closure = code.callable(call.nth(0)?)?;
        at = *code.results_of(closure).first()?;
    }
    let is_class = |code: &Code, it: &SymbolRef| code.symbol(*it).kind == SymbolKind::Class;
    let holder = code.call(at).and_then(|it| code.target(it.receiver?));
    holder.filter(|it| is_class(code, it)).or_else(|| {
        let ty = code.type_of(at);
        code.class_of(&ty).filter(|it| is_class(code, it))
    })
}

pub(super) fn imports_nest(code: &Code) -> bool {
    let facts = code.facts();
    let mut sources = facts.imports.iter().map(|it| &facts[it.source]);
    sources.any(|it| matches!(it, Expr::Module(path) if path.starts_with("@nestjs/")))
}

fn is_nests(code: &Code, call: &Call) -> bool {
    is_from(code, call.callee, "@nestjs")
}
