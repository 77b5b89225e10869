//! One evaluator for every language: lazy, memoised and bounded.

mod ancestry;
mod calls;
mod constness;
mod evaluate;
mod exact;
mod extended;
mod fit;
mod generics;
mod members;
mod memo;
mod merged;
mod modules;
mod overloads;
mod projections;
mod receivers;
mod scopes;
mod shared;
mod types;

use std::cell::OnceCell;
use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{BindingRef, ExprRef, In, Modules, ScopeRef};
use kg_languages::semantics::{Rules, Want};
use kg_model::facts::Extension;
use kg_model::{Family, FileIx, SymbolRef};
use rustc_hash::FxHashSet;

pub(super) use self::calls::Plan;
use self::memo::{Memo, Progress};
pub(super) use self::overloads::same_type;
use super::extensions::{Extended, Extensions};
use super::value::{Found, Named, Value};
use super::world::{Dialect, World};

/// Answers questions about the sites of one file.
pub(super) struct Engine<'w> {
    pub world: &'w World<'w>,
    pub file: FileIx,
    pub dialect: &'w Dialect<'w>,
    pub rules: &'static Rules,
    pub modules: &'w dyn Modules,
    family: Family,
    extensions: &'w Extensions<'w>,
    sight: OnceCell<FxHashSet<FileIx>>,
    memos: Memos,
    progress: Progress,
}

#[derive(Default)]
struct Memos {
    names: Memo<(ExprRef, Want), Named>,
    /// By a hash of the name.
    globbed: Memo<(ScopeRef, i64, Want), Option<Named>>,
    values: Memo<ExprRef, Value>,
    types: Memo<ExprRef, Value>,
    plans: Memo<ExprRef, Option<Rc<Plan>>>,
    supertypes: Memo<SymbolRef, Rc<[ancestry::Supertype]>>,
    definitions: Memo<SymbolRef, Rc<Found>>,
    generics: Memo<SymbolRef, Rc<[BindingRef]>>,
}

impl<'w> Engine<'w> {
    pub fn new(world: &'w World<'w>, extensions: &'w Extensions<'w>, file: FileIx) -> Self {
        let dialect = world.dialect(file);
        Self {
            world,
            file,
            dialect,
            rules: world.facts(file).language.spec().rules,
            modules: &*dialect.modules,
            family: world.facts(file).language.family(),
            extensions,
            sight: OnceCell::new(),
            memos: Memos::default(),
            progress: Progress::default(),
        }
    }

    pub fn extensions_of(&self, target: Extended) -> &'w [In<&'w Extension>] {
        self.extensions.of(self.family, target)
    }
}
