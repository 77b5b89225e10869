//! Reads the condition of an `#if`.

use kg_model::preprocessor::{Operator, Term, Test};

use super::lexer::Token;

const MAX_NESTING: usize = 64;

/// Each with its marks and how tightly it binds. A longer one comes before its own start.
const OPERATORS: &[(&[&str], u8, Operator)] = &[
    (&["|", "|"], 1, Operator::Or),
    (&["&", "&"], 2, Operator::And),
    (&["=", "="], 4, Operator::Equal),
    (&["!", "="], 4, Operator::Unequal),
    (&["<", "<"], 6, Operator::ShiftLeft),
    (&[">", ">"], 6, Operator::ShiftRight),
    (&["<", "="], 5, Operator::AtMost),
    (&[">", "="], 5, Operator::AtLeast),
    (&["<"], 5, Operator::Less),
    (&[">"], 5, Operator::Greater),
    (&["|"], 3, Operator::BitOr),
    (&["&"], 3, Operator::BitAnd),
    (&["+"], 7, Operator::Add),
    (&["-"], 7, Operator::Subtract),
    (&["*"], 8, Operator::Multiply),
];

/// `None` for a directive that neither starts nor ends a branch.
pub(super) fn test_of(keyword: &str, rest: &[Token<'_>]) -> Option<Test> {
    let defined = || Term::Defined(rest.first().map_or("", |it| it.text).into());
    Some(match keyword {
        "if" | "elif" => {
            let mut reader = Reader { terms: Vec::new(), rest, depth: 0 };
            reader.binary(0);
            Test(reader.terms)
        }
        "ifdef" | "elifdef" => Test(vec![defined()]),
        "ifndef" | "elifndef" => Test(vec![defined(), Term::Not]),
        "else" | "endif" => Test::constant(true),
        _ => return None,
    })
}

struct Reader<'a> {
    terms: Vec<Term>,
    rest: &'a [Token<'a>],
    depth: usize,
}

impl<'a> Reader<'a> {
    fn binary(&mut self, looser: u8) {
        self.unary();
        let is_next = |rest: &[Token<'_>], marks: &[&str]| {
            rest.iter().map(|it| it.text).take(marks.len()).eq(marks.iter().copied())
        };
        while let Some(&(marks, strength, operator)) =
            OPERATORS.iter().find(|it| is_next(self.rest, it.0))
            && strength > looser
        {
            self.rest = &self.rest[marks.len()..];
            self.binary(strength);
            self.terms.push(Term::Binary(operator));
        }
    }

    fn unary(&mut self) {
        let Some(token) = self.next().filter(|_| self.depth < MAX_NESTING) else {
            return self.terms.push(Term::Number(0));
        };
        self.depth += 1;
        match token.text {
            sign @ ("!" | "-") => {
                self.unary();
                self.terms.push(if sign == "!" { Term::Not } else { Term::Negate });
            }
            "(" => {
                self.binary(0);
                self.next();
            }
            "defined" => {
                let name = self.arguments().or_else(|| self.next());
                self.terms.push(Term::Defined(name.map_or("", |it| it.text).into()));
            }
            word => match self.arguments() {
                Some(first) => {
                    self.terms.extend([Term::operand(first.text), Term::Call(word.into())]);
                }
                None => self.terms.push(Term::operand(word)),
            },
        }
        self.depth -= 1;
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
