//! Decides, for one file of a report, which functions ran during which tests.
//!
//! In Python and JavaScript a function's first line runs when the function is declared. So only a
//! line of its body shows that it was called, or the report's own count of its calls.

use kg_languages::HasSpec;
use kg_model::{FileFacts, SymbolIx};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::fit::simple_name;
use super::formats::{Format, Item};
use super::overview::FileOverview;
use super::own_lines::{OwnLines, functions, last_head_line};
use super::source::{Source, StatementLine};

/// What was running when a line ran: one of the two constants, or a test from [`FIRST_TEST`] on.
pub(super) type Context = u32;
pub(super) const OUTSIDE_TESTS: Context = 0;
pub(super) const UNKNOWN_TEST: Context = 1;
pub(super) const FIRST_TEST: Context = 2;

pub(super) struct Attribution<'f> {
    facts: &'f FileFacts,
    own: OwnLines<'f>,
    /// For each line from line 0 on, the executable line that it counts as, or 0.
    counts_as: Vec<u32>,
    /// The symbol that each executable line shows to have run.
    shows: Vec<Option<SymbolIx>>,
    has_run: RoaringBitmap,
    symbols: Vec<Tally>,
    /// The lines and names under which the report counts a function's calls.
    counted: FxHashMap<u32, Vec<(Option<&'f str>, SymbolIx)>>,
}

#[derive(Clone, Default)]
struct Tally {
    /// Those in which one of its lines ran.
    contexts: RoaringBitmap,
    /// Those in which it was called, if the report counts that.
    calls: Option<RoaringBitmap>,
    /// Its whole body is on the line that declares it, as in `def one(): return 1`.
    is_one_line: bool,
}

/// What a report shows of one function or module.
pub(super) struct Measured {
    pub symbol: SymbolIx,
    pub lines: u32,
    pub lines_run: Vec<u32>,
    /// `None` if the report cannot tell whether it was called.
    pub contexts: Option<RoaringBitmap>,
}

impl<'f> Attribution<'f> {
    pub fn new(file: &FileOverview, text: &str, facts: &'f FileFacts, format: Format) -> Self {
        let source = Source::new(text, facts);
        let counts_as = executable_lines(file, &source, format);
        let mut attribution = Self {
            facts,
            own: OwnLines::of(facts),
            shows: vec![None; counts_as.len()],
            counts_as,
            has_run: RoaringBitmap::new(),
            symbols: vec![Tally::default(); facts.symbols.len()],
            counted: FxHashMap::default(),
        };
        attribution.divide_lines(format);
        attribution.find_counted(file);
        attribution
    }

    pub fn add(&mut self, item: Item, context: Context) {
        match item {
            Item::Line { line, has_run: true } | Item::Traced(line) => self.run(line, context),
            Item::Block { start, end, has_run: true } => {
                let last = end.0.min(self.counts_as.len() as u32);
                (start.0..=last).for_each(|line| self.run(line, context));
            }
            Item::Function { name, line, has_run: Some(true) } => {
                for &(own_name, symbol) in self.counted.get(&line).into_iter().flatten() {
                    if own_name.map_or(!is_initialiser(name), |it| it == simple_name(name)) {
                        self.symbols[symbol.index()].calls.get_or_insert_default().insert(context);
                    }
                }
            }
            _ => {}
        }
    }

    /// `has_tests` says whether the report tells tests from what ran outside them.
    pub fn finish(self, has_tests: bool) -> Vec<Measured> {
        let mut lines = vec![(0, Vec::new()); self.symbols.len()];
        for (line, symbol) in (0..).zip(&self.shows).filter_map(|(at, it)| Some((at, (*it)?))) {
            let (count, run) = &mut lines[symbol.index()];
            *count += 1;
            run.extend(self.has_run.contains(line).then_some(line));
        }
        let counts_calls = !self.counted.is_empty() && declarations_run(self.facts);
        let mut declaring = FxHashMap::default();
        let measured = lines.into_iter().enumerate().filter_map(|(at, (lines, mut lines_run))| {
            let (symbol, tally) = (SymbolIx::new(at), &self.symbols[at]);
            let contexts = match &tally.calls {
                Some(calls) => Some(calls.clone()),
                None if lines == 0 && symbol != SymbolIx::MODULE => return None,
                // V8 leaves some functions out of its counts, and then takes their lines for run.
                None if counts_calls && symbol != SymbolIx::MODULE => {
                    tally.contexts.is_empty().then(RoaringBitmap::new)
                }
                None if tally.is_one_line => {
                    let outer = self.function_around(symbol);
                    let declaring = declaring.entry(outer).or_insert_with(|| self.declaring(outer));
                    calls_of_one_line(&tally.contexts, declaring, has_tests)
                }
                None => Some(tally.contexts.clone()),
            };
            match contexts.as_ref().is_some_and(|it| !it.is_empty()) {
                true if lines_run.is_empty() => lines_run.push(self.facts[symbol].position.line),
                true => {}
                false => lines_run.clear(),
            }
            Some(Measured {
                symbol,
                lines: lines.max(tally.calls.is_some().into()),
                lines_run,
                contexts,
            })
        });
        measured.collect()
    }

    fn run(&mut self, line: u32, context: Context) {
        let line = self.counts_as.get(line as usize).copied().unwrap_or(0);
        if let Some(symbol) = self.shows[line as usize] {
            self.has_run.insert(line);
            self.symbols[symbol.index()].contexts.insert(context);
        }
    }

    fn divide_lines(&mut self, format: Format) {
        let facts = self.facts;
        // A Go profile has no block for a declaration.
        let declarations_run = declarations_run(facts) && format != Format::GoProfile;
        let is_executable =
            |line: u32| line > 0 && self.counts_as.get(line as usize) == Some(&line);
        for line in (1..self.shows.len() as u32).filter(|&line| is_executable(line)) {
            self.shows[line as usize] = Some(self.own.owner(line));
        }
        // Inner functions come first, so that a line of two heads passes through both.
        for (at, function) in Vec::from_iter(functions(facts)).into_iter().rev() {
            let is_local = function.parent.is_some_and(|it| facts[it].kind.is_function());
            if !declarations_run && !is_local {
                continue;
            }
            let (outer, head_end) = (self.function_around(at), last_head_line(function));
            let is_own = |line: u32| self.shows.get(line as usize) == Some(&Some(at));
            let is_one_line = !(head_end + 1..=function.end_line).any(is_own);
            self.symbols[at.index()].is_one_line = is_one_line;
            for line in function.start_line..=head_end {
                let is_body_too = is_one_line && line >= function.position.line;
                let shown = self.shows.get_mut(line as usize).filter(|it| **it == Some(at));
                shown.filter(|_| !is_body_too).into_iter().for_each(|it| *it = Some(outer));
            }
        }
    }

    /// Finds each function among those whose calls the report counts. Tools name functions in their
    /// own way, such as `(anonymous_3)`, so a function that is alone on its line takes any name.
    fn find_counted(&mut self, file: &FileOverview) {
        let mut named_on_line = FxHashMap::<u32, u32>::default();
        functions(self.facts)
            .for_each(|it| *named_on_line.entry(it.1.position.line).or_default() += 1);
        for (at, function) in functions(self.facts) {
            let [first, after] = [function.start_line, last_head_line(function) + 1];
            let on_head = file.functions.range((first, "".into())..(after.max(first), "".into()));
            let counted = || on_head.clone().filter(|it| *it.1).map(|it| it.0);
            let named = counted().find(|(_, name)| simple_name(name) == function.name);
            // A function in a decorator's arguments stands above the name.
            let line = function.position.line;
            let other = counted().find(|it| it.0 >= line && !is_initialiser(&it.1));
            if let Some((line, _)) = named.or(other.filter(|_| named_on_line[&line] == 1)) {
                let name = named.map(|_| function.name.as_str());
                self.counted.entry(*line).or_default().push((name, at));
                self.symbols[at.index()].calls = Some(RoaringBitmap::new());
            }
        }
    }

    /// The contexts in which `outer` ran, and so declared the functions in it.
    fn declaring(&self, outer: SymbolIx) -> RoaringBitmap {
        let tally = &self.symbols[outer.index()];
        if !tally.contexts.is_empty() {
            return tally.contexts.clone();
        }
        // A module may consist of one-line functions only. Importing it runs the line of each.
        let inner = functions(self.facts).filter(|it| self.function_around(it.0) == outer);
        let inner =
            inner.map(|it| &self.symbols[it.0.index()].contexts).filter(|it| !it.is_empty());
        inner.cloned().reduce(|all, next| all & next).unwrap_or_default()
    }

    fn function_around(&self, symbol: SymbolIx) -> SymbolIx {
        let mut parents =
            std::iter::successors(self.facts[symbol].parent, |&it| self.facts[it].parent);
        parents.find(|&it| self.facts[it].kind.is_function()).unwrap_or(SymbolIx::MODULE)
    }
}

fn declarations_run(facts: &FileFacts) -> bool {
    facts.language.family().spec().tests.declarations_run
}

/// V8 counts the initialisers of a class's fields as a function, such as `<static_initializer>`.
fn is_initialiser(name: &str) -> bool {
    name.starts_with('<')
}

/// A one-line function was surely called where its line ran and the code around it did not. A test
/// in which both ran may have called it too, and is kept so that it is not missed.
fn calls_of_one_line(
    line_ran: &RoaringBitmap,
    declaring: &RoaringBitmap,
    has_tests: bool,
) -> Option<RoaringBitmap> {
    let (sure, mut possible) = (line_ran - declaring, line_ran & declaring);
    if has_tests {
        possible.remove(OUTSIDE_TESTS);
    }
    (!sure.is_empty() || possible.is_empty()).then(|| sure | possible)
}

/// For each line from line 0 on, the executable line that it counts as, or 0.
fn executable_lines(file: &FileOverview, source: &Source, format: Format) -> Vec<u32> {
    let lines = 0..=source.line_count();
    if matches!(format, Format::CoveragePy | Format::CoveragePyJson) {
        let is_executable = |line| format == Format::CoveragePy || file.listed.contains(line);
        let first_line = |(line, statement)| match statement {
            _ if file.listed.contains(line) => line,
            StatementLine::Of(first) if is_executable(first) => first,
            _ => 0,
        };
        return lines.zip(source.statement_lines()).map(first_line).collect();
    }
    // V8 lists every line, and takes the `};` after a function that never ran for run. But the
    // closing brace of an empty Java method is its only line.
    let counts_brackets = !declarations_run(source.facts);
    let is_executable = |line| {
        file.listed.contains(line)
            && !source.is_comment(line)
            && !source.is_blank(line)
            && (counts_brackets || source.has_words(line))
    };
    lines.map(|line| if is_executable(line) { line } else { 0 }).collect()
}
