//! Whether the default build takes an `#if`: that for Linux on x86-64, with every feature on.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};

const PLATFORM: &[(&str, i64)] = &[
    ("__linux__", 1),
    ("__linux", 1),
    ("__unix__", 1),
    ("__unix", 1),
    ("__x86_64__", 1),
    ("__LP64__", 1),
    ("__GNUC__", 12),
    ("__STDC__", 1),
    ("__STDC_VERSION__", 201_710),
    ("__KERNEL__", 1),
    ("__has_include", 1),
    ("true", 1),
];
/// How Autoconf, CMake and Kconfig name what a build has.
const FEATURE_PREFIXES: &[&str] = &["HAVE_", "CONFIG_"];
const MAX_NESTING: usize = 64;

/// The macros that the file has defined so far. One that it has not is taken to be undefined.
pub(super) struct Macros<'s> {
    values: FxHashMap<&'s str, i64>,
}

impl<'s> Macros<'s> {
    pub fn new(is_cpp: bool) -> Self {
        let language = is_cpp.then_some(("__cplusplus", 201_703));
        Self { values: PLATFORM.iter().copied().chain(language).collect() }
    }

    pub fn define(&mut self, name: &'s str, value: Option<&Token<'_>>) {
        self.values.insert(name, value.and_then(|it| self.operand(it)).unwrap_or(1));
    }

    pub fn undefine(&mut self, name: &str) {
        self.values.remove(name);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    pub fn holds(&self, condition: &[Token<'_>]) -> bool {
        Reader { macros: self, rest: condition, depth: 0 }.binary(0) != 0
    }

    fn value(&self, name: &str) -> Option<i64> {
        let is_feature = || FEATURE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        self.values.get(name).copied().or_else(|| is_feature().then_some(1))
    }

    fn operand(&self, token: &Token<'_>) -> Option<i64> {
        let digits = token.text.trim_end_matches(['u', 'U', 'l', 'L']);
        match (token.kind, digits.strip_prefix("0x")) {
            (Kind::Word, _) => self.value(token.text),
            (_, Some(hexadecimal)) => i64::from_str_radix(hexadecimal, 16).ok(),
            (_, None) => digits.parse().ok(),
        }
    }
}

struct Reader<'a, 's> {
    macros: &'a Macros<'s>,
    rest: &'a [Token<'a>],
    depth: usize,
}

type Operator = (&'static [&'static str], u8, fn(i64, i64) -> i64);

/// Each with its marks and how tightly it binds. A longer one comes before its own start.
const OPERATORS: &[Operator] = &[
    (&["|", "|"], 1, |a, b| i64::from(a != 0 || b != 0)),
    (&["&", "&"], 2, |a, b| i64::from(a != 0 && b != 0)),
    (&["=", "="], 4, |a, b| i64::from(a == b)),
    (&["!", "="], 4, |a, b| i64::from(a != b)),
    (&["<", "<"], 6, |a, b| a.wrapping_shl(b as u32)),
    (&[">", ">"], 6, |a, b| a.wrapping_shr(b as u32)),
    (&["<", "="], 5, |a, b| i64::from(a <= b)),
    (&[">", "="], 5, |a, b| i64::from(a >= b)),
    (&["<"], 5, |a, b| i64::from(a < b)),
    (&[">"], 5, |a, b| i64::from(a > b)),
    (&["|"], 3, |a, b| a | b),
    (&["&"], 3, |a, b| a & b),
    (&["+"], 7, i64::wrapping_add),
    (&["-"], 7, i64::wrapping_sub),
    (&["*"], 8, i64::wrapping_mul),
];

impl<'a> Reader<'a, '_> {
    fn binary(&mut self, looser: u8) -> i64 {
        let mut left = self.unary();
        let is_next = |rest: &[Token<'_>], marks: &[&str]| {
            rest.iter().map(|it| it.text).take(marks.len()).eq(marks.iter().copied())
        };
        while let Some(&(marks, strength, apply)) =
            OPERATORS.iter().find(|it| is_next(self.rest, it.0))
            && strength > looser
        {
            self.rest = &self.rest[marks.len()..];
            left = apply(left, self.binary(strength));
        }
        left
    }

    fn unary(&mut self) -> i64 {
        let Some(token) = self.next().filter(|_| self.depth < MAX_NESTING) else { return 0 };
        self.depth += 1;
        let value = match token.text {
            "!" => i64::from(self.unary() == 0),
            "-" => self.unary().wrapping_neg(),
            "(" => (self.binary(0), self.next()).0,
            "defined" => {
                let name = self.arguments().or_else(|| self.next());
                i64::from(name.is_some_and(|name| self.macros.is_defined(name.text)))
            }
            // A test such as `IS_ENABLED(CONFIG_X)` goes by its argument.
            _ => {
                let argument = self.arguments().and_then(|it| self.macros.operand(it));
                self.macros.operand(token).or(argument).unwrap_or(0)
            }
        };
        self.depth -= 1;
        value
    }

    /// Skips a list in parentheses, and gives its first token.
    fn arguments(&mut self) -> Option<&'a Token<'a>> {
        self.rest.first().filter(|it| it.text == "(")?;
        let first = self.rest.get(1);
        while self.next().is_some_and(|it| it.text != ")") {}
        first
    }

    fn next(&mut self) -> Option<&'a Token<'a>> {
        self.rest.split_off_first()
    }
}
