//! What one run of the linker leaves for the next, and which of it still holds.
//!
//! A file's result depends on the files that it read, on the keys that it looked up in tables that
//! span files, and on the global fingerprint. It holds until one of those changes.

use std::borrow::Cow;

use kg_languages::modules::builds::Inactive;
use kg_languages::modules::reads::{self, DependencyKey, Reads};
use kg_model::facts::{BindingIx, Meaning, ScopeIx};
use kg_model::{FileFacts, FileIx};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::world::World;

/// Stands for a file's text.
pub type ContentHash = [u8; 16];
/// Each key once, with a fingerprint of what is known about it.
pub(super) type Table = Vec<(DependencyKey, u64)>;

/// Borrows from the bytes that it was read from. It is of use only to the same version of the linker.
#[derive(Default, Serialize, Deserialize)]
pub struct LinkMemory<'a> {
    pub(super) global_fingerprint: u64,
    pub(super) extensions: Table,
    pub(super) provided: Table,
    /// For each round of following arguments, the parameters that held more than in the one before.
    pub(super) passed: Vec<Table>,
    #[serde(borrow)]
    pub(super) files: Vec<FileMemory<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FileMemory<'a> {
    pub content: ContentHash,
    #[serde(borrow)]
    pub declared: Encoded<'a>,
    #[serde(borrow)]
    pub extended: Encoded<'a>,
    #[serde(borrow)]
    pub provided: Encoded<'a>,
    #[serde(borrow)]
    pub linked: Encoded<'a>,
    /// By round. It is empty for a round that did not visit the file.
    #[serde(borrow)]
    pub revisited: Vec<Encoded<'a>>,
}

/// Files are decoded side by side, and those that stay the same are not encoded again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Encoded<'a>(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>);

/// What has changed since the last run.
pub(super) struct Changes<'l, 'a> {
    /// Empty where nothing of the last run holds.
    last: &'l [FileMemory<'a>],
    /// By file.
    is_edited: Vec<bool>,
    keys: FxHashSet<DependencyKey>,
}

pub(super) struct Recalled<'a, T> {
    pub value: T,
    pub encoded: Encoded<'a>,
    pub is_new: bool,
}

impl<'l, 'a> Changes<'l, 'a> {
    /// Also gives what each file declares now.
    pub fn since(
        last: &'l LinkMemory<'a>,
        global_fingerprint: u64,
        world: &World<'_>,
        contents: &[ContentHash],
    ) -> (Self, Vec<Encoded<'a>>) {
        let files = world.files;
        let holds =
            last.global_fingerprint == global_fingerprint && last.files.len() == files.len();
        let last = if holds { &last.files[..] } else { &[] };
        let mut changes = Self { last, is_edited: Vec::new(), keys: FxHashSet::default() };
        let mut declared = Vec::with_capacity(files.len());
        for (index, (file, content)) in files.iter().zip(contents).enumerate() {
            let same = last.get(index).filter(|before| before.content == *content);
            changes.is_edited.push(same.is_none());
            declared.push(same.map(|same| same.declared.clone()).unwrap_or_else(|| {
                let now = declarations(&file.facts, world.inactive_by_flags(FileIx::new(index)));
                if let Some(before) = last.get(index) {
                    changes.add_differences(&before.declared.decode().unwrap_or_default(), &now);
                }
                Encoded::of(&now)
            }));
        }
        (changes, declared)
    }

    pub fn add_differences(&mut self, before: &Table, now: &Table) {
        let [before, now] = [before, now].map(FxHashSet::from_iter);
        self.keys.extend(before.symmetric_difference(&now).map(|(key, _)| *key));
    }

    /// What `work` gave last time if that still holds, and else what it gives now.
    pub fn recall<T: Serialize + DeserializeOwned>(
        &self,
        file: FileIx,
        part: for<'m> fn(&'m FileMemory<'a>) -> &'m Encoded<'a>,
        work: impl FnOnce() -> T,
    ) -> Recalled<'a, T> {
        self.recall_if(file, |it| Some(part(it)), |_| true, work)
    }

    /// As [`Self::recall`], for work that has an input of its own. `fits` tells from a result whether
    /// that was the same.
    pub fn recall_if<T: Serialize + DeserializeOwned>(
        &self,
        file: FileIx,
        part: impl for<'m> FnOnce(&'m FileMemory<'a>) -> Option<&'m Encoded<'a>>,
        fits: impl FnOnce(&T) -> bool,
        work: impl FnOnce() -> T,
    ) -> Recalled<'a, T> {
        let last = self.last.get(file.index()).filter(|_| !self.is_edited[file.index()]);
        let kept = last.and_then(part).and_then(|encoded| {
            let (reads, rest) = postcard::take_from_bytes(&encoded.0).ok()?;
            let value = self.leaves_alone(&reads).then(|| postcard::from_bytes(rest).ok())??;
            fits(&value).then(|| Recalled { value, encoded: encoded.clone(), is_new: false })
        });
        kept.unwrap_or_else(|| {
            let recorded = reads::recording(work);
            Recalled { encoded: Encoded::of(&recorded), value: recorded.1, is_new: true }
        })
    }

    fn leaves_alone(&self, reads: &Reads) -> bool {
        // The standard types follow the project's files, and never change.
        let is_edited = |file: &FileIx| self.is_edited.get(file.index()) == Some(&true);
        !reads.files.iter().any(is_edited) && !reads.keys.iter().any(|key| self.keys.contains(key))
    }
}

impl Encoded<'_> {
    /// What cannot be encoded leaves no bytes, and so is worked out again.
    fn of(value: &impl Serialize) -> Self {
        let mut bytes = postcard::to_stdvec(value).unwrap_or_default();
        bytes.shrink_to_fit();
        Self(bytes.into())
    }

    fn decode<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&self.0).ok()
    }
}

pub(super) fn table(entries: impl Iterator<Item = (DependencyKey, u64)>) -> Table {
    let mut sums = FxHashMap::<DependencyKey, u64>::default();
    for (key, fingerprint) in entries {
        let sum = sums.entry(key).or_default();
        *sum = sum.wrapping_add(fingerprint);
    }
    sums.into_iter().collect()
}

/// All that decides whether a look-up by name finds something in this file. One that does reads it.
fn declarations(facts: &FileFacts, by_flags: Option<Inactive>) -> Table {
    let symbols = facts.symbols.iter().map(|symbol| {
        let path = symbol.members.filter(|_| symbol.is_partial).map(|it| facts.shared_path(it));
        (DependencyKey::of_name(&symbol.name), reads::fingerprint(&(symbol.kind, path)))
    });
    let bindings = facts.bindings.iter().enumerate().filter_map(|(index, binding)| {
        let path = facts.shared_path(binding.scope);
        let symbol = match binding.meaning {
            Meaning::Symbol(symbol) => Some(&facts[symbol]),
            Meaning::Alias { reexported: true, .. } if path.is_some() => None,
            _ => return None,
        };
        let own = symbol.map(|it| (it.kind, it.is_exported(), it.is_file_local, it.is_declaration));
        let is_inactive =
            by_flags.as_ref().map_or(binding.inactive, |it| it.has_binding(BindingIx::new(index)));
        let traits = (binding.scope == ScopeIx::FILE, is_inactive, path, own);
        Some((DependencyKey::of_name(&binding.name), reads::fingerprint(&traits)))
    });
    table(symbols.chain(bindings))
}
