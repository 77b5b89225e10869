//! The clauses of an `if`: which of them leave, and what is known in and after them.

use super::{Flow, Outcome};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// How many statements are looked at to learn whether a block leaves.
const MAX_EXIT_STATEMENTS: usize = 32;
/// How many of the failed conditions before a clause narrow types in it.
const MAX_FAILED_CONDITIONS: usize = 16;

/// A statement that decides whether the next one runs.
pub(crate) enum Control<'t> {
    Exit(Exit),
    /// A list of statements. Its last one decides.
    Block,
    /// The last clause is the `else`, even where none is written.
    If(Vec<Clause<'t>>),
}

/// What a jump leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// `return` or `throw`.
    Function,
    /// `break` or `continue`. The code after the loop can still run.
    Loop,
}

/// One way through an `if`.
#[derive(Clone, Copy)]
pub(crate) struct Clause<'t> {
    /// The outcome that selects it. An `else` has none.
    pub when: Option<Outcome<'t>>,
    pub body: Option<Node<'t>>,
}

impl<'t> Clause<'t> {
    /// A clause that runs if `condition` is true, or an `else` if there is no condition.
    pub fn new(condition: Option<Node<'t>>, body: Option<Node<'t>>) -> Self {
        Self { when: condition.map(|condition| (condition, true)), body }
    }

    /// Adds an empty `else` to clauses that lack one.
    pub fn with_else(clauses: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut clauses = Vec::from_iter(clauses);
        if clauses.last().is_none_or(|last| last.when.is_some()) {
            clauses.push(Self::new(None, None));
        }
        clauses
    }

    /// What is known once this clause has been passed over.
    fn skipped(&self) -> Option<Outcome<'t>> {
        self.when.map(|(condition, is_true)| (condition, !is_true))
    }
}

/// What is known in the clause at `index`: the earlier conditions failed, and its own did not.
pub(crate) fn outcomes_in<'t>(
    clauses: &[Clause<'t>],
    index: usize,
) -> impl Iterator<Item = Outcome<'t>> {
    let earlier = &clauses[index.saturating_sub(MAX_FAILED_CONDITIONS)..index];
    earlier.iter().filter_map(Clause::skipped).chain(clauses[index].when)
}

impl<L> Extractor<'_, L>
where
    Self: Flow,
{
    /// How a statement or a block leaves, if the code after it never runs next. An `if` leaves when
    /// all its clauses do: `if (a) return 1; else throw error;`.
    pub fn exit_of(body: Option<Node<'_>>) -> Option<Exit> {
        let (mut exit, mut pending) = (Exit::Function, vec![body?]);
        for _ in 0..MAX_EXIT_STATEMENTS {
            let Some(node) = pending.pop() else { return Some(exit) };
            match Self::as_control(node)? {
                Control::Exit(Exit::Function) => {}
                Control::Exit(Exit::Loop) => exit = Exit::Loop,
                Control::Block => pending.push(node.children().last()?),
                Control::If(clauses) => {
                    for clause in clauses {
                        pending.push(clause.body?);
                    }
                }
            }
        }
        None
    }

    /// What is known after an `if` because some of its clauses leave. `pet` is a `Dog` after both
    /// `if (!(pet instanceof Dog)) return;` and `if (pet instanceof Dog) feed(); else return;`.
    pub fn outcomes_after<'t>(clauses: &[Clause<'t>]) -> Vec<Outcome<'t>> {
        let stays = |clause: &Clause<'_>| Self::exit_of(clause.body).is_none();
        let first = clauses.iter().position(stays).unwrap_or(clauses.len());
        let (leaving, rest) = clauses.split_at(first);
        let only = rest.split_first().filter(|(_, later)| !later.iter().any(stays));
        let failed = leaving.iter().filter_map(Clause::skipped).take(MAX_FAILED_CONDITIONS);
        failed.chain(only.and_then(|(clause, _)| clause.when)).collect()
    }

    /// Narrows by the condition of `clause`, in its body and in the rest of `statement`. If its failure
    /// is among the outcomes `after` the statement, that holds to the end of the surrounding block.
    pub fn assume_clause(
        &mut self,
        statement: Node<'_>,
        clause: Clause<'_>,
        after: &[Outcome<'_>],
    ) {
        let (Some(taken), Some(skipped), Some(body)) = (clause.when, clause.skipped(), clause.body)
        else {
            return;
        };
        let block = statement.parent().filter(|_| after.contains(&skipped));
        self.assume(taken, body.start()..body.end());
        self.assume(skipped, body.end()..block.unwrap_or(statement).end());
    }

    /// Narrows the rest of the surrounding block by the condition of the only clause that does not
    /// leave. [`Self::assume_clause`] has done so for the conditions that failed.
    pub fn assume_after(&mut self, statement: Node<'_>, after: &[Outcome<'_>]) {
        if let (Some(&taken @ (_, true)), Some(block)) = (after.last(), statement.parent()) {
            self.assume(taken, statement.end()..block.end());
        }
    }
}
