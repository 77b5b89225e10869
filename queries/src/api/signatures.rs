//! Whether the calls and the types that fitted one declaration fit its successor.

use kg_languages::api::{Declared, Passing, TypeChange};
use kg_model::facts::{BaseKind, Callable, Expr, ExprIx, Parameter, ParameterKind};
use kg_model::occurrence::is_in_word;
use kg_model::{FileFacts, Flag, SymbolKind, SymbolRef};

use super::BreakKind::{ChangedParameter, ChangedType, NewRequiredParameter};
use super::Finding;
use super::side::Side;

const MAX_TYPE_DEPTH: usize = 12;

/// One side's version of a symbol.
struct Version<'a> {
    side: &'a Side<'a>,
    facts: &'a FileFacts,
    declared: Declared<'a>,
    callable: Option<&'a Callable>,
}

pub(super) fn compare(base: &Side, head: &Side, old: SymbolRef, new: SymbolRef) -> Vec<Finding> {
    let (before, after, api) = (Version::of(base, old), Version::of(head, new), base.api(old));
    let mut found = Vec::new();
    let is_overloaded = [&before, &after].iter().any(|it| it.declared.symbol.callables.len() > 1);
    if let Some((was, is)) =
        before.callable.zip(after.callable).filter(|_| before.declared.symbol.kind.is_function())
    {
        let passing = |of: &Version, it: &Parameter| (api.passing)(&of.declared, it);
        let [old, new] = [(&before, was), (&after, is)]
            .map(|(of, it)| Vec::from_iter(it.parameters.iter().map(|it| (it, passing(of, it)))));
        found = parameters(&old, &new, api.types);
        found
            .iter_mut()
            .for_each(|it| it.certain &= !is_overloaded || api.types == TypeChange::Harmless);
        if was.is_async != is.is_async
            && was.returns.is_none() | (api.types != TypeChange::MayBreak)
        {
            found.push(Finding::new(
                ChangedType,
                true,
                if is.is_async { "is now async" } else { "is no longer async" },
            ));
        }
    }
    if found.is_empty() && api.types != TypeChange::Harmless {
        found.extend(changed_type(&before, &after, api.types == TypeChange::Breaks));
    }
    found
}

fn parameters(
    old: &[(&Parameter, Passing)],
    new: &[(&Parameter, Passing)],
    types: TypeChange,
) -> Vec<Finding> {
    use ParameterKind::{Optional, Required, Variadic};
    let positional = |all: &[(&Parameter, Passing)]| {
        Vec::from_iter(
            (0..all.len()).filter(|&it| all[it].1 != Passing::ByName && all[it].0.kind != Variadic),
        )
    };
    let (old_places, new_places) = (positional(old), positional(new));
    let takes_rest = |how: Passing| {
        new.iter().any(|it| {
            it.0.kind == Variadic && (it.1 == Passing::ByName) == (how == Passing::ByName)
        })
    };
    let (mut found, mut matched) = (Vec::new(), Vec::new());
    for (at, &(was, how)) in old.iter().enumerate() {
        let by_place =
            old_places.iter().position(|&it| it == at).and_then(|it| new_places.get(it).copied());
        let by_name = new
            .iter()
            .position(|it| it.0.name == was.name && it.0.kind != Variadic)
            .filter(|_| how != Passing::ByPosition);
        let successor = by_name.or(by_place.filter(|&it| {
            how == Passing::ByPosition || old.iter().all(|old| old.0.name != new[it].0.name)
        }));
        let is_swallowed =
            takes_rest(how) && (how != Passing::Either || takes_rest(Passing::ByName));
        let name = &was.name;
        let (message, certain) = match successor.map(|it| new[it]) {
            _ if was.kind == Variadic && takes_rest(how) => continue,
            None if was.kind == Variadic => {
                (format!("no longer takes any number of `{name}`"), true)
            }
            None if is_swallowed => (
                format!("no longer names the parameter `{name}`, though it may still take it"),
                false,
            ),
            None => (
                format!("has lost the parameter `{name}`"),
                types != TypeChange::MayBreak || was.ty.is_some(),
            ),
            Some((is, _)) if how != Passing::ByPosition && is.name != *name => {
                (format!("has renamed the parameter `{name}` to `{}`", is.name), true)
            }
            Some((_, now)) if now != how && now != Passing::Either => (
                format!(
                    "now takes `{name}` only by {}",
                    if now == Passing::ByName { "name" } else { "position" }
                ),
                true,
            ),
            Some(_) if how == Passing::Either && by_place != successor => {
                (format!("has moved the parameter `{name}`"), true)
            }
            Some((is, _)) if was.kind == Optional && is.kind == Required => {
                found.push(Finding::new(
                    NewRequiredParameter,
                    true,
                    format!("now requires the parameter `{name}`"),
                ));
                (String::new(), false)
            }
            Some(_) => (String::new(), false),
        };
        matched.extend(successor);
        found.extend(
            (!message.is_empty()).then(|| Finding::new(ChangedParameter, certain, message)),
        );
    }
    // Where only positions count, the new one is told by its name, wherever it was put.
    let is_new = |it: &&(&Parameter, Passing)| old.iter().all(|old| old.0.name != it.0.name);
    for (_, added) in
        new.iter().enumerate().filter(|(at, it)| !matched.contains(at) && it.0.kind == Required)
    {
        let name =
            &Some(added).filter(is_new).or_else(|| new.iter().find(is_new)).unwrap_or(added).0.name;
        found.push(Finding::new(
            NewRequiredParameter,
            true,
            format!("has the new required parameter `{name}`"),
        ));
    }
    found
}

/// Generics and aliases may make another type fit as well, so with those it cannot be sure.
fn changed_type(before: &Version, after: &Version, is_enforced: bool) -> Option<Finding> {
    let shared = before
        .callable
        .zip(after.callable)
        .map_or(0, |(a, b)| a.parameters.len().min(b.parameters.len()));
    let has_more = after.callable.is_some_and(|it| it.parameters.len() > shared);
    let (old, new) = (before.types(shared), after.types(shared));
    let (was, is) = (before.tokens(), after.tokens());
    let both = || old.iter().zip(&new).filter(|it| !it.0.is_empty() && !it.1.is_empty());
    let differs = both().any(|(old, new)| old != new);
    let is_data = before.declared.symbol.kind.is_data();
    // Types may also come from comments, and nothing enforces those.
    let is_documented = !is_enforced && before.declared.signature == after.declared.signature;
    if is_documented
        || !differs && (was == is || has_more && !is_enforced || is_data && both().next().is_none())
    {
        return None;
    }
    let marks = |tokens: &[&str]| {
        tokens.iter().filter(|it| matches!(**it, "*" | "&" | "[" | "," | "mut")).count()
    };
    let differing =
        was.iter().filter(|it| !is.contains(it)).chain(is.iter().filter(|it| !was.contains(it)));
    let differing = Vec::from_iter(differing);
    if !differs && differing.is_empty() && marks(&was) == marks(&is) {
        return None;
    }
    let is_loose =
        [before, after].iter().any(|it| differing.iter().any(|word| it.is_generic(word)))
            || differs && (before.has_alias(&was) || after.has_alias(&is));
    let certain = is_enforced && !is_loose && !has_more && (differs || marks(&was) != marks(&is));
    Some(Finding::new(
        ChangedType,
        certain,
        format!("was `{}`, and is now `{}`", before.declared.signature, after.declared.signature),
    ))
}

impl<'a> Version<'a> {
    fn of(side: &'a Side<'a>, at: SymbolRef) -> Self {
        let (facts, declared) = (side.facts(at), side.declared(at));
        // The named fields of a struct are symbols, and are compared as such.
        let is_open = declared.symbol.kind.is_function()
            || declared.has_slots() && !declared.has_private_slot();
        Self {
            side,
            facts,
            declared,
            callable: declared.symbol.callables.last().filter(|_| is_open).map(|&it| &facts[it]),
        }
    }

    /// Those of its first parameters, of its result and of its value. One that is not written is empty.
    fn types(&self, parameters: usize) -> Vec<String> {
        let symbol = self.declared.symbol;
        let own = self
            .callable
            .into_iter()
            .flat_map(|it| it.parameters[..parameters].iter().map(|it| it.ty).chain([it.returns]));
        let value = symbol.value.filter(|&it| {
            symbol.kind == SymbolKind::Type || matches!(self.facts[it], Expr::Instance(_))
        });
        let underlying =
            symbol.bases.iter().find(|it| it.kind == BaseKind::Underlying).map(|it| it.ty);
        own.chain([value, underlying])
            .map(|it| it.map(|it| self.spell(it, 0)).unwrap_or_default())
            .collect()
    }

    /// A type without its qualifiers, so that another import of it is no change.
    fn spell(&self, ty: ExprIx, depth: usize) -> String {
        let list = |all: &mut dyn Iterator<Item = ExprIx>| {
            Vec::from_iter(all.map(|it| self.spell(it, depth + 1))).join(",")
        };
        match &self.facts[ty] {
            _ if depth == MAX_TYPE_DEPTH => String::new(),
            Expr::Name { name, .. }
            | Expr::Member { name, .. }
            | Expr::Path { name, .. }
            | Expr::Builtin(name) => name.to_string(),
            Expr::Instance(inner) | Expr::Constant(inner) => self.spell(*inner, depth + 1),
            Expr::This(_) => self.owner().to_owned(),
            Expr::Apply { base, arguments } => format!(
                "{}<{}>",
                self.spell(*base, depth + 1),
                list(&mut arguments.iter().copied())
            ),
            Expr::Tuple(parts) | Expr::Either(parts) | Expr::All(parts) => {
                format!("({})", list(&mut parts.iter().copied()))
            }
            Expr::Function(it) => format!(
                "fn({})",
                list(
                    &mut self.facts[*it]
                        .parameters
                        .iter()
                        .filter_map(|it| it.ty)
                        .chain(self.facts[*it].returns)
                )
            ),
            _ => "_".to_owned(),
        }
    }

    fn owner(&self) -> &'a str {
        self.declared.symbol.qualified_name.rsplit('.').nth(1).unwrap_or_default()
    }

    /// Its signature after its name, without the names of parameters, qualifiers, lifetimes and a value.
    fn tokens(&self) -> Vec<&'a str> {
        let Declared { symbol, signature, .. } = self.declared;
        let is_class =
            matches!(symbol.kind, SymbolKind::Class | SymbolKind::Interface | SymbolKind::Enum);
        let written = match signature.split_once('=') {
            _ if is_class || self.declared.has_private_slot() => "",
            Some((declared, _)) if symbol.kind.is_data() || symbol.kind == SymbolKind::Variant => {
                declared
            }
            _ => signature,
        };
        let mut all = Vec::new();
        for piece in written.split_inclusive(|it| !is_in_word(it)) {
            let (word, mark) = piece.split_at(piece.trim_end_matches(|it| !is_in_word(it)).len());
            all.extend([word, mark.trim()].into_iter().filter(|it| !it.is_empty()));
        }
        let start = (0..all.len())
            .find(|&it| all[it] == symbol.name && all.get(it + 1) != Some(&")"))
            .map_or(0, |it| it + 1);
        let is_parameter = |word: &str| {
            self.callable.is_some_and(|it| it.parameters.iter().any(|it| it.name == word))
        };
        let kept = (start..all.len()).filter(|&at| {
            let (before, rest) = (all[at - usize::from(at > 0)], &all[at + 1..]);
            let qualifies = rest.starts_with(&[":", ":"])
                || rest.starts_with(&["."]) && !rest.starts_with(&[".", "."]);
            let binds = all[at] == "mut" && before != "&" && before != "*";
            let is_last_comma = all[at] == "," && matches!(rest.first(), None | Some(&(")" | ">")));
            !(qualifies
                || binds
                || is_last_comma
                || before == "'"
                || is_parameter(all[at])
                || matches!(all[at], "'" | ":" | "." | "<" | ">" | "_" | "self"))
        });
        let is_receiver_type = |word: &str| word == self.owner() || word == "Self";
        kept.map(|at| if is_receiver_type(all[at]) { "Self" } else { all[at] }).collect()
    }

    fn is_generic(&self, word: &str) -> bool {
        let mut generics = self
            .declared
            .symbol
            .generics
            .iter()
            .chain(self.callable.into_iter().flat_map(|it| &it.generics));
        matches!(word, "impl" | "where" | "any" | "interface")
            || generics.any(|&it| self.facts[it].name == word)
    }

    fn has_alias(&self, words: &[&str]) -> bool {
        let files =
            self.side.analysis.files.iter().filter(|it| it.facts.language == self.facts.language);
        let mut aliases = files
            .flat_map(|it| &it.facts.symbols)
            .filter(|it| it.kind == SymbolKind::Type && it.value.is_some());
        aliases.any(|it| !it.flags.has(Flag::TraitItem) && words.contains(&it.name.as_str()))
    }
}
