//! Maven's Surefire and Gradle.

use kg_model::{Flag, RepoPath, SymbolIx};

use crate::conventions::last_part;
use crate::runners::{Invocation, Parsed, Runners, SelectedTest, below, is_identifier};

const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
/// With one of these in a file, its tests may have other names than their methods, or need each other.
const NOT_BY_METHOD: [&str; 7] = [
    "RunWith",
    "dependsOn",
    "MethodOrder",
    "@Factory",
    "ParameterizedClass",
    "@JvmName",
    "internal fun",
];

impl Runners<'_> {
    pub(super) fn jvm(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let depth = |found: Option<(RepoPath, String)>| found.map(|it| it.0.as_str().len());
        let gradle = depth(self.nearest(test.file, &[GRADLE_BUILDS, GRADLE_SETTINGS].concat()));
        match gradle > depth(self.nearest(test.file, &["pom.xml"])) {
            true => self.gradle(test),
            false => self.maven(test),
        }
    }

    fn maven(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let poms: Vec<_> = self.above(test.file, "pom.xml").collect();
        let module = &poms.first()?.0;
        // A project in another's folder is a part of its build only if that lists it.
        let top =
            poms.iter().fold(
                module,
                |top, (folder, pom)| {
                    if modules(folder, pom).contains(top) { folder } else { top }
                },
            );
        let project = format!("./{}", below(top, module));
        let has_wrapper = self.text_in(top, "mvnw").is_some();
        let mut words = vec![if has_wrapper { "./mvnw" } else { "mvn" }, "test"];
        if module != top {
            words.extend(["-pl", &project, "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]);
        }
        let file = self.parse(test.file);
        let classes = classes(file.as_ref(), test.file);
        // JUnit 5 itself needs a recent Surefire.
        let takes_methods = |file: &Parsed| {
            file.source.contains("org.junit.jupiter")
                || poms.iter().any(|it| has_recent_surefire(&it.1))
        };
        let methods = file.filter(takes_methods).and_then(|it| methods(&it, test, "#"));
        let invocation = Invocation::new(top.clone(), &words, classes, |classes| {
            vec![format!("-Dtest={}", classes.join(","))]
        });
        Some(invocation.narrowed(methods))
    }

    fn gradle(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let (top, settings) = self
            .nearest(test.file, &GRADLE_SETTINGS)
            .or_else(|| Some((self.nearest(test.file, &GRADLE_BUILDS)?.0, String::new())))?;
        let inside = test.file.ancestors().take_while(|it| *it != top);
        let source_set = inside.filter(|it| it.folder().file_name() == "src").last();
        let project = match &source_set {
            Some(folder) => folder.folder().folder(),
            None => self.nearest(test.file, &GRADLE_BUILDS)?.0,
        };
        let project = if project.is_within(&top) { project } else { top.clone() };
        let build = GRADLE_BUILDS.iter().find_map(|name| self.text_in(&project, name));
        let set = source_set.as_ref().map_or("test", RepoPath::file_name);
        let (task, takes_filter) = gradle_task(set, &build.unwrap_or_default())?;

        let path = below(&top, &project).replace('/', ":");
        // The settings may give a project another name than its folder's. `-p` then finds it.
        let is_renamed = settings.replace("rootProject.name", "").contains(".name");
        let spellings = ["\"", "\":", "'", "':"].map(|it| format!("{it}{path}{}", &it[..1]));
        let is_listed = !is_renamed && spellings.iter().any(|it| settings.contains(it));
        let mut words = vec![
            if self.text_in(&top, "gradlew").is_some() { "./gradlew" } else { "gradle" }.to_owned(),
        ];
        match path.as_str() {
            "" => words.push(format!(":{task}")),
            _ if is_listed => words.push(format!(":{path}:{task}")),
            _ => words.extend(["-p".into(), format!("./{}", below(&top, &project)), task.into()]),
        }
        let words = Vec::from_iter(words.iter().map(String::as_str));

        let file = self.parse(test.file);
        let package = file.as_ref().and_then(|it| it.facts.package.clone());
        let qualified = |names: Vec<String>| match &package {
            _ if !takes_filter => Vec::new(),
            Some(package) => names.iter().map(|name| format!("{package}.{name}")).collect(),
            None => names,
        };
        let classes = qualified(classes(file.as_ref(), test.file));
        let methods = file.and_then(|it| methods(&it, test, ".")).map(qualified);
        let invocation = Invocation::new(top, &words, classes, |selected| {
            selected.iter().flat_map(|&it| ["--tests".into(), it.into()]).collect()
        });
        Some(invocation.narrowed(methods))
    }
}

/// The task that runs the tests of a source set, and whether it takes `--tests`.
fn gradle_task<'a>(source_set: &'a str, build: &str) -> Option<(&'a str, bool)> {
    let is_android =
        ["com.android.", "plugins.android", "android {"].iter().any(|it| build.contains(it));
    match source_set {
        "test" | "testDebug" | "androidUnitTest" if is_android => Some(("testDebugUnitTest", true)),
        "androidTest" | "androidInstrumentedTest" => Some(("connectedAndroidTest", false)),
        "commonTest" => Some(("allTests", false)),
        "main" | "testFixtures" => None,
        // By convention, the task has the name of its source set.
        _ => is_identifier(source_set).then_some((source_set, true)),
    }
}

/// Patterns for all the classes of the file that may have tests. `Cart$*` stands for the nested ones.
fn classes(file: Option<&Parsed>, path: &RepoPath) -> Vec<String> {
    let mut names = Vec::new();
    for (file, (at, symbol)) in
        file.iter().flat_map(|&file| file.symbols().map(move |it| (file, it)))
    {
        let may_inherit = symbol.kind.is_type() && !symbol.bases.is_empty();
        let class = match symbol.parent {
            Some(class) if symbol.flags.has(Flag::TestCase) => class,
            Some(SymbolIx::MODULE)
                if may_inherit || symbol.kind.is_type() && symbol.name == path.stem() =>
            {
                at
            }
            _ if symbol.decorators.iter().any(|it| last_part(it) == "Nested") => at,
            _ => continue,
        };
        if class != SymbolIx::MODULE {
            let top = &file.facts[file.path(class)[0]].name;
            names.push(top.to_string());
            names.extend(file.around(class).next().map(|_| format!("{top}$*")));
        }
    }
    names.dedup();
    if names.is_empty() { vec![path.stem().to_owned()] } else { names }
}

/// Such as `CartTest#adds`, if every case is a plain test in a class at the top of the file.
fn methods(file: &Parsed, test: &SelectedTest, separator: &str) -> Option<Vec<String>> {
    if NOT_BY_METHOD.iter().any(|it| file.source.contains(it)) {
        return None;
    }
    file.name_cases(test, |file, case| {
        let [class, method] = file.path(case)[..] else { return None };
        let (owner, symbol) = (&file.facts[class], &file.facts[method]);
        // A `@ParameterizedTest` or a `@TestFactory` is reported under other names.
        let marks =
            symbol.decorators.iter().map(|it| last_part(it)).filter(|it| it.contains("Test"));
        let name = symbol.name.trim_matches('`');
        // Kotlin allows spaces in a name. Gradle takes those, and Surefire does not.
        let is_plain =
            is_identifier(name) || separator == "." && name.split(' ').all(is_identifier);
        let is_by_method = symbol.kind.is_function()
            && is_plain
            && marks.clone().next().is_some()
            && marks.clone().all(|it| it == "Test")
            && !owner.flags.has(Flag::Abstract)
            && !file.is_extended(class);
        is_by_method.then(|| format!("{}{separator}{name}", owner.name))
    })
}

/// Before 2.19, Surefire takes only one method, and Maven 3.8 still uses 2.12 unless it is told otherwise.
fn has_recent_surefire(pom: &str) -> bool {
    let plugin =
        pom.split_once("maven-surefire-plugin").and_then(|it| it.1.split("</plugin>").next());
    let version = plugin.and_then(|it| it.split_once("<version>")?.1.split('<').next());
    let mut numbers =
        version.unwrap_or_default().trim().split('.').map(|it| it.parse::<u32>().ok());
    (numbers.next().flatten(), numbers.next().flatten()) >= (Some(2), Some(19))
        || pom.contains("spring-boot-starter-parent")
}

/// Without those that only a profile adds.
fn modules(folder: &RepoPath, pom: &str) -> Vec<RepoPath> {
    let Ok(pom) = roxmltree::Document::parse(pom) else { return Vec::new() };
    let lists = pom.root_element().children().filter(|it| it.has_tag_name("modules"));
    let modules = lists.flat_map(|list| list.children()).filter(|it| it.has_tag_name("module"));
    modules.filter_map(|it| folder.join(it.text()?.trim().trim_end_matches("pom.xml"))).collect()
}
