//! One evaluator for every language: lazy, memoised and bounded.
//!
//! It leaves names, members and overloads to `lookup`, and takes every standard name from the
//! language's `Semantics`.

mod calls;
mod evaluate;
mod generics;
mod inference;
mod memo;
mod projections;
mod signatures;
mod types;

use std::cell::OnceCell;
use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{BindingRef, ExprRef, In, Modules, ScopeRef};
use kg_languages::semantics::{Rules, Semantics, UntypedParameters, Want};
use kg_model::facts::{ExprIx, Extension};
use kg_model::{Family, FileIx, Name, Role, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::calls::Plan;
use self::memo::{Memo, Progress};
use super::arguments::PassedTable;
use super::extensions::{Extended, Extensions};
use super::framework::active::ActiveFramework;
use super::lookup::indexes::Allowed;
use super::lookup::indexes::extensions::ExtensionLookup;
use super::lookup::indexes::inquiry::Inquiry;
use super::lookup::members::ancestry::Supertype;
use super::value::{Found, Named, Value};
use super::world::{Dialect, World};

/// Answers questions about the sites of one file.
pub(super) struct Engine<'w> {
    pub world: &'w World<'w>,
    pub file: FileIx,
    pub dialect: &'w Dialect<'w>,
    pub rules: &'static Rules,
    pub semantics: &'static Semantics,
    pub modules: &'w dyn Modules,
    pub family: Family,
    pub extensions: &'w Extensions<'w>,
    /// Those that are active for its family.
    pub frameworks: &'w [ActiveFramework],
    /// The files that this one includes or otherwise sees, found on first use.
    pub visible_files: OnceCell<FxHashSet<FileIx>>,
    /// The methods that this file calls on each parameter of a closure, found on first use.
    pub called_on_parameters: OnceCell<FxHashMap<ExprIx, Vec<&'w str>>>,
    /// Whether untyped variables hold what is passed. Code that is not the project's own is spared the work.
    pub follows_arguments: bool,
    /// What untyped parameters hold. It is known only once every file has been linked.
    pub passed: Option<&'w PassedTable>,
    pub extension_lookup: ExtensionLookup<'w>,
    pub allowed_indexes: Allowed,
    /// What the current evaluation looks its name up for.
    pub inquiry: Inquiry,
    memos: Memos,
    progress: Progress,
}

#[derive(Default)]
pub(super) struct Memos {
    pub names: Memo<(ExprRef, Want), Named>,
    /// By a hash of the name.
    pub globbed: Memo<(ScopeRef, i64, Want), Option<Named>>,
    /// The members of what is mixed into objects, by a hash of the name.
    pub copied: Memo<(ExprRef, i64, Want), Named>,
    /// What a receiver may be, by a hash of its name.
    pub namesakes: Memo<i64, Value>,
    /// What the untyped parameter of a closure may be.
    pub callback_parameters: Memo<ExprRef, Value>,
    /// Whether a method hands the parameter at this place to code that may not be the project's.
    pub handed_on: Memo<(SymbolRef, u32), bool>,
    /// The events that a file announces.
    pub events: Memo<FileIx, Rc<[(Name, Name)]>>,
    /// The classes and objects of a file, and of those that it imports.
    pub nearby: Memo<FileIx, Rc<[SymbolRef]>>,
    values: Memo<ExprRef, Value>,
    types: Memo<ExprRef, Value>,
    plans: Memo<ExprRef, Option<Rc<Plan>>>,
    pub supertypes: Memo<SymbolRef, Rc<[Supertype]>>,
    /// Frameworks ask for these at almost every use of a model.
    pub lineages: Memo<SymbolRef, Vec<SymbolRef>>,
    pub definitions: Memo<SymbolRef, Rc<Found>>,
    generics: Memo<SymbolRef, Rc<[BindingRef]>>,
}

impl<'w> Engine<'w> {
    pub fn new(world: &'w World<'w>, extensions: &'w Extensions<'w>, file: FileIx) -> Self {
        let (dialect, rules) = (world.dialect(file), world.facts(file).language.spec().rules);
        let (family, objects) =
            (world.facts(file).language.family(), rules.semantics.members.objects);
        Self {
            world,
            file,
            dialect,
            rules,
            semantics: &rules.semantics,
            modules: dialect.modules,
            family,
            extensions,
            frameworks: world.frameworks.of(family),
            visible_files: OnceCell::new(),
            called_on_parameters: OnceCell::new(),
            follows_arguments: rules.semantics.expressions.untyped_parameters
                == UntypedParameters::FromCallers
                && world
                    .files
                    .get(file.index())
                    .is_some_and(|it| !matches!(it.role, Role::Vendored | Role::Generated)),
            passed: None,
            extension_lookup: ExtensionLookup::new(world, extensions, family, objects),
            allowed_indexes: Allowed::All,
            inquiry: Inquiry::default(),
            memos: Memos::default(),
            progress: Progress::default(),
        }
    }

    pub fn extensions_of(&self, target: Extended) -> &'w [In<&'w Extension>] {
        self.extension_lookup.all(&target)
    }
}
