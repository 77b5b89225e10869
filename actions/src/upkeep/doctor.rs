//! `doctor`: whether kg has what it needs here, and the fix where it has not.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use kg_languages::tools::SearchPath;
use kg_model::{Family, Language};
use kg_project::config::Settings;
use kg_project::{Project, Worktree, diff, extract, git_says, is_built, language_of};
use kg_queries::Index;
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, Outcome, Typed, record};
use kg_resolvers::lsp::{ServerCommand, usual_server};
use kg_resolvers::scip::indexers::indexer_for;
use schemars::JsonSchema;
use serde::Serialize;

/// Check grammars, cache, config, git, indexers, language servers and the model, and give each fix
///
/// It starts no indexer and no server, and builds no index.
#[derive(Debug, clap::Args)]
pub struct DoctorRequest;

pub struct Checkup(Vec<Finding>);

#[derive(Serialize, JsonSchema)]
struct Finding {
    check: &'static str,
    state: Health,
    detail: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// kg works without it.
    Optional,
    Problem,
}

impl DoctorRequest {
    pub fn run(&self, index: &Index) -> Checkup {
        let project = index.project();
        let files = project.list_files().unwrap_or_default();
        let languages: BTreeSet<_> = files.iter().filter_map(language_of).collect();
        let families: BTreeSet<_> = languages.iter().map(|language| language.family()).collect();
        let mut findings = vec![grammars()];
        findings.extend(folders(project));
        findings.extend(config(project));
        findings.push(git(project));
        findings.extend(programs(project, &families));
        findings.push(model(project));
        Checkup(findings)
    }
}

fn grammars() -> Finding {
    let (built, left_out): (Vec<_>, Vec<_>) = kg_languages::all().partition(|it| is_built(*it));
    let broken: Vec<_> = built.iter().copied().filter(|&it| extract(it, "\n").is_err()).collect();
    // Names are deduplicated, because TypeScript has two grammars.
    let names = |list: &[Language]| {
        Vec::from_iter(BTreeSet::from_iter(list.iter().map(|it| it.name()))).join(", ")
    };
    let found = Finding::ok("grammars", format!("all {} load", built.len()));
    if !broken.is_empty() {
        let detail = format!("cannot load {}", names(&broken));
        return Finding { detail, ..found }.problem("build kg again, with --locked");
    }
    if left_out.is_empty() {
        return found;
    }
    let detail = format!("this build lacks {}", names(&left_out));
    Finding { detail, ..found }.optional("build kg with its default features")
}

fn folders(project: &Project) -> [Finding; 2] {
    [("cache", &project.home().cache), ("data", &project.home().data)].map(|(check, folder)| {
        match fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)) {
            Ok(_) => Finding::ok(check, folder.display()),
            Err(cause) => {
                Finding::ok(check, format!("cannot write to {}: {cause}", folder.display()))
                    .problem("mend its permissions, or set KG_HOME to another folder")
            }
        }
    })
}

fn config(project: &Project) -> Vec<Finding> {
    let errors = [project.config().err(), project.settings().err()].into_iter().flatten();
    let errors = errors.map(|error| Finding::ok("config", &error).problem(error.advice()));
    let strays = Settings::stray_variables().into_iter().map(|(name, nearest)| {
        Finding::ok("config", format!("kg does not read {name}"))
            .problem(format!("did you mean {nearest}?"))
    });
    let mut findings: Vec<_> = errors.chain(strays).collect();
    if findings.is_empty() {
        let own = project.home().config_file.display();
        findings
            .push(Finding::ok("config", format!("no fault in the environment, kg.toml or {own}")));
    }
    findings
}

fn git(project: &Project) -> Finding {
    let says = |arguments| git_says(project.root(), arguments);
    let found = |detail| Finding::ok("git", detail);
    let Some(version) = says(&["--version"]) else {
        return found("git is not on PATH")
            .optional("install it for `changes`, `impact --diff` and `kg index URL`");
    };
    if let Some(Err(error)) =
        Worktree::enclosing(project.root()).map(|it| diff::check_readable(&it))
    {
        let error = error.to_string();
        return found(error.lines().next().unwrap_or_default())
            .problem("see that `git status` works here");
    }
    match says(&["rev-parse", "--is-shallow-repository"]).as_deref() {
        None => found("this is no git repository, so there is no history and no diff")
            .optional("run kg in a clone for `hotspots` and `impact --diff`"),
        Some("true") => {
            found("this clone is shallow, so its history is cut").optional("git fetch --unshallow")
        }
        Some(_) => found(&version),
    }
}

/// Checks the indexers and language servers for the languages of the checkout.
fn programs(project: &Project, families: &BTreeSet<Family>) -> Vec<Finding> {
    let path = SearchPath::outside(project.root());
    let finding = |check, (name, install): (&str, &str), found: Option<PathBuf>| match found {
        Some(found) => Finding::ok(check, found.display()),
        None if path.find(name).is_some() => {
            Finding::ok(check, format!("{name} lacks a program that it needs")).optional(install)
        }
        None => Finding::ok(check, format!("{name} is not on PATH")).optional(install),
    };
    let indexers = families.iter().map(|&family| {
        indexer_for(family).map(|usual| finding("indexer", usual, path.find(usual.0)))
    });
    let servers = families.iter().map(|&family| {
        let found = ServerCommand::among(&path, family).map(|it| it.program().to_owned());
        usual_server(family).map(|usual| finding("language server", usual, found))
    });
    indexers.chain(servers).flatten().collect()
}

fn model(project: &Project) -> Finding {
    let found = |detail| Finding::ok("model", detail);
    match project.embedding().current() {
        Ok(None) => {
            found("none, so search goes by words alone".to_owned()).optional("kg index --embed")
        }
        Ok(Some(meaning)) => found(match &meaning.choice().endpoint {
            Some(endpoint) => {
                format!("{} at {endpoint}, which was not contacted", meaning.choice().model)
            }
            None => meaning.choice().model.clone(),
        }),
        Err(error) => found(error.message).problem(error.advice),
    }
}

impl Finding {
    fn ok(check: &'static str, detail: impl ToString) -> Self {
        Self { check, state: Health::Ok, detail: detail.to_string(), fix: None }
    }

    fn optional(self, fix: impl Into<String>) -> Self {
        Self { state: Health::Optional, fix: Some(fix.into()), ..self }
    }

    fn problem(self, fix: impl Into<String>) -> Self {
        Self { state: Health::Problem, fix: Some(fix.into()), ..self }
    }
}

impl Checkup {
    fn problems(&self) -> usize {
        self.0.iter().filter(|finding| finding.state == Health::Problem).count()
    }
}

impl Answer for Checkup {
    fn entries(&self) -> usize {
        self.0.len()
    }

    fn outcome(&self) -> Outcome {
        let problems = self.problems();
        Outcome::done_except(
            (problems > 0)
                .then(|| format!("{} to fix", kg_reply::listing::counted(problems, "problem"))),
        )
    }

    fn text(&self, page: Range<usize>) -> String {
        let rows = self.0[page].iter().flat_map(|it| {
            let state = match it.state {
                Health::Ok => "ok",
                Health::Optional => "optional",
                Health::Problem => "problem",
            };
            let fix = it.fix.iter().map(|fix| [" ".into(), " ".into(), format!("fix: {fix}")]);
            [[state.to_owned(), it.check.to_owned(), it.detail.clone()]].into_iter().chain(fix)
        });
        format!(
            "{}\n{}\n",
            aligned(&Vec::from_iter(rows)).join("\n"),
            counted(self.problems(), "problem")
        )
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.0[page], problems: self.problems() }
    }
}
