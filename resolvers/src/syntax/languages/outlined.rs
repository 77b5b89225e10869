//! The languages that are only outlined: how their imports find files, and how SQL finds tables.

use kg_model::facts::Meaning;
use kg_model::{Family, FileIx, Language, Name, SourceFile, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::Paths;
use super::{
    Access, ClassScope, Imported, Modules, Package, Rules, Want, files_of, shared_folders,
};
use crate::syntax::reads;
use crate::syntax::value::{BindingRef, In, Module};

pub(super) fn rules(family: Family) -> &'static Rules {
    match family {
        Family::Bash => &BASH,
        Family::Elixir => &ELIXIR,
        Family::Scala => &SCALA,
        Family::Data => &DATA,
        _ => &PLAIN,
    }
}

const OUTLINED: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: SymbolKind::is_type,
    class_scope: ClassScope::Inherited,
    overloads_by_type: true,
    doubts_ties: true,
    imports_items: true,
    shares_namespaces: true,
    ..Rules::plain(
        Language::Lua,
        |family, files, _| Box::new(Files::new(family, files)),
        "",
        |_| "int",
    )
};

static PLAIN: Rules = OUTLINED;
/// Commands and variables have names of their own.
static BASH: Rules =
    Rules { want: |_, is_callee| if is_callee { Want::Method } else { Want::Data }, ..OUTLINED };
/// A module is named where other languages name a type.
static ELIXIR: Rules = Rules { is_type: |kind| kind == SymbolKind::Namespace, ..OUTLINED };
/// As a value, the name of a class means its companion.
static SCALA: Rules =
    Rules { is_value: |kind| !kind.is_type() || kind == SymbolKind::Enum, ..OUTLINED };
static DATA: Rules = Rules {
    modules: |_, files, _| Box::new(Catalogue::new(files)),
    shares_namespaces: false,
    ..OUTLINED
};

/// Libraries often have members of these names, which would leave every use of the real ones in doubt.
const LUA_GLOBALS: &str = "assert coroutine debug error getmetatable io ipairs load math next os package \
    pairs pcall print rawget rawset require select setmetatable string table tonumber tostring type unpack";

struct Files<'a> {
    family: Family,
    paths: Paths<'a>,
    /// Terraform's modules, by folder.
    folders: FxHashMap<kg_model::RepoPath, Package<'a>>,
}

impl<'a> Files<'a> {
    fn new(family: Family, files: &'a [SourceFile]) -> Self {
        let mut folders = FxHashMap::<_, Package<'a>>::default();
        for (file, source) in files_of(family, files).filter(|_| family == Family::Hcl) {
            folders.entry(source.path.folder()).or_default().add_top_level(file, &source.facts);
        }
        Self { family, paths: Paths::new(family, files), folders }
    }

    /// The file that a search path would find, unless another is as near.
    fn searched(&self, from: FileIx, written: &str) -> Option<FileIx> {
        let nearness = |file| shared_folders(self.paths.path(file), self.paths.path(from));
        match self.paths.ending_in(from, written)[..] {
            [(_, only)] => Some(only),
            [(_, first), (_, second), ..] if nearness(first) > nearness(second) => Some(first),
            [("", at_root), ..] => Some(at_root),
            _ => None,
        }
    }

    fn required(&self, from: FileIx, module: &str) -> Option<FileIx> {
        let stem = module.replace('.', "/");
        [".lua", "/init.lua"].iter().find_map(|end| {
            let written = format!("{stem}{end}");
            let file = self.searched(from, &written)?;
            // `pl/utils.lua` is no `require "utils"` for code far from it.
            let folder =
                self.paths.path(file).as_str().strip_suffix(&written)?.trim_end_matches('/');
            let is_root = matches!(folder.rsplit('/').next(), Some("" | "lua" | "src" | "lib"));
            let is_around = self.paths.path(from).as_str().starts_with(&format!("{folder}/"));
            (stem.contains('/') || is_root || is_around).then_some(file)
        })
    }

    /// What follows the last variable or command in a script's path is all that can be known.
    fn sourced(&self, from: FileIx, written: &str) -> Option<FileIx> {
        let written = written.replace(['"', '\''], "");
        let known = match written.rfind(['$', ')', '}', '`']) {
            Some(last) => written[last..].split_once('/')?.1,
            None if written.starts_with(['/', '~']) => return None,
            None => &written,
        };
        let beside = self.paths.beside(from, known).filter(|&file| file != from);
        beside.or_else(|| {
            self.searched(from, known.trim_start_matches("./").trim_start_matches("../"))
        })
    }

    fn dart_library(&self, from: FileIx, uri: &str) -> Option<FileIx> {
        let Some(inside) = uri.strip_prefix("package:") else {
            return self.paths.beside(from, uri);
        };
        let (package, path) = inside.split_once('/')?;
        let found = self.paths.ending_in(from, &format!("lib/{path}"));
        let is_package = |&&(folder, _): &&(&str, FileIx)| {
            let mains = self.paths.ending_in(from, &format!("lib/{package}.dart"));
            folder.rsplit('/').next() == Some(package) || mains.iter().any(|main| main.0 == folder)
        };
        // An application's name is in no path, and other packages keep their subfolders private.
        let is_own = |&&(folder, _): &&(&str, FileIx)| {
            path.contains('/') && self.paths.path(from).as_str().starts_with(folder)
        };
        found.iter().find(is_package).or_else(|| found.iter().find(is_own)).map(|(_, file)| *file)
    }

    fn terraform_module(&self, from: FileIx, source: &str) -> Option<FileIx> {
        let folder =
            self.paths.path(from).folder().join(source).filter(|_| source.starts_with('.'))?;
        self.paths
            .below(&folder, "main.tf")
            .or_else(|| self.folders.get(&folder)?.files.first().copied())
    }

    fn is_dart_part(&self, module: Module) -> bool {
        let Module::File(file) = module else { return false };
        reads::note_file(file);
        self.paths.files[file.index()].facts.imports.iter().any(|import| import.type_only)
    }
}

impl Modules for Files<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let found = match self.family {
            Family::Lua => self.required(from, specifier),
            Family::Bash => self.sourced(from, specifier),
            Family::Dart => self.dart_library(from, specifier),
            Family::Hcl => self.terraform_module(from, specifier),
            Family::Markdown | Family::Css => self.paths.beside(from, specifier),
            _ => self.paths.beside(from, specifier).or_else(|| self.searched(from, specifier)),
        };
        match found {
            Some(file) => Imported::Module(Module::File(file)),
            None if specifier.starts_with('.') => Imported::Missing,
            None => Imported::External,
        }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let first = *segments.first()?;
        let name = match self.family {
            Family::Lua => first.split(['.', '/']).next(),
            Family::Dart if first.starts_with("dart:") => Some(first),
            Family::Dart => first.strip_prefix("package:")?.split('/').next(),
            Family::Protobuf => first.rsplit_once('/').map(|(folder, _)| folder),
            // A URL may hold credentials.
            Family::Hcl if !first.contains([':', '@', '?']) => first.split("//").next(),
            _ => None,
        };
        name.filter(|name| !name.is_empty()).map(Name::from)
    }

    fn ambient(&self, _inside: Module, name: &str) -> Option<Imported> {
        let is_standard = self.family == Family::Lua && LUA_GLOBALS.split(' ').any(|it| it == name);
        is_standard.then_some(Imported::External)
    }

    fn siblings(&self, file: FileIx, name: &str) -> Vec<BindingRef> {
        let module = self.folders.get(&self.paths.path(file).folder());
        module.map(|it| it.members(self.paths.files, file, name)).unwrap_or_default()
    }

    fn glob_access(&self, importer: Module, source: Module, _name: &str) -> Access {
        let is_other_library = self.family == Family::Dart
            && !self.is_dart_part(source)
            && !self.is_dart_part(importer);
        if is_other_library { Access::Public } else { Access::All }
    }
}

/// What SQL and dbt files publish, each under `space:name`. A space is a module, numbered by this list.
const SPACES: [&str; 6] = ["table", "function", "macro", "model", "source", "description"];

struct Catalogue<'a> {
    files: &'a [SourceFile],
    published: Package<'a>,
    /// The names of the dbt projects in the checkout.
    projects: FxHashSet<&'a str>,
}

impl<'a> Catalogue<'a> {
    fn new(files: &'a [SourceFile]) -> Self {
        let (mut published, mut projects) = (Package::default(), FxHashSet::default());
        for (file, source) in files_of(Family::Data, files) {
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
