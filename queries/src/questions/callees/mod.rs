use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use kg_model::{RepoPath, node_key};
use kg_reply::listing::by_file;
use kg_reply::{Answer, Coverage, Error, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::edges::calls::{Call, End, RungAnswer, Sites, follow};
use crate::edges::confidence::Provenance;
use crate::edges::parameters::{Parameters, from_parameters};
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::edges::site::Unresolved;
use crate::edges::traverse::Walk;
use crate::target::Subject;
use crate::{Context, Question, shipped};

/// List what a function, a type's members or a file call and instantiate
///
/// Each call comes with its source line and with where the callee is declared. Calls that leave the
/// project are not listed, except that an inherited method of one of its types counts as a call of
/// that type. With a depth, calls also go on to implementations and overrides. Weaker edges and unresolved calls are listed apart.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct CalleesRequest {
    /// Follow this many calls in a row; 0 for no bound
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub depth: usize,
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
}

#[derive(Debug)]
pub struct Callees {
    subject: Subject,
    sites: Sites,
    coverage: Coverage,
}

/// A result: the callee, and the site that calls it.
#[derive(Serialize, JsonSchema)]
struct Callee<'a> {
    id: &'a str,
    name: &'a str,
    file: &'a RepoPath,
    line: u32,
    depth: usize,
    caller: &'a str,
    call_file: &'a RepoPath,
    call_line: u32,
    call_col: u32,
    source: &'a str,
    /// The method that the site names, where the callee only implements or overrides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<&'a str>,
    #[serde(flatten)]
    provenance: &'a Provenance,
    #[serde(skip_serializing_if = "Option::is_none")]
    witnesses: Option<&'a [RungAnswer]>,
}

impl Question for CalleesRequest {
    type Answer = Callees;

    from_parameters!();

    fn reads_overlay(&self) -> bool {
        !self.explains()
    }

    fn answer(&self, context: &Context) -> Result<Callees, Error> {
        let (floor, paths) = (self.parameters.floor.checked()?, self.parameters.paths.compile()?);
        let subject = self.parameters.subject(context)?;
        let callers = subject.with_members(context, |_| true)?;
        let walk = Walk::to_depth(self.depth, floor);
        let read = |keys: &[i64]| {
            let mut calls = context.rows(shipped::CALLEES, json!({"keys": keys}))?;
            if self.depth != 1 {
                calls.extend(context.rows(shipped::DISPATCHED_CALLEES, json!({"keys": keys}))?);
            }
            Ok(calls)
        };
        let caller = |call: &Call| node_key(&call.site.id);
        let mut ahead = ReadAhead::new(shipped::ALL_USES, Heading::Forwards, caller);
        let (mut calls, keys) = follow(context, &callers, End::Caller, walk, |keys| {
            let mut calls = ahead.rows(context, keys, read)?;
            drop_types_beside_constructors(&mut calls);
            Ok(calls)
        })?;
        calls.retain(|call| paths.admit(&call.callee_file));
        let mut moved = HashMap::new();
        for call in &mut calls {
            let lines = moved.entry(call.callee_file.clone());
            if let Some(lines) = lines.or_insert_with_key(|file| context.lines_now(file)) {
                call.callee_line = lines.get(&call.callee).copied().unwrap_or(call.callee_line);
            }
        }
        let mut sites =
            Sites::new(context, calls, Unresolved::within(context, &keys)?, &paths, floor)?;
        if self.parameters.explain {
            sites.explain(context, &callers, End::Caller)?;
        }
        let coverage =
            context.looked_at_uses_in(callers.iter().map(|caller| &caller.file).collect());
        Ok(Callees { subject, sites, coverage: coverage.notes(paths.warning(context)?) })
    }
}

/// `new T()` has an edge to the type and one to its constructor, which says more.
fn drop_types_beside_constructors(calls: &mut Vec<Call>) {
    let place = |call: &Call| (call.site.file.clone(), call.site.line, call.site.col);
    let owners: BTreeSet<_> = (calls.iter())
        .filter_map(|call| Some((place(call), call.callee_name.rsplit_once('.')?.0.to_owned())))
        .collect();
    let mut seen = BTreeSet::new();
    calls.retain(|call| {
        !owners.contains(&(place(call), call.callee_name.clone()))
            && seen.insert((place(call), call.callee.clone()))
    });
}

impl Answer for Callees {
    fn entries(&self) -> usize {
        self.sites.entries()
    }

    fn total(&self) -> usize {
        self.sites.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        self.sites.found.best().within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.sites.found.on_page(&page);
        let mut text = format!("callees of {}\n", self.subject.title());
        if self.total() == 0 {
            text += "no known callees in this project\n";
        }
        text += &list(sure);
        text += &self.sites.found.possible_heading();
        text += &list(possible);
        text += &format!("unresolved calls: {}\n", self.sites.unresolved_count());
        text += &by_file(unresolved.iter().map(|call| call.row(&call.called)));
        text + &self.sites.refuted_text(&page)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        Some(self.sites.picture(&page, &self.subject))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] sites: self.sites.json(&page, Callee::from),
            target: &self.subject,
        }
    }
}

fn list(calls: &[Call]) -> String {
    by_file(calls.iter().map(|call| {
        let declared = format!("{}:{}", call.callee_file, call.callee_line);
        call.row(vec![
            call.callee_name.clone(),
            call.site.source.clone(),
            declared,
            call.provenance.to_string(),
            if call.depth > 1 {
                format!("depth {}, from {}", call.depth, call.site.name)
            } else {
                String::new()
            },
            call.via_name.as_ref().map_or_else(String::new, |base| format!("via {base}")),
        ])
    }))
}

impl<'a> From<&'a Call> for Callee<'a> {
    fn from(call: &'a Call) -> Self {
        Self {
            id: &call.callee,
            name: &call.callee_name,
            file: &call.callee_file,
            line: call.callee_line,
            depth: call.depth,
            caller: &call.site.id,
            call_file: &call.site.file,
            call_line: call.site.line,
            call_col: call.site.col,
            source: &call.site.source,
            via: call.via.as_deref(),
            provenance: &call.provenance,
            witnesses: call.witnesses.as_deref(),
        }
    }
}
