//! Finds the symbol of a test from the name that a runner gave it.

use kg_languages::HasSpec;
use kg_model::{FileIx, Flag, Role, SourceFile, Symbol, SymbolIx, SymbolRef};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::ladder::Ladder;
use crate::path_mapping::{Namesakes, Overlap};

/// pytest-cov appends one of these to a test's id.
const PHASES: [&str; 3] = ["|setup", "|run", "|teardown"];
/// The [`NamedTest::case`] of a name that means the whole of its symbol.
pub(super) const WHOLE: u32 = 0;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct NamedTest {
    pub symbol: SymbolRef,
    /// A hash of what the name says beyond the symbol, such as the `[2]` of `test_add[2]`.
    pub case: u32,
}

pub(super) struct TestNames<'t, 'a> {
    ladder: &'t Ladder<'a>,
    /// The functions, types and modules of test code, by the last word of their name.
    by_word: FxHashMap<&'a str, Vec<SymbolRef>>,
}

/// What decides between namesakes.
#[derive(Clone, Copy)]
pub(super) struct Preference<'p, 'a> {
    pub namesakes: &'p Namesakes<'a>,
    /// How close a test's file is to the files of the report. More is closer.
    pub closeness: &'p dyn Fn(FileIx) -> usize,
}

impl<'t, 'a> TestNames<'t, 'a> {
    pub fn of(ladder: &'t Ladder<'a>) -> Self {
        let mut by_word = FxHashMap::<_, Vec<_>>::default();
        for (file, source) in ladder.files().iter().enumerate() {
            for (at, symbol) in source.facts.symbols.iter().enumerate() {
                let word = match at {
                    0 => words(source.path.stem()).last(),
                    _ if symbol.kind.is_function() || symbol.kind.is_type() => {
                        words(&symbol.name).last()
                    }
                    _ => None,
                };
                if let Some(word) = word.filter(|_| is_test_code(source, symbol)) {
                    let found = SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(at) };
                    by_word.entry(word).or_default().push(found);
                }
            }
        }
        Self { ladder, by_word }
    }

    /// The test itself, else its class, else its file's module. `None` if several fit equally.
    pub fn find(&self, name: &str, preference: Preference) -> Option<NamedTest> {
        let find =
            |name| self.by_path(name, preference).or_else(|| self.by_words(name, preference));
        // `coverage run --context=linux` gives `linux|test_cart.test_add`.
        let labelled = name.split_once('|').filter(|(label, _)| !label.contains(['[', '(']));
        labelled.and_then(|(_, name)| find(name)).or_else(|| find(name))
    }

    /// For a name that may not be a test's at all, such as that of a report's file.
    pub fn find_exactly(&self, name: &str, preference: Preference) -> Option<NamedTest> {
        let found = self.find(name, preference).filter(|it| it.case == WHOLE)?;
        let file = &self.ladder.files()[found.symbol.file.index()];
        let symbol = &file.facts[found.symbol.symbol];
        let is_case = |it: &Symbol| it.flags.has(Flag::TestCase);
        let is_test = match symbol.kind.is_type() {
            true => !symbol.bases.is_empty() || file.facts.symbols.iter().any(is_case),
            false => is_case(symbol) || found.symbol.symbol == SymbolIx::MODULE,
        };
        (is_test && is_test_code(file, symbol)).then_some(found)
    }

    /// Reads `tests/test_cart.py::TestCart::test_add[2]`, or a path alone.
    fn by_path(&self, name: &str, preference: Preference) -> Option<NamedTest> {
        let (path, rest) = name.split_once("::").unwrap_or((name, ""));
        let path = path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let files = preference.namesakes.of_path(path).iter().filter_map(|file| {
            let (overlap, at) = (Overlap::of(path, file), self.ladder.file_at(file)?);
            let rank =
                (overlap.shared.len(), (preference.closeness)(at), overlap.folder.is_empty());
            overlap.is_one_sided().then_some((rank, at))
        });
        let file = only_best(files)?;
        let symbols = &self.ladder.files()[file.index()].facts.symbols;
        let (named, arguments) = split_arguments(rest);
        let parts: Vec<_> = words(named).collect();
        let found = (1..=parts.len()).rev().find_map(|length| {
            // Of two functions with one name, the later replaces the earlier.
            let at = symbols.iter().rposition(|it| {
                (it.kind.is_function() || it.kind.is_type())
                    && parts[length - 1] == words(&it.name).last().unwrap_or_default()
                    && words(&it.qualified_name).eq(parts[..length].iter().copied())
            });
            Some((SymbolIx::new(at?), length))
        });
        let (symbol, length) = found.unwrap_or((SymbolIx::MODULE, 0));
        let symbol = SymbolRef { file, symbol };
        Some(NamedTest { symbol, case: case_of(&parts[length..], arguments) })
    }

    /// Reads `tests.test_cart.TestCart.test_add`, `shop.CartTest#adds` or `TestAdd/empty`.
    fn by_words(&self, name: &str, preference: Preference) -> Option<NamedTest> {
        let (named, arguments) = split_arguments(name);
        let parts: Vec<_> = words(named).collect();
        for length in (1..=parts.len()).rev() {
            let candidates = self.by_word.get(parts[length - 1]).into_iter().flatten();
            let ranked = candidates.filter_map(|&symbol| {
                // In Java, `CartTest` is both a class and a file.
                let is_declared = symbol.symbol != SymbolIx::MODULE;
                let shared = self.shared_words(symbol, &parts[..length])?;
                Some(((shared, (preference.closeness)(symbol.file), is_declared), symbol))
            });
            let ranked: Vec<_> = ranked.collect();
            if !ranked.is_empty() {
                let case = case_of(&parts[length..], arguments);
                return only_best(ranked.into_iter()).map(|symbol| NamedTest { symbol, case });
            }
        }
        None
    }

    /// How many words `parts` shares with a full name of the symbol, if one is the end of the other.
    fn shared_words(&self, at: SymbolRef, parts: &[&str]) -> Option<usize> {
        let file = &self.ladder.files()[at.file.index()];
        let folder = file.path.folder();
        let module = || words(folder.as_str()).chain(words(file.path.stem())).collect::<Vec<_>>();
        let (mut scopes, mut own) = (vec![module()], Vec::new());
        if at.symbol != SymbolIx::MODULE {
            own.extend(words(&file.facts[at.symbol].qualified_name));
            scopes.extend(file.facts.package.as_deref().map(|name| words(name).collect()));
            // C# names a test by a namespace, which need not match its path.
            scopes.extend(file.facts.shared_scopes.iter().map(|it| words(&it.1).collect()));
            if file.facts.language.family().spec().structure.package_is_folder {
                scopes.push(words(folder.as_str()).collect());
            }
        }
        let shared = scopes.into_iter().filter_map(|mut full| {
            full.extend(&own);
            (full.ends_with(parts) || parts.ends_with(&full)).then(|| full.len().min(parts.len()))
        });
        shared.max()
    }
}

/// A test's name without the part of its run that it was measured in.
pub(super) fn without_phase(name: &str) -> &str {
    PHASES.iter().find_map(|phase| name.strip_suffix(phase)).unwrap_or(name)
}

fn is_test_code(file: &SourceFile, symbol: &Symbol) -> bool {
    file.role == Role::Test || symbol.is_test
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(['.', ':', '/', '\\', '#', '$']).filter(|word| !word.is_empty())
}

fn split_arguments(name: &str) -> (&str, &str) {
    name.split_at(name.find(['[', '(']).unwrap_or(name.len()))
}

fn case_of(unmatched: &[&str], arguments: &str) -> u32 {
    match (unmatched, arguments) {
        ([], "" | "()") => WHOLE,
        _ => (xxh3_64((unmatched.join(".") + arguments).as_bytes()) as u32).max(WHOLE + 1),
    }
}

fn only_best<R: Ord + Copy, T>(ranked: impl Iterator<Item = (R, T)>) -> Option<T> {
    let mut ranked: Vec<_> = ranked.collect();
    let best = ranked.iter().map(|it| it.0).max()?;
    ranked.retain(|it| it.0 == best);
    ranked.pop().filter(|_| ranked.is_empty()).map(|it| it.1)
}
