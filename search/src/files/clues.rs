//! The symbols and files that a task points at: by a stack trace, a path or a name.

use kg_model::{Role, SymbolKind};
use rustc_hash::FxHashMap;

use super::paths::Paths;
use super::signals::{Signal, Signals};
use crate::ranked::Error;
use crate::symbols::{SymbolIndex, role_prior};
use crate::task::{Form, Place, SpelledName, Task};
use crate::words;

/// A recursion can print thousands. These bounds hold for each kind of clue.
const MAX_CLUES: usize = 200;
/// A name that more symbols have does not say which is meant.
const MAX_NAMESAKES: usize = 3;
/// How much a name counts that may be someone else's, beside one that is written as code.
const POSSIBLE_SHARE: f32 = 0.5;
/// What a module scores at least for passing a name on, as a part of the best score.
const REEXPORT_FLOOR: f32 = 0.5;
/// Each frame counts this much of the one inside it.
const FRAME_DECAY: f32 = 0.75;

/// A symbol, and perhaps the line in it that is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub symbol: usize,
    pub line: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Clues {
    /// The project's frames of the first trace that has any, innermost first.
    pub trace: Vec<Spot>,
    /// What else the task points at beyond doubt.
    pub pinned: Vec<Spot>,
    pub(super) by_file: FxHashMap<usize, Signals>,
    /// The least that each of these symbols scores, as a part of the best score by words.
    pub(super) floors: FxHashMap<usize, f32>,
}

impl Spot {
    pub(super) fn at(index: &SymbolIndex, file: usize, line: u32) -> Self {
        let symbol = index.around(file, line);
        Self { symbol, line: Some(line).filter(|&it| it <= index.entry(symbol).end_line) }
    }
}

impl Clues {
    /// `project` is the name of the checkout's folder. `scores` choose among namesakes.
    pub(super) fn of(
        index: &SymbolIndex,
        task: &Task,
        project: &str,
        scores: &[f32],
    ) -> Result<Self, Error> {
        let mut clues = Self::default();
        if task.traces.is_empty() && task.places.is_empty() && task.names.is_empty() {
            return Ok(clues);
        }
        let paths = std::cell::LazyCell::new(|| Paths::new(index, project));
        let mut frames_left = MAX_CLUES;
        for trace in &task.traces {
            let frames = trace.iter().take(frames_left);
            frames_left -= frames.len();
            clues.add_trace(index, frames.filter_map(|it| paths.frame(it)).collect());
        }
        for place in task.places.iter().take(MAX_CLUES) {
            clues.add_place(index, place, &paths.files(&place.path));
        }
        for name in task.names.iter().take(MAX_CLUES) {
            // An issue names its project all the time, and does not mean the class of that name.
            if name.form != Form::Code && words::folded(&name.text) == words::folded(project) {
                continue;
            }
            let (mut named, is_guess) = named(index, &name.text)?;
            let is_slight = is_guess || name.text.len() == 1 && !task.is_one_name();
            let form = if is_slight { Form::Possible } else { name.form };
            let name = &SpelledName { form, text: name.text.clone(), ..*name };
            let reexporting = index.reexporting(&name.text)?;
            if named.is_empty() {
                // It is declared elsewhere, so this is as near as the checkout comes.
                let floor = if name.form == Form::Possible { REEXPORT_FLOOR } else { 1.0 };
                reexporting.iter().for_each(|&at| clues.lift(at, floor * name.weight));
                named = reexporting;
            } else if task.is_one_name() {
                reexporting.iter().for_each(|&at| clues.lift(at, REEXPORT_FLOOR));
            }
            if named.is_empty() && name.text.contains('.') {
                clues.add_files(&paths.module(&name.text), name.weight);
            }
            clues.add_name(index, name, named, scores, task.is_report);
        }
        Ok(clues)
    }

    /// Takes in a symbol that the caller has found, such as the handler of a route.
    pub(super) fn add(&mut self, index: &SymbolIndex, spot: Spot, signal: Signal, strength: f32) {
        self.raise(index.file_number(spot.symbol), signal, strength);
        self.lift(spot.symbol, strength);
    }

    pub(super) fn pin(&mut self, spot: Spot) {
        if self.pinned.iter().all(|it| it.symbol != spot.symbol) {
            self.pinned.push(spot);
        }
    }

    pub(super) fn raise(&mut self, file: usize, signal: Signal, strength: f32) {
        self.by_file.entry(file).or_default().raise(signal, strength);
    }

    pub(super) fn lift(&mut self, symbol: usize, floor: f32) {
        let known = self.floors.entry(symbol).or_default();
        *known = known.max(floor);
    }

    fn add_trace(&mut self, index: &SymbolIndex, mut spots: Vec<Spot>) {
        let mut seen = rustc_hash::FxHashSet::default();
        spots.retain(|it| seen.insert(it.symbol));
        let strengths = std::iter::successors(Some(1.0), |it| Some(it * FRAME_DECAY));
        for (&spot, strength) in spots.iter().zip(strengths) {
            self.add(index, spot, Signal::Frame, strength * role_prior(index.role(spot.symbol)));
        }
        match spots.first() {
            Some(&innermost) if !self.trace.is_empty() => self.pin(innermost),
            Some(_) => self.trace = spots,
            None => {}
        }
    }

    fn add_place(&mut self, index: &SymbolIndex, place: &Place, files: &[usize]) {
        self.add_files(files, 1.0);
        let &[file] = files else { return };
        let has_name =
            |at: &usize| place.name.as_deref().is_some_and(|it| is_named(index, *at, it));
        let named = index.symbols_of(file).find(has_name).map(|symbol| Spot { symbol, line: None });
        if let Some(spot) = named.or_else(|| Some(Spot::at(index, file, place.line?))) {
            self.lift(spot.symbol, 1.0);
            self.pin(spot);
        }
    }

    fn add_files(&mut self, files: &[usize], strength: f32) {
        for &file in files {
            self.raise(file, Signal::Mentioned, strength / files.len() as f32);
        }
    }

    fn add_name(
        &mut self,
        index: &SymbolIndex,
        name: &SpelledName,
        mut named: Vec<usize>,
        scores: &[f32],
        is_in_report: bool,
    ) {
        let share = if name.form == Form::Possible { POSSIBLE_SHARE } else { 1.0 };
        let mut files = Vec::from_iter(named.iter().map(|&at| index.file_number(at)));
        files.dedup();
        let strength = share * name.weight / files.len() as f32;
        for &file in &files {
            // Several names count for more than one, but never for more than 1 together.
            let declares = &mut self.by_file.entry(file).or_default()[Signal::Declares];
            *declares += (1.0 - *declares) * strength;
        }
        if name.form == Form::Possible || is_in_report && named.len() > MAX_NAMESAKES {
            return;
        }
        named.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        named
            .into_iter()
            .take(MAX_NAMESAKES)
            .for_each(|symbol| self.pin(Spot { symbol, line: None }));
    }
}

/// The symbols that the longest possible end of `dotted` names. The source's own hide those of tests.
///
/// It also says whether that is a guess, as the `add` of an unknown `basket.add` is.
fn named(index: &SymbolIndex, dotted: &str) -> Result<(Vec<usize>, bool), Error> {
    const MAX_PARTS: usize = 4;
    let starts = [0].into_iter().chain(dotted.match_indices('.').map(|(dot, _)| dot + 1));
    let starts = Vec::from_iter(starts);
    for &start in &starts[starts.len().saturating_sub(MAX_PARTS)..] {
        let mut found = index.named(&dotted[start..])?;
        found.retain(|&at| {
            !matches!(index.kind(at), SymbolKind::Module | SymbolKind::Section)
                && is_named(index, at, &dotted[start..])
        });
        // What stands before the name may be its module, as in `tax.rate`.
        let module = dotted[..start].rsplit('.').nth(1).unwrap_or_default();
        let is_in_module = |at: &usize| {
            index.file_of(*at).path.as_str().split(['/', '.']).any(|part| part == module)
        };
        let is_own = |at: &usize| index.role(*at) == Role::Src;
        for is_preferred in [&is_own as &dyn Fn(&usize) -> bool, &is_in_module] {
            if found.iter().any(is_preferred) {
                found.retain(is_preferred);
            }
        }
        if !found.is_empty() {
            let is_plain = words::split(&dotted[start..]).nth(1).is_none();
            let is_guess =
                start > 0 && is_plain && found.len() > 1 && !found.iter().any(is_in_module);
            return Ok((found, is_guess));
        }
    }
    Ok((Vec::new(), false))
}

fn is_named(index: &SymbolIndex, at: usize, dotted: &str) -> bool {
    let owners = index.entry(at).qualified_name.strip_suffix(dotted);
    owners.is_some_and(|it| it.is_empty() || it.ends_with('.'))
}
