//! How SQL and dbt find tables, routines and models.

use kg_model::facts::Meaning;
use kg_model::{Family, FileIx, Name, SourceFile};
use rustc_hash::FxHashSet;

use crate::modules::reads::{Table, fingerprint_of_set};
use crate::modules::{
    BindingRef, Imported, In, Module, Modules, Package, files_of, shared_folders,
};

/// What SQL and dbt files publish, each under `space:name`. A space is a module, numbered by this list.
const SPACES: [&str; 6] = ["table", "function", "macro", "model", "source", "description"];

pub(super) struct Catalogue<'a> {
    files: &'a [SourceFile],
    published: Package<'a>,
    /// The names of the dbt projects in the checkout.
    projects: FxHashSet<&'a str>,
}

impl<'a> Catalogue<'a> {
    pub fn new(family: Family, files: &'a [SourceFile]) -> Self {
        let (mut published, mut projects) = (Package::default(), FxHashSet::default());
        for (file, source) in files_of(family, files) {
            published.add_top_level(file, &source.facts);
            projects.extend(source.facts.package.as_deref());
        }
        Self { files, published, projects }
    }

    /// Nearest first. In `schema.name`, the schema rules out only those that name another.
    fn candidates(&self, space: &str, from: FileIx, name: &str) -> Vec<BindingRef> {
        let is_sql = matches!(space, "table" | "function");
        let (schema, own) = name.rsplit_once('.').filter(|_| is_sql).unwrap_or(("", name));
        let mut found = self.published.members(self.files, from, &format!("{space}:{own}"));
        let schema_of = |&In(file, binding): &BindingRef| {
            let facts = &self.files[file.index()].facts;
            let Meaning::Symbol(symbol) = facts[binding].meaning else { return None };
            facts[symbol].qualified_name.rsplit('.').nth(1).filter(|_| is_sql)
        };
        let wanted = schema.rsplit('.').next().filter(|it| !it.is_empty());
        let is_exact = |it: &BindingRef| schema_of(it).map(str::to_lowercase).as_deref() == wanted;
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        } else if wanted.is_some() {
            found.retain(|it| schema_of(it).is_none());
        }
        found
    }
}

impl Modules for Catalogue<'_> {
    /// A space, and after it maybe the dbt package that the name is taken from.
    fn resolve(&self, _from: FileIx, specifier: &str) -> Imported {
        let (space, package) = specifier.split_once(' ').unwrap_or((specifier, ""));
        let is_here = package.is_empty() || self.projects.contains(package);
        let number = SPACES.iter().position(|it| *it == space).filter(|_| is_here);
        number.map_or(Imported::External, |it| Imported::Module(Module::Package(it)))
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let (_, package) = segments.first()?.split_once(' ')?;
        (!self.projects.contains(package)).then(|| package.into())
    }

    fn table(&self) -> Table {
        Table::new()
    }

    fn global_fingerprint(&self) -> u64 {
        fingerprint_of_set(&self.projects)
    }

    /// A routine that no file defines is the database's or dbt's own.
    fn submodule(&self, parent: Module, name: &str) -> Option<Imported> {
        let Module::Package(number) = parent else { return None };
        let space = SPACES.get(number).filter(|it| matches!(**it, "function" | "macro"))?;
        let any_file = *self.published.files.first()?;
        self.candidates(space, any_file, name).is_empty().then_some(Imported::External)
    }

    fn package_members(&self, package: Module, from: FileIx, name: &str) -> Vec<BindingRef> {
        let Module::Package(number) = package else { return Vec::new() };
        let Some(&space) = SPACES.get(number) else { return Vec::new() };
        let mut found = self.candidates(space, from, name);
        if found.is_empty() && space == "model" {
            found = self.candidates("description", from, name);
        }
        let path = |file: FileIx| &self.files[file.index()].path;
        let nearness = |it: &BindingRef| (it.0 == from, shared_folders(path(it.0), path(from)));
        let nearest = found.iter().map(nearness).max();
        found.retain(|it| Some(nearness(it)) == nearest);
        // Migrations, dialects and overloads define one name many times over.
        if found.len() > 1 { Vec::new() } else { found }
    }
}
