//! Runs the program that asks a language's compiler.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::answers;
use crate::corpus::{Corpus, Project, ProjectLanguage};
use crate::sources::{CACHE_VARIABLE, Cache};

/// The text of a well-formed `answers.tsv`.
pub fn ask(corpus: &Corpus, cache: &Cache, project: &Project) -> Result<String> {
    let language = match project.language {
        ProjectLanguage::Javascript => ProjectLanguage::Typescript,
        ProjectLanguage::Cpp => ProjectLanguage::C,
        other => other,
    };
    let text = run(language.name(), corpus, cache, project)?;
    answers::parse(&text).with_context(|| {
        format!("the {} oracle gave bad answers for {}", language.name(), project.name)
    })?;
    Ok(text)
}

/// What the oracle in that folder of `oracles` prints.
pub fn run(folder: &str, corpus: &Corpus, cache: &Cache, project: &Project) -> Result<String> {
    let program = format!("gold-corpus/oracles/{folder}/run");
    let output = Command::new(corpus.path(&program))
        .args([cache.sources(project)?, project.folder.join("project.toml")])
        .env(CACHE_VARIABLE, &cache.folder)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed on {}: {}", project.name, output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// How `answers` differ from the committed ones. Only counts, since the project may be held out.
pub fn difference(corpus: &Corpus, project: &Project, answers: &str) -> Result<Option<String>> {
    let committed = corpus.read(&project.answers_file())?.unwrap_or_default();
    Ok((committed != answers).then(|| {
        let (old, new): (HashSet<_>, HashSet<_>) =
            (committed.lines().collect(), answers.lines().collect());
        format!(
            "the answers for {0} differ (+{1} -{2} lines); run `gold-corpus oracle {0}`",
            project.name,
            new.difference(&old).count(),
            old.difference(&new).count(),
        )
    }))
}
