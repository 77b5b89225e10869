//! Which branches of C's `#if` a build takes.
//!
//! A file's facts are those of the default build: Linux on x86-64, with every feature on. They also
//! keep its directives, so that linking can judge them again with the flags of the real build.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Name;

/// What the compiler itself defines. A project's own macros never belong here.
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
    ("__has_include", 1),
    ("true", 1),
];
/// How Autoconf, CMake and Kconfig name what a build has.
const FEATURE_PREFIXES: &[&str] = &["HAVE_", "CONFIG_"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub line: u32,
    pub kind: DirectiveKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DirectiveKind {
    If(Test),
    /// `#elif`, or `#else` with a test that always holds.
    Else(Test),
    End,
    Set(Setting),
}

/// A `#define` or an `#undef`, or the `-D` or `-U` flag that does the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Setting {
    pub name: Name,
    /// The first token of its body. `None` undefines it.
    pub value: Option<Name>,
}

/// A condition in postfix order, which needs no recursion however deep it nests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test(pub Vec<Term>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Term {
    Number(i64),
    /// The macro's value, or 0.
    Value(Name),
    Defined(Name),
    /// A call of a macro. An unknown one has the value of its argument, as `IS_ENABLED(CONFIG_X)` does.
    Call(Name),
    Not,
    Negate,
    Binary(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operator {
    Or,
    And,
    BitOr,
    BitAnd,
    Equal,
    Unequal,
    Less,
    Greater,
    AtMost,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
}

/// The macros that are known at one place in a file. Any other is undefined, except that a feature
/// macro such as `HAVE_ZLIB` counts as 1.
pub struct Macros<'a> {
    values: HashMap<&'a str, Option<i64>>,
}

/// The lines that a build with these flags leaves out, in order.
pub fn lines_left_out(
    directives: &[Directive],
    flags: &[Setting],
    is_cpp: bool,
) -> Vec<RangeInclusive<u32>> {
    let mut macros = Macros::new(is_cpp);
    flags.iter().for_each(|flag| macros.set(&flag.name, flag.value.as_deref()));
    // For each open conditional, whether it has taken a branch.
    let mut open = Vec::new();
    let (mut left_out, mut since) = (Vec::new(), None);
    for Directive { line, kind } in directives {
        match kind {
            DirectiveKind::Set(Setting { name, value }) => {
                if since.is_none() {
                    macros.set(name, value.as_deref());
                }
                continue;
            }
            DirectiveKind::If(_) => open.push(false),
            DirectiveKind::Else(_) | DirectiveKind::End => {}
        }
        let depth = open.len();
        if let Some((_, first)) = since.take_if(|(began, _)| *began == depth)
            && first < *line
        {
            left_out.push(first..=line - 1);
        }
        match (kind, open.last_mut()) {
            (DirectiveKind::If(test) | DirectiveKind::Else(test), Some(has_taken)) => {
                let is_taken = !*has_taken && macros.holds(test);
                *has_taken |= is_taken;
                since = since.or((!is_taken).then_some((depth, line + 1)));
            }
            _ => _ = open.pop(),
        }
    }
    left_out
}

impl<'a> Macros<'a> {
    pub fn new(is_cpp: bool) -> Self {
        let language = is_cpp.then_some(("__cplusplus", 201_703));
        let known = PLATFORM.iter().copied().chain(language);
        Self { values: known.map(|(name, value)| (name, Some(value))).collect() }
    }

    /// A body that is neither a number nor a known macro counts as 1, as in `#define MODE fast`.
    pub fn set(&mut self, name: &'a str, body: Option<&str>) {
        let value = body.map(|body| number(body).or_else(|| self.value(body)).unwrap_or(1));
        self.values.insert(name, value);
    }

    pub fn holds(&self, test: &Test) -> bool {
        let mut stack = Vec::<i64>::new();
        for term in &test.0 {
            let mut operand = || stack.pop().unwrap_or(0);
            let value = match term {
                Term::Number(number) => *number,
                Term::Value(name) => self.value(name).unwrap_or(0),
                Term::Defined(name) => self.value(name).is_some().into(),
                Term::Call(name) => self.value(name).unwrap_or(operand()),
                Term::Not => (operand() == 0).into(),
                Term::Negate => operand().wrapping_neg(),
                Term::Binary(operator) => {
                    let right = operand();
                    operator.apply(operand(), right)
                }
            };
            stack.push(value);
        }
        stack.last().is_some_and(|&value| value != 0)
    }

    fn value(&self, name: &str) -> Option<i64> {
        let is_feature = || FEATURE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        self.values.get(name).copied().unwrap_or_else(|| is_feature().then_some(1))
    }
}

impl Test {
    pub fn constant(holds: bool) -> Self {
        Self(vec![Term::Number(holds.into())])
    }

    /// The macros that it asks about.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|term| match term {
            Term::Value(name) | Term::Defined(name) | Term::Call(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl Term {
    /// A number or a macro, as it is written.
    pub fn operand(text: &str) -> Self {
        number(text).map_or_else(|| Self::Value(text.into()), Self::Number)
    }
}

impl Operator {
    fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Or => (a != 0 || b != 0).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::BitOr => a | b,
            Self::BitAnd => a & b,
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::Greater => (a > b).into(),
            Self::AtMost => (a <= b).into(),
            Self::AtLeast => (a >= b).into(),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
        }
    }
}

fn number(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.strip_prefix("0x") {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
        None => digits.parse().ok(),
    }
}
