//! C#: namespaces span files, and a project is the folder of a `.csproj`.

use kg_model::{FileIx, Layout, Name, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::csharp::CSHARP;
use crate::csharp::layout::DotnetProject;
use crate::csharp::razor::Placements;
use crate::modules::reads::Table;
use crate::modules::{Imported, Modules, ScopeRef, Using, files_of};

pub(super) struct Projects<'a> {
    layout: &'a Layout,
    /// The innermost project around each file that has one.
    project_of: FxHashMap<FileIx, usize>,
    /// Files outside every project count as one more.
    files: FxHashMap<Option<usize>, FxHashSet<FileIx>>,
    /// For each hosted project, the projects that it refers to at any depth, and itself.
    in_reach: FxHashMap<usize, FxHashSet<usize>>,
    razor: Placements,
}

impl<'a> Projects<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let projects = layout.all::<DotnetProject>().iter().enumerate();
        let by_folder: FxHashMap<_, _> =
            projects.map(|(number, project)| (project.folder.as_str(), number)).collect();
        let mut all = Self {
            layout,
            project_of: FxHashMap::default(),
            files: FxHashMap::default(),
            in_reach: FxHashMap::default(),
            razor: Placements::default(),
        };
        for (file, source) in files_of(CSHARP.family(), files) {
            let path = source.path.as_str();
            let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
            let project = folders.chain([""]).find_map(|folder| by_folder.get(folder).copied());
            all.project_of.extend(project.map(|project| (file, project)));
            all.files.entry(project).or_default().insert(file);
        }
        let projects = layout.all::<DotnetProject>();
        for start in (0..projects.len()).filter(|&it| projects[it].is_hosted) {
            let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
            while let Some(project) = pending.pop() {
                if seen.insert(project) {
                    pending.extend(
                        projects[project]
                            .references
                            .iter()
                            .filter_map(|it| by_folder.get(it.as_str())),
                    );
                }
            }
            all.in_reach.insert(start, seen);
        }
        all.razor = Placements::of(files, |file| all.project(file));
        all
    }

    fn project(&self, file: FileIx) -> Option<&'a DotnetProject> {
        self.layout.all::<DotnetProject>().get(*self.project_of.get(&file)?)
    }
}

impl Modules for Projects<'_> {
    fn resolve(&self, _from: FileIx, _specifier: &str) -> Imported {
        Imported::External
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        // The namespace of a `using`, or the path of a type without the type.
        let namespace = match segments {
            [whole] => std::slice::from_ref(whole),
            _ => segments.split_last()?.1,
        };
        let named: Vec<_> = namespace.iter().copied().filter(|it| !it.is_empty()).collect();
        (!named.is_empty()).then(|| named.join(".").into())
    }

    fn visible_files(&self, file: FileIx) -> FxHashSet<FileIx> {
        self.files.get(&self.project_of.get(&file).copied()).cloned().unwrap_or_default()
    }

    fn usings(&self, file: FileIx) -> &[Using] {
        let of_project = || Some(&self.project(file)?.usings[..]);
        self.razor.usings(file).or_else(of_project).unwrap_or_default()
    }

    fn shares_usings(&self, file: FileIx, from: FileIx) -> bool {
        self.project_of.get(&file) == self.project_of.get(&from)
    }

    /// Two services of one solution may each have an `Extensions` class in the global namespace.
    fn is_hidden(&self, file: FileIx, from: FileIx) -> bool {
        let hosted = |file| self.in_reach.get_key_value(self.project_of.get(&file)?);
        hosted(from).is_some_and(|(_, seen)| hosted(file).is_some_and(|it| !seen.contains(it.0)))
    }

    fn placed_path(&self, scope: ScopeRef) -> Option<&str> {
        self.razor.path(scope)
    }

    fn table(&self) -> Table {
        Table::new()
    }

    fn global_fingerprint(&self) -> u64 {
        self.razor.fingerprint()
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }
}
