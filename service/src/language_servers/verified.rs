//! Asks the running servers about the uncertain sites of a question, and then answers it.

use std::ops::Range;

use kg_model::Rung;
use kg_queries::{Context, Focus, Question};
use kg_reply::{Answer, Coverage, Error, ErrorKind, Format, Outcome, Picture, Typed, record};

use super::pass::{Pass, Tally};
use super::selection::{Breadth, select};
use super::warm::{JobInputs, WarmServers};

struct Verified {
    answer: Box<dyn Answer>,
    tally: Tally,
    /// Why no server could even be asked.
    failure: Option<String>,
}

/// `refresh` gives a context that holds the evidence stored so far.
pub(crate) fn ask_verified<Q: Question>(
    servers: &WarmServers,
    question: &Q,
    format: Format,
    refresh: &dyn Fn() -> Result<Context, Error>,
) -> Result<String, Error> {
    let mut context = refresh()?;
    let Ok(Some(mut focus)) = question.focus(&context) else {
        return context.ask(question, format);
    };
    let asked_at = context.asked_at();
    let (deadline, mut tally) = (servers.deadline(), Tally::default());
    // A new edge can bring a new dependent into focus, with uncertain callers of its own.
    let failure = loop {
        let wanted = focus.clone();
        let pass = match servers.run(&context, deadline, move |place| verify(place, &wanted)) {
            Ok(Some(pass)) => pass,
            Ok(None) => break Some("the language servers were not free in time".to_owned()),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => break Some(error.to_string()),
        };
        let has_news = pass.asked > 0;
        tally = tally.followed_by(pass);
        if !has_news {
            break None;
        }
        context = refresh()?;
        match question.focus(&context)? {
            Some(wider) if wider != focus => focus = wider,
            _ => break None,
        }
    };
    context.asked_since(asked_at).ask_wrapped(question, format, |answer| Verified {
        answer,
        tally,
        failure,
    })
}

fn verify(place: JobInputs<'_>, focus: &Focus) -> Result<Tally, Error> {
    let JobInputs { project, analysis, servers, wait_limit } = place;
    let ladder = analysis.ladder();
    let sites = ladder.sites(&project.read_evidence()?, Rung::Lsp);
    let sites = select(sites, &analysis.files, Some(focus), Breadth::Uncertain);
    let pass = Pass { project, analysis, ladder: &ladder, wait_limit, progress: &|_| {} };
    pass.run(servers, &sites, false)
}

impl Answer for Verified {
    fn entries(&self) -> usize {
        self.answer.entries()
    }

    fn total(&self) -> usize {
        self.answer.total()
    }

    fn outcome(&self) -> Outcome {
        let Outcome { found, coverage } = self.answer.outcome();
        let failure =
            self.failure.iter().map(|why| format!("uncertain sites are unverified: {why}"));
        found.within(Coverage::default().failures(failure).and(self.tally.coverage()).and(coverage))
    }

    fn text(&self, page: Range<usize>) -> String {
        self.answer.text(page) + &self.tally.summary().map(|line| line + "\n").unwrap_or_default()
    }

    fn is_verbatim(&self) -> bool {
        self.answer.is_verbatim()
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        self.answer.picture(page)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] answer: self.answer.json(page),
            verification: &self.tally,
        }
    }
}
