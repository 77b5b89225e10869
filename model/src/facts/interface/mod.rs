//! A file's *interface*: its declarations, and all that they lead to.
//!
//! In `def total(): cart = Cart(); log(cart); return cart`, the local `cart` is a part of it, since
//! the function's result depends on that. The call of `log` is not.
//!
//! Other files mostly read only interfaces, so an edit that leaves one as it was need not relink
//! them. Any choice of items is safe here, because [`List`](super::List) notes each read of another.

mod closure;
mod hash;
mod parts;

use std::borrow::Cow;
use std::sync::Arc;

use self::closure::Closure;
use self::parts::{HasParts, Part};
use super::body_reads::BodyId;
use super::subset::Subset;
use super::{CallableIx, Description, FileFacts, Meaning, ScopeIx, Spill};

/// Calls a method of each list that has items of bodies alone.
macro_rules! for_body_lists {
    ($facts:expr, $method:ident $arguments:tt) => {
        for_body_lists!(@each $facts, $method $arguments:
            descriptions line_hashes statements redeclarations initialisers stores updates keys
            key_slots true_literals references implicit_calls stored_functions templates words
            occurrences)
    };
    (@each $facts:expr, $method:ident $arguments:tt: $($list:ident)+) => {
        $($facts.$list.$method $arguments;)+
    };
}

impl FileFacts {
    /// Completes the facts of `text`: marks their interface, and hashes it.
    pub fn mark_interface(&mut self, text: &str) {
        let Closure { exprs, bindings, scopes, callables } = Closure::of(self);
        self.move_first(&scopes, &callables);
        let first = |marks: &[bool]| Subset::of(marks.iter().copied().filter(|&it| it));
        let body = BodyId::of(text);
        for Description { signature, doc } in &mut self.descriptions {
            signature.shrink_to_fit();
            doc.shrink_to_fit();
        }
        self.exprs.mark(Subset::of(exprs), body);
        self.bindings.mark(Subset::of(bindings), body);
        self.scopes.mark(first(&scopes), body);
        self.callables.mark(first(&callables), body);
        for_body_lists!(self, mark(Subset::default(), body));
        self.symbols.shrink_to_fit();
        (self.body, self.interface_hash) = (body, hash::of(self));
    }

    /// Frees the memory of the bodies. They are decoded again when they are next read.
    pub fn unload_bodies(&mut self) {
        self.exprs.unload();
        self.bindings.unload();
        self.scopes.unload();
        self.callables.unload();
        for_body_lists!(self, unload());
    }

    /// Moves the unloaded bodies out of memory.
    pub fn spill_bodies(&mut self, to: &Arc<dyn Spill>) {
        self.exprs.spill(to);
        self.bindings.spill(to);
        self.scopes.spill(to);
        self.callables.spill(to);
        for_body_lists!(self, spill(to));
    }

    /// Keeps one text for a symbol's name, its qualified name and its binding, where they are equal.
    /// A header of constants holds little else.
    pub fn share_names(&mut self) {
        for symbol in self.symbols.iter_mut().filter(|it| it.qualified_name == it.name) {
            symbol.qualified_name = symbol.name.clone();
        }
        for binding in self.bindings.unloaded_interface() {
            if let Meaning::Symbol(at) = binding.meaning
                && binding.name == self.symbols[at.index()].name
            {
                binding.name = self.symbols[at.index()].name.clone();
            }
        }
    }

    /// These facts, for a pass over every file's expressions that should not leave them in memory.
    pub fn peek(&self) -> Cow<'_, Self> {
        if self.exprs.is_loaded() { Cow::Borrowed(self) } else { Cow::Owned(self.clone()) }
    }

    /// Numbers the marked scopes and callables before the others. What linking keeps for other files
    /// names them, so their numbers must outlast an edit of a body.
    fn move_first(&mut self, scopes: &[bool], callables: &[bool]) {
        if [scopes, callables].iter().all(|marks| marks.is_sorted_by_key(|it| !it)) {
            return;
        }
        let (new_scopes, new_callables) =
            (reorder(&mut self.scopes, scopes), reorder(&mut self.callables, callables));
        let mut renumber = |part: Part<'_>| match part {
            Part::Scope(it) => *it = ScopeIx::new(new_scopes[it.index()]),
            Part::Callable(it) => *it = CallableIx::new(new_callables[it.index()]),
            _ => {}
        };
        let visit = &mut renumber;
        self.visit_declarations(visit);
        self.exprs.visit(visit);
        self.bindings.visit(visit);
        self.scopes.visit(visit);
        self.callables.visit(visit);
        self.updates.iter_mut().for_each(|it| visit(Part::Scope(&mut it.scope)));
    }
}

/// Moves the marked items to the front, and returns the new index of each item.
fn reorder<T>(items: &mut Vec<T>, marks: &[bool]) -> Vec<usize> {
    let mut numbered = Vec::from_iter(items.drain(..).enumerate());
    numbered.sort_by_key(|(old, _)| !marks[*old]);
    let mut new_indices = vec![0; numbered.len()];
    for (old, item) in numbered {
        new_indices[old] = items.len();
        items.push(item);
    }
    new_indices
}
