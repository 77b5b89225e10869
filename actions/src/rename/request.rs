//! The arguments of a rename, and its steps.

use kg_model::occurrence::word_of;
use kg_model::{Place, Rung};
use kg_project::Analysis;
use kg_queries::target::Target;
use kg_queries::target::symbol::Symbol;
use kg_queries::{Context, Focus, Question};
use kg_reply::{Bounds, Coverage, Error};
use kg_resolvers::lsp::WaitLimit;
use kg_service::language_servers::{LspOptions, Pass, Servers};
use schemars::JsonSchema;
use serde::Deserialize;

use super::plan::Choice;
use super::refusals::refusal;
use super::tree::{Tree, changed_meanwhile};
use super::{Choices, Renamed};

/// Rename a symbol with its overrides and uses, as a proved diff; lists the places that need a decision
///
/// The renamed tree is linked in memory, and must have the same graph but for the name. While a
/// possible or unexplained use is neither included nor left, nothing is written and the status is 2.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct RenameRequest {
    /// The symbol
    #[arg(help = "An id, Type.method, a bare name, path::name or path:line")]
    target: String,
    /// Without its owner
    #[arg(value_name = "NEW", help = "The new name, without its owner")]
    new_name: String,
    /// Undecided places to rename: path:line, a glob or all
    #[arg(long, value_name = "PLACE")]
    #[serde(default)]
    include: Vec<String>,
    /// Those to keep
    #[arg(long, value_name = "PLACE", help = "Undecided places that keep the old name")]
    #[serde(default)]
    leave: Vec<String>,
    /// Apply the diff
    #[arg(long)]
    #[serde(default)]
    write: bool,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

impl Question for RenameRequest {
    type Answer = Renamed;

    const UNBOUNDED_ON_COMMAND_LINE: bool = true;

    /// A reply to a write has no budget, because it must not fail once files have changed.
    fn bounds(&self) -> Bounds {
        if self.write { Bounds { budget: Some(0), ..Bounds::default() } } else { self.bounds }
    }

    fn answer(&self, context: &Context) -> Result<Renamed, Error> {
        self.run(context, None)
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        Ok(Some(Focus::on_uses_of(&[self.symbol(context)?])))
    }
}

impl RenameRequest {
    /// With `lsp`, it first asks those servers about the undecided places.
    pub fn run(&self, context: &Context, lsp: Option<&LspOptions>) -> Result<Renamed, Error> {
        if self.write && !context.may_write() {
            let advice = "leave out `write` and apply the diff yourself, or have it started as `kg mcp --allow-write`";
            return Err(refusal("this server may not change files".to_owned(), advice));
        }
        let choices =
            Choices { include: Choice::parse(&self.include)?, leave: Choice::parse(&self.leave)? };
        let (symbol, analysis) = (self.symbol(context)?, context.project().analyse(&|_| {})?);
        let mut asked = Coverage::default();
        if let Some(options) = lsp {
            let none = Choices { include: Choice::parse(&[])?, leave: Choice::parse(&[])? };
            let doubts = self.planned(context, &analysis, &symbol, &none, |_, (_, plan)| {
                Ok(Vec::from_iter(plan.doubts.into_keys()))
            })?;
            asked = ask(context, &analysis, options, &doubts)?;
        }
        let finish =
            |tree: &Tree, planned| super::finish(context, tree, planned, &choices, self.write);
        let renamed = self.planned(context, &analysis, &symbol, &choices, finish)?;
        Ok(Renamed { coverage: renamed.coverage.and(asked.as_notes()), ..renamed })
    }

    fn symbol(&self, context: &Context) -> Result<Symbol, Error> {
        match Target::resolve(context, &self.target)? {
            Target::Symbol(symbol) => Ok(symbol),
            _ => Err(refusal(
                format!("`{}` is not one symbol", self.target),
                "kg renames no files; `outline` lists a file's symbols",
            )),
        }
    }

    fn planned<T>(
        &self,
        context: &Context,
        analysis: &Analysis,
        symbol: &Symbol,
        choices: &Choices,
        then: impl FnOnce(&Tree, (super::Group, super::Plan)) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (ladder, evidence) =
            (analysis.ladder(), context.project().read_evidence().unwrap_or_default());
        let target =
            ladder.symbol_with_id(&symbol.id).ok_or_else(|| changed_meanwhile(&symbol.file))?;
        let old = word_of(&symbol.name)
            .ok_or_else(|| refusal(format!("`{}` is no word", symbol.name), "rename it by hand"))?;
        // The marks around a name stay, as in `#size` and `valid?`.
        let (before, after) = symbol.name.split_once(old).unwrap_or_default();
        let new = self.new_name.strip_prefix(before).unwrap_or(&self.new_name);
        let new = new.strip_suffix(after).unwrap_or(new);
        let (links, settled) =
            (ladder.apply_evidence(&evidence).links, super::settled(&ladder, &evidence, old));
        analysis.survey(|survey| {
            let tree = Tree::new((analysis, &links, survey), target, (old, new))?;
            then(&tree, super::plan(&tree, &settled, choices)?)
        })
    }
}

fn ask(
    context: &Context,
    analysis: &Analysis,
    options: &LspOptions,
    places: &[Place],
) -> Result<Coverage, Error> {
    let (project, ladder) = (context.project(), analysis.ladder());
    let mut sites = ladder.sites(&project.read_evidence()?, Rung::Lsp);
    sites.retain(|it| places.binary_search(&it.place).is_ok());
    let wait_limit =
        WaitLimit { deadline: None, is_cancelled: &|| context.cancel().is_cancelled() };
    let pass = Pass { project, analysis, ladder: &ladder, wait_limit, progress: &|_| {} };
    let tally = pass.run(&mut Servers::new(project, options), &sites, false)?;
    Ok(tally.coverage().notes(tally.summary()))
}
