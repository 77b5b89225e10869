//! `dotnet test`, for xUnit, NUnit and MSTest. It succeeds if its filter matches nothing, so a
//! method is named only where all three report it as `Namespace.Class.Method`.

use kg_model::facts::Meaning;
use kg_model::{Flag, RepoPath, SymbolIx};

use crate::conventions::{last_part, lists};
use crate::runners::{Invocation, Parsed, Runners, SelectedTest, is_identifier, path_argument};

/// A method with one of these is one test.
const PLAIN_MARKS: &str = "Fact Test TestMethod";
/// Attributes that leave a test its name and give it no arguments.
const HARMLESS_MARKS: &str = "Trait Category TestCategory Description Timeout TestClass Collection \
    Owner Priority NonParallelizable Parallelizable";
/// These run tests on Microsoft.Testing.Platform, whose filters differ from one framework to the next.
const OTHER_PLATFORM: [&str; 5] = [
    "Microsoft.Testing.Platform",
    "TestingPlatformDotnetTestSupport",
    "UseMicrosoftTestingPlatformRunner",
    "MSTest.Sdk",
    "TUnit",
];

impl Runners<'_> {
    pub(super) fn dotnet(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let projects = test.file.ancestors().find_map(|folder| {
            let mut files = self.project.files_in(&folder);
            files.retain(|it| it.extension() == Some("csproj"));
            (!files.is_empty()).then_some(files)
        })?;
        let project = projects.iter().min_by_key(|it| (!it.stem().contains("Test"), *it))?;
        let mut settings = self.text(project).unwrap_or_default();
        for name in ["global.json", "Directory.Build.props"] {
            settings.extend(self.above(project, name).map(|(_, text)| text));
        }
        // `global.json` pins the SDK for the folder in which `dotnet` is started.
        let folder = self.nearest(project, &["global.json"]).map(|it| it.0).unwrap_or_default();
        if OTHER_PLATFORM.iter().any(|it| settings.contains(it)) {
            return Some(unfiltered(project));
        }
        let Some(file) = self.parse(test.file) else { return Some(unfiltered(project)) };
        let Some(classes) = classes(&file) else { return Some(unfiltered(project)) };
        let words = ["dotnet", "test", &path_argument(&folder, project)];
        let invocation = Invocation::new(folder, &words, classes, |selected| {
            vec!["--filter".into(), selected.join("|")]
        });
        Some(invocation.narrowed(file.name_cases(test, condition)))
    }
}

/// Started in the project's folder, since the platforms name a project by different options.
fn unfiltered(project: &RepoPath) -> Invocation {
    Invocation::new(project.folder(), &["dotnet", "test"], Vec::new(), |_| Vec::new())
}

/// A condition for each type at the top of the file that may have tests.
fn classes(file: &Parsed) -> Option<Vec<String>> {
    let with_tests = file.symbols().filter(|(_, it)| {
        it.flags.has(Flag::TestCase) || it.kind.is_type() && !it.bases.is_empty()
    });
    let mut tops = Vec::from_iter(with_tests.map(|(at, _)| file.path(at)[0]));
    tops.dedup();
    let conditions = tops.into_iter().map(|top| containing(file, top));
    conditions.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
}

fn condition(file: &Parsed, case: SymbolIx) -> Option<String> {
    let path = file.path(case);
    if path.iter().any(|&it| file.facts[it].kind.is_type() && file.is_extended(it)) {
        return None;
    }
    let [class, method] = path[..] else { return containing(file, path[0]) };
    let (owner, symbol) = (&file.facts[class], &file.facts[method]);
    let mut marks = owner.decorators.iter().chain(&symbol.decorators).map(|it| last_part(it));
    // NUnit adds the arguments of `[TestFixture(1)]` to the name of the class.
    let has_plain_fixture =
        !["TestFixture(", "TestFixtureAttribute("].iter().any(|it| file.source.contains(it));
    let is_plain = symbol.kind.is_function()
        && symbol.callables.iter().all(|&it| file.facts[it].parameters.is_empty())
        && is_identifier(&symbol.name)
        && owner.generics.is_empty()
        && !owner.is_partial
        && marks.all(|it| {
            lists(PLAIN_MARKS, it)
                || lists(HARMLESS_MARKS, it)
                || it == "TestFixture" && has_plain_fixture
        });
    match is_plain {
        true => Some(format!("FullyQualifiedName={}.{}", full_name(file, class)?, symbol.name)),
        false => containing(file, class),
    }
}

/// Matches the tests of a type, and those of the types inside it.
fn containing(file: &Parsed, class: SymbolIx) -> Option<String> {
    Some(format!("FullyQualifiedName~{}", full_name(file, class)?))
}

/// With its namespace. `None` where a name would need an escape in a filter.
fn full_name(file: &Parsed, class: SymbolIx) -> Option<String> {
    let name = &file.facts[class].name;
    let binding = file.facts.bindings.iter().find(|it| it.meaning == Meaning::Symbol(class))?;
    let full = match file.facts.shared_path(binding.scope)? {
        "" => name.to_string(),
        namespace => format!("{namespace}.{name}"),
    };
    (file.facts[class].kind.is_type() && full.split('.').all(is_identifier)).then_some(full)
}
