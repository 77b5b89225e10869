//! `tune`: learns the weights for ranking files from the checkout's own history.

use std::ops::Range;

use kg_project::{Progress, Project};
use kg_reply::listing::counted;
use kg_reply::{Answer, Error, ErrorKind, Outcome, Typed, record};
use kg_search::files::{Checkout, Example, Precedents, Quality, RankedFiles, Signals, learn};
use kg_search::task::Task;
use schemars::JsonSchema;
use serde::Serialize;

/// With fewer, the held-out part could not tell a gain from chance.
const MIN_COMMITS: usize = 60;
/// So many commits are asked of one earlier tree, since indexing each one's parent would take minutes.
const COMMITS_PER_TREE: usize = 25;
const MAX_FILES_OF_COMMIT: usize = 5;
const MIN_WORDS: usize = 4;
/// A smaller gain in the mean reciprocal rank is noise.
const MIN_GAIN: f64 = 0.01;

/// Fit the ranking of `explore` to this repository, from its own history
///
/// Each recent commit's message is asked as a task of the code before it, and the files that it
/// changed are the answer. The weights are learnt from the older two thirds, and kept only if they do
/// better than the default ones on the newest third.
#[derive(Debug, clap::Args)]
pub struct TuneRequest {
    /// How many commits to learn from and to test on, at least 60
    #[arg(long, value_name = "N", default_value_t = 300)]
    commits: usize,
    /// Go back to the default weights
    #[arg(long, visible_alias = "drop", conflicts_with = "commits")]
    undo: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tuned {
    /// Whether the checkout is now ranked with weights of its own.
    kept: bool,
    /// It is null after `--undo`.
    trial: Option<Trial>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Trial {
    commits_learnt: usize,
    commits_held_out: usize,
    /// These two are on the held-out commits.
    default: Quality,
    tuned: Quality,
    #[schemars(with = "std::collections::BTreeMap<String, f32>")]
    weights: Signals,
}

impl TuneRequest {
    pub fn run(
        &self,
        project: &Project,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Tuned, Error> {
        let trial = if self.undo { None } else { Some(self.trial(project, progress)?) };
        let winner = trial.as_ref().filter(|Trial { default, tuned, .. }| {
            tuned.reciprocal_rank >= default.reciprocal_rank + MIN_GAIN
                && tuned.in_first_five >= default.in_first_five
        });
        project.choose_weights(winner.map(|it| &it.weights))?;
        Ok(Tuned { kept: winner.is_some(), trial })
    }

    fn trial(
        &self,
        project: &Project,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Trial, Error> {
        if self.commits < MIN_COMMITS {
            let advice = format!("pass --commits {MIN_COMMITS} or more");
            return Err(
                Error::new(ErrorKind::BadRequest, "that is too few commits").with_advice(advice)
            );
        }
        let precedents = project.precedents().map_err(|why| {
            Error::new(ErrorKind::BadRequest, format!("no git history: {why}"))
                .with_advice("run it in a clone; the default weights need no history")
        })?;
        let is_telling = |&commit: &usize| {
            let it = &precedents.commits()[commit];
            let mut words = it.subject.split_whitespace().chain(it.body.split_whitespace());
            words.nth(MIN_WORDS - 1).is_some()
                && (1..=MAX_FILES_OF_COMMIT).contains(&precedents.files(commit).len())
        };
        let all = 0..precedents.commits().len();
        let (commits, mut examples) =
            (Vec::from_iter(all.filter(is_telling).take(self.commits)), Vec::new());
        enough(commits.len())?;
        for (number, own) in commits.chunks(COMMITS_PER_TREE).enumerate() {
            progress(Progress::Tuning { done: number * COMMITS_PER_TREE, total: commits.len() });
            examples.extend(examples_of(project, &precedents, own)?);
        }
        enough(examples.len())?;
        let (held_out, learnt) = examples.split_at(examples.len() / 3);
        let weights = learn(learnt, &Signals::FOR_TASKS);
        let [default, tuned] = [&Signals::FOR_TASKS, &weights].map(|it| Quality::of(held_out, it));
        let (commits_learnt, commits_held_out) = (learnt.len(), held_out.len());
        Ok(Trial { commits_learnt, commits_held_out, default, tuned, weights })
    }
}

/// Asks `commits`, which are newest first, of the tree before the oldest, and with only the history
/// before each. One that changed no source file of that tree gives no example.
fn examples_of(
    project: &Project,
    precedents: &Precedents,
    commits: &[usize],
) -> Result<Vec<Example>, Error> {
    let Some(&oldest) = commits.last() else { return Ok(Vec::new()) };
    let tree = project.analyse_at(&precedents.commits()[oldest].parent(), &|_| {})?;
    let (index, name) = (&tree.symbol_index()?, &project.name());
    let (read, mut examples) = (&|path: &_| tree.shown_text(path), Vec::new());
    for &commit in commits {
        let edited = precedents.files(commit);
        let mut right = Vec::from_iter(edited.iter().filter_map(|it| index.number_of(&it.path)));
        right.retain(|&file| index.files()[file].role == kg_model::Role::Src);
        if right.is_empty() {
            continue;
        }
        let it = &precedents.commits()[commit];
        let task = Task::read(&format!("{}\n\n{}", it.subject, it.body));
        let admit = &|at| index.file_of(at).language.is_code();
        let precedents = Some((precedents, commit + 1));
        let checkout = Checkout { index, name, read, precedents, handlers: Vec::new(), admit };
        let ranked = RankedFiles::of(&checkout, &task, &index.score_task(&task)?, true)?;
        let files = ranked.candidates().map(|(file, signals)| (signals, right.contains(&file)));
        examples.push(Example(files.collect()));
    }
    Ok(examples)
}

fn enough(commits: usize) -> Result<(), Error> {
    (commits >= MIN_COMMITS).then_some(()).ok_or_else(|| {
        let found = counted(commits, "commit");
        let message = format!(
            "tuning needs {MIN_COMMITS} commits that describe a change to a few source files, and found {found}"
        );
        Error::new(ErrorKind::BadRequest, message)
            .with_advice("raise --commits, or in a shallow clone run `git fetch --unshallow`")
    })
}

impl Answer for Tuned {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, _: Range<usize>) -> String {
        let Some(Trial { commits_learnt, commits_held_out, default, tuned, .. }) = &self.trial
        else {
            return "explore now uses the default weights\n".into();
        };
        let line = |label: &str, it: &Quality| {
            let (share, rank) = (100.0 * it.in_first_five, it.reciprocal_rank);
            format!(
                "  {label:<7}  a changed file in the first five {share:.1}%, mean reciprocal rank {rank:.3}\n"
            )
        };
        let decision = match self.kept {
            true => "kept the tuned weights; `kg tune --undo` goes back",
            false => "the tuned weights do not clearly win, so explore uses the default ones",
        };
        format!(
            "learnt from {commits_learnt} commits, and held out the newest {commits_held_out}\n{}{}{decision}\n",
            line("default", default),
            line("tuned", tuned)
        )
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        record! { results: vec![self] }
    }
}
