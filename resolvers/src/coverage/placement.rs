//! Finds the file of the checkout for each path of a report.
//!
//! Unlike a SCIP index, one report may need several mappings. JaCoCo's paths start at a package in
//! any module, and tox measures an installed copy of the package beside the checkout's tests. So
//! the best mapping takes its paths, and the search is repeated for the rest.

use kg_model::{FileIx, Layout};
use rustc_hash::FxHashSet;

use super::formats::Report;
use super::overview::Overview;
use super::source::Source;
use super::{Error, fit};
use crate::ladder::Ladder;
use crate::path_mapping::{self, Mapping, Namesakes, Origin, Overlap};

const MAX_MAPPINGS: usize = 1000;
/// If fewer than one file in this many fits, those that do are taken to fit by chance.
const CHANCE_FIT: usize = 5;

/// What became of one path of a report.
#[derive(Clone, PartialEq)]
pub(super) enum Placed {
    Unknown,
    Fits(FileIx),
    /// With the reason why the text cannot be the one that was measured.
    Differs(FileIx, String),
}

pub(super) struct Placement<'p, 'a> {
    pub ladder: &'p Ladder<'a>,
    pub layout: &'p Layout,
    pub text: &'p dyn Fn(FileIx) -> Option<String>,
    pub namesakes: &'p Namesakes<'a>,
    pub report: &'p Report<'p>,
    pub overview: &'p Overview,
}

/// A mapping, with what it makes of the paths that it matches.
struct Trial {
    mapping: Mapping,
    placed: Vec<(usize, Placed)>,
    fitting: usize,
}

impl Placement<'_, '_> {
    /// One result for each file of the overview.
    pub fn place(&self, prefix: Option<&str>) -> Result<Vec<Placed>, Error> {
        let files = &self.overview.files;
        let mut placed = vec![Placed::Unknown; files.len()];
        let has_namesake = |&at: &usize| !self.namesakes.of_path(&files[at].path).is_empty();
        let mut left: Vec<_> = (0..files.len()).filter(has_namesake).collect();
        for round in 0..MAX_MAPPINGS {
            let mut trials = self.best_trials(&left, prefix, round == 0).into_iter();
            let Some(best) = trials.next() else { break };
            let taken: FxHashSet<_> = best.placed.iter().map(|it| it.0).collect();
            let is_rival = |other: &Trial| other.placed.iter().any(|it| taken.contains(&it.0));
            let rivals: Vec<_> = trials.filter(is_rival).map(|it| it.mapping).collect();
            if rivals.is_empty() || best.fitting == 0 && round == 0 {
                best.placed.into_iter().for_each(|(at, place)| placed[at] = place);
            } else if round == 0 {
                let all = [best.mapping].into_iter().chain(rivals);
                return Err(Error::SeveralFolders(all.map(|it| it.to_string()).collect()));
            }
            left.retain(|at| !taken.contains(at));
        }
        self.check(&placed).map(|()| placed)
    }

    /// The mappings that fit the most of the paths at `left`, and are hinted at the most.
    fn best_trials(&self, left: &[usize], prefix: Option<&str>, is_first: bool) -> Vec<Trial> {
        let paths: Vec<_> = left.iter().map(|&at| self.overview.files[at].path.as_str()).collect();
        let given = prefix.map(Mapping::either_way).unwrap_or_default();
        let mut proposed = self.namesakes.propose(&paths, |overlap| {
            self.is_plausible(overlap, is_first || prefix.is_some())
                && (given.is_empty() || given.iter().any(|it| is_within(overlap, it)))
        });
        proposed.extend(given);
        proposed.sort();
        proposed.dedup();
        let origin = Origin { file: self.report.path, roots: &self.overview.roots };
        let candidates = path_mapping::candidates(proposed, &paths, origin, self.ladder);
        let mut trials: Vec<_> = candidates.into_iter().map(|it| self.try_out(it, left)).collect();
        trials.retain(|trial| is_first || self.is_own_code(trial));
        let rank = |trial: &Trial| {
            let Mapping { strip, folder, hints } = &trial.mapping;
            (trial.fitting, *hints, strip.is_empty() || folder.is_root(), trial.placed.len())
        };
        let best = trials.iter().map(rank).max();
        trials.retain(|trial| Some(rank(trial)) == best);
        trials
    }

    /// A shared file name alone proves little: `/usr/lib/other/utils.py` is not `src/utils.py`. It
    /// is enough where the rest is a Go module's path, or the file's whole path in the checkout.
    fn is_plausible(&self, overlap: Overlap, may_be_at_root: bool) -> bool {
        let is_package = |name| self.layout.package_names.iter().any(|it| it == name);
        overlap.strip.is_empty()
            || overlap.shared.contains('/')
            || may_be_at_root && overlap.folder.is_empty()
            || is_package(overlap.strip.trim_end_matches('/'))
    }

    /// A dependency's folder may hold a few paths like the checkout's, but mostly holds others.
    fn is_own_code(&self, trial: &Trial) -> bool {
        let strip = &trial.mapping.strip;
        let below = self.overview.files.iter().filter(|it| it.path.starts_with(strip));
        strip.is_empty()
            || self.layout.package_names.iter().any(|it| it == strip.trim_end_matches('/'))
            || trial.fitting > 0 && trial.placed.len() * 2 > below.count()
    }

    fn try_out(&self, mapping: Mapping, left: &[usize]) -> Trial {
        let (mut placed, mut fitting) = (Vec::new(), 0);
        for &at in left {
            let reported = &self.overview.files[at];
            let Some(file) = mapping.file(&reported.path, self.ladder) else { continue };
            let misfit = match (self.text)(file) {
                Some(text) => {
                    let source = Source::new(&text, &self.ladder.files()[file.index()].facts);
                    fit::misfit(reported, &source, self.report.format)
                }
                None => Some("it cannot be read".into()),
            };
            fitting += usize::from(misfit.is_none() && reported.has_substance());
            placed.push((at, misfit.map_or(Placed::Fits(file), |it| Placed::Differs(file, it))));
        }
        Trial { mapping, placed, fitting }
    }

    fn check(&self, placed: &[Placed]) -> Result<(), Error> {
        let files = &self.overview.files;
        let fitting = placed.iter().zip(files);
        let fitting = fitting.filter(|it| matches!(it.0, Placed::Fits(_)) && it.1.has_substance());
        let (fitting, differing) = (fitting.count(), differences(placed, self.ladder));
        if fitting > 0 && fitting * CHANCE_FIT >= fitting + differing.len() {
            return Ok(());
        }
        let is_any_unknown = placed.contains(&Placed::Unknown);
        Err(match differing.into_iter().next() {
            Some(example) => Error::OtherSources { example },
            None if is_any_unknown => {
                let unknown = placed.iter().zip(files).filter(|it| *it.0 == Placed::Unknown);
                let paths: Vec<_> = unknown.map(|(_, file)| &file.path).collect();
                Error::NoFile { example: path_mapping::example(&paths) }
            }
            None => Error::Empty,
        })
    }
}

/// Each file that differs, as `path: cause`.
pub(super) fn differences(placed: &[Placed], ladder: &Ladder) -> Vec<String> {
    let described = placed.iter().filter_map(|place| match place {
        Placed::Differs(file, cause) => {
            Some(format!("{}: {cause}", ladder.files()[file.index()].path))
        }
        _ => None,
    });
    described.collect()
}

/// With `--prefix api`, JaCoCo's paths may still be relative to `api/src/main/java`.
fn is_within(overlap: Overlap, given: &Mapping) -> bool {
    let Overlap { strip, folder, shared } = overlap;
    match given.strip.as_str() {
        "" if given.folder.is_root() => folder.is_empty(),
        "" => format!("{folder}{shared}").starts_with(&format!("{}/", given.folder)),
        start => strip.starts_with(start),
    }
}
