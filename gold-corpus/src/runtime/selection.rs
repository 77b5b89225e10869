//! Sets the tests that `impact --tests` selects for a function beside those that entered it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::json;

use super::answers::Function;
use super::calls::Witnessed;
use super::missed::Miss;
use super::scores::Measure;
use crate::kg::Kg;
use crate::selection::{SelectedFile, Selection};
use crate::tally::Share;

const SEED: u64 = 1;

#[derive(Default)]
pub struct Selected {
    pub shares: BTreeMap<Measure, Share>,
    /// For each function, the files that entered it and were not selected.
    pub files: Vec<Miss>,
    /// The same for the tests of selected files.
    pub tests: Vec<Miss>,
}

pub fn score(kg: &Kg, witnessed: &Witnessed, count: usize) -> Result<Selected> {
    let functions = witnessed.answers.functions.iter();
    let mut sample: Vec<_> =
        functions.filter(|it| !it.files.is_empty() && !witnessed.is_test(&it.path)).collect();
    fastrand::Rng::with_seed(SEED).shuffle(&mut sample);
    sample.truncate(count);

    let mut server = kg.serve(&witnessed.root)?;
    let mut selected = Selected::default();
    for function in sample {
        let target = format!("{}:{}", function.path, function.line);
        let question = json!({"targets": [target], "tests": true, "budget": 0});
        let reply = server.json("blast_radius", question).with_context(|| target.clone())?;
        let reply: Selection = serde_json::from_value(reply).with_context(|| target.clone())?;
        selected.add(witnessed, function, &reply.results);
    }
    Ok(selected)
}

impl Selected {
    fn add(&mut self, witnessed: &Witnessed, function: &Function, results: &[SelectedFile]) {
        let (paths, tests) = (&witnessed.answers.test_files, &witnessed.answers.tests);
        let files: Vec<_> = paths
            .iter()
            .map(|path| results.iter().find(|it| it.file.as_str() == path.as_str()))
            .collect();
        let is_sure = |file: usize| files[file].is_some_and(SelectedFile::is_sure);
        let has_file = |file: usize| files[file].is_some();
        let has_test =
            |at: usize| files[tests[at].file].is_some_and(|it| it.holds(&tests[at].name));

        let (all_files, all_tests) =
            (Vec::from_iter(0..paths.len()), Vec::from_iter(0..tests.len()));
        self.count(Measure::FilesFound, &function.files, has_file);
        self.count(Measure::FilesFoundSurely, &function.files, is_sure);
        self.count(Measure::FilesSelected, &all_files, has_file);
        self.count(Measure::FilesNeeded, &all_files, |file| function.files.contains(&file));
        if !tests.is_empty() {
            self.count(Measure::TestsFound, &function.tests, has_test);
            self.count(Measure::TestsSelected, &all_tests, has_test);
            self.count(Measure::TestsNeeded, &all_tests, |at| function.tests.contains(&at));
        }

        let target = format!("{}:{} {}", function.path, function.line, function.name);
        let miss = |entering: String, cause: &str| Miss {
            example: format!("{target} was entered by {entering}"),
            target: target.clone(),
            cause: cause.to_owned(),
        };
        let cause = if results.is_empty() { "nothing_selected" } else { "others_selected" };
        let missed = function.files.iter().filter(|&&file| !has_file(file));
        self.files.extend(missed.map(|&file| miss(paths[file].to_string(), cause)));
        for test in function.tests.iter().filter(|&&at| !has_test(at)).map(|&at| &tests[at]) {
            if let Some(file) = files[test.file] {
                self.tests.push(miss(format!("{}::{}", file.file, test.name), &file.evidence));
            }
        }
    }

    fn count(&mut self, measure: Measure, among: &[usize], holds: impl Fn(usize) -> bool) {
        let part = among.iter().filter(|&&at| holds(at)).count() as u64;
        *self.shares.entry(measure).or_default() += Share { part, whole: among.len() as u64 };
    }
}
