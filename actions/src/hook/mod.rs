//! What an agent's hooks do at each moment of its turn, whichever client runs them.

mod findings;
mod tests_to_run;

use kg_project::{SessionFile, TreeState, Worktree};
use kg_queries::Index;
use kg_queries::breakage::{RuleBreak, broken_uses, new_cycles, rule_breaks};
use kg_reply::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

use self::findings::Findings;

/// No message of a hook is longer.
const MAX_TOKENS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The user has sent a prompt. What changed until now is not the agent's doing.
    Prompt,
    Edit,
    /// The agent is about to end its turn.
    Finish,
    /// As `Finish`, but a hook has sent the agent back to work once already.
    FinishAgain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hooked {
    Done,
    /// There is no index, and no process is building one.
    NeedsIndex,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    /// The tree when a hook last looked. The next edit is compared with it, so nothing is said twice.
    tree: Option<TreeState>,
    /// The violations of that tree. `None` if they could not be worked out.
    breaks: Option<Vec<RuleBreak>>,
    /// `HEAD` when the turn began.
    start: Option<String>,
    settled: Settled,
}

/// The code for which no tests need to be named.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Settled {
    #[default]
    Unknown,
    /// The turn began without an index, and the agent has edited nothing since.
    UntilEdited,
    Hash(u64),
}

struct Session<'a> {
    index: &'a Index,
    file: SessionFile,
    memory: Memory,
}

/// `tell` is given the whole message each time that it grows, so that a caller whose time is up can
/// use the last one.
pub fn run_hook(
    index: &Index,
    session: &str,
    moment: Moment,
    tell: &dyn Fn(String),
) -> Result<Hooked, Error> {
    let project = index.project();
    let mut file = project.session_file(session)?;
    let mut session = Session { index, memory: file.read().unwrap_or_default(), file };
    let head = Worktree::enclosing(index.root()).and_then(|it| it.head().commit);
    let memory = &mut session.memory;
    if moment == Moment::Prompt || memory.start.is_none() {
        memory.start = head;
    }
    match (moment, memory.settled) {
        (Moment::Prompt, _) => memory.settled = Settled::UntilEdited,
        (Moment::Edit, Settled::UntilEdited) => memory.settled = Settled::Unknown,
        _ => {}
    }
    session.save()?;
    let Some(indexed) = project.indexed_tree() else {
        return Ok(if project.is_being_indexed() { Hooked::Done } else { Hooked::NeedsIndex });
    };
    match moment {
        Moment::Prompt => session.begin_turn()?,
        Moment::Edit => session.after_edit(indexed, tell)?,
        Moment::Finish => session.finish(tell)?,
        Moment::FinishAgain => {
            session.memory.settled = Settled::Hash(project.tree_now()?.hash_of_code());
            session.save()?;
        }
    }
    Ok(Hooked::Done)
}

impl Session<'_> {
    fn begin_turn(&mut self) -> Result<(), Error> {
        let tree = self.index.project().tree_now()?;
        self.memory.settled = Settled::Hash(tree.hash_of_code());
        if self.memory.tree.as_ref() != Some(&tree) || self.memory.breaks.is_none() {
            (self.memory.tree, self.memory.breaks) = (Some(tree), None);
            self.save()?;
            self.memory.breaks = Some(rule_breaks(self.index)?);
        }
        self.save()
    }

    fn after_edit(&mut self, indexed: TreeState, tell: &dyn Fn(String)) -> Result<(), Error> {
        let (project, start) = (self.index.project(), self.memory.start.as_deref());
        // A server may have indexed the edit already, so the last index is the last choice.
        let earlier = self.memory.tree.take().or_else(|| project.tree_at(start?).ok());
        let earlier = earlier.unwrap_or(indexed);
        let change = project.change_since(&earlier)?;
        let mut findings = Findings::default();
        if let Some(trees) = &change.trees {
            (findings.uses, findings.cycles) = (broken_uses(trees), new_cycles(trees));
        }
        self.memory.tree = Some(change.state.clone());
        self.save()?;
        findings.message().into_iter().for_each(tell);
        if change.is_unfinished || change.state == earlier {
            return Ok(());
        }

        // Rules come last, because they wait for the graph.
        let breaks = rule_breaks(self.index)?;
        let is_new = |it: &&RuleBreak| match &self.memory.breaks {
            Some(known) => !known.iter().any(|earlier| it.continues(earlier)),
            None => it.file.as_ref().is_some_and(|file| !earlier.agrees_on(&change.state, file)),
        };
        findings.breaks = breaks.iter().filter(is_new).cloned().collect();
        self.memory.breaks = Some(breaks);
        self.save()?;
        findings.message().into_iter().for_each(tell);
        Ok(())
    }

    fn finish(&mut self, tell: &dyn Fn(String)) -> Result<(), Error> {
        let now = Settled::Hash(self.index.project().tree_now()?.hash_of_code());
        let is_settled = [now, Settled::UntilEdited].contains(&self.memory.settled);
        let Some(start) = self.memory.start.as_deref().filter(|_| !is_settled) else {
            return Ok(());
        };
        let message = tests_to_run::message(&self.index.refresh(&|_| {})?, start)?;
        self.memory.settled = now;
        self.save()?;
        message.into_iter().for_each(tell);
        Ok(())
    }

    /// A hook that cannot remember must stay silent, or it would say the same after every edit.
    fn save(&mut self) -> Result<(), Error> {
        self.file.write(&self.memory).map_err(|cause| {
            Error::new(ErrorKind::Failed, format!("cannot save the session: {cause}"))
                .with_advice("make room for kg's cache")
        })
    }
}
