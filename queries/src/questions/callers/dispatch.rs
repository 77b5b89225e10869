//! The calls that reach a method through one that it implements or overrides.
//!
//! A call of `Shape.area` may run a thousand overrides, but an answer lists each site once. So the
//! overrides of a base are narrowed down before they are paired with its calls.

use std::collections::BTreeMap;

use kg_model::{RepoPath, node_key};
use kg_reply::Error;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use crate::edges::calls::Call;
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::{Context, shipped};

/// Serves the steps of one walk.
pub(super) struct DispatchedCalls<'a> {
    context: &'a Context,
    overrides: ReadAhead<i64, Override>,
    /// By the key of the base method that they name.
    calls: FxHashMap<i64, Vec<Call>>,
}

/// A method, and one of those above it.
#[derive(Deserialize)]
struct Override {
    id: String,
    name: String,
    file: RepoPath,
    line: u32,
    base: i64,
    /// The confidence of the weakest edge between the two.
    weakest: f64,
    all_measured: bool,
}

impl<'a> DispatchedCalls<'a> {
    pub fn new(context: &'a Context) -> Self {
        let method = |it: &Override| node_key(&it.id);
        let overrides = ReadAhead::new(shipped::ALL_USES, Heading::Backwards, method);
        Self { context, overrides, calls: FxHashMap::default() }
    }

    /// For a walk's only step. One method has no rivals for a site, so one query gives its calls.
    pub fn of_one(context: &Context, key: i64) -> Result<Vec<Call>, Error> {
        let keys = overriders_among(context, &[key])?;
        context.rows(shipped::DISPATCHED_CALLERS, json!({"keys": keys}))
    }

    /// The calls that may run the methods with these keys. Each site comes with the method that it
    /// most surely runs, and perhaps with a few others.
    pub fn of(&mut self, keys: &[i64]) -> Result<Vec<Call>, Error> {
        let Self { context, overrides, calls } = self;
        let found = overrides.rows(context, keys, |keys| {
            let keys = overriders_among(context, keys)?;
            let found: Vec<Override> = context.rows(shipped::OVERRIDDEN, json!({"keys": keys}))?;
            let bases = found.iter().map(|it| it.base).filter(|it| !calls.contains_key(it));
            let bases = Vec::from_iter(bases);
            calls.extend(bases.iter().map(|&base| (base, Vec::new())));
            for call in context.rows::<Call>(shipped::DISPATCHING_CALLS, json!({"keys": bases}))? {
                calls.entry(node_key(&call.callee)).or_default().push(call);
            }
            Ok(found)
        })?;
        let mut by_base = BTreeMap::<i64, Vec<Override>>::new();
        found.into_iter().for_each(|it| by_base.entry(it.base).or_default().push(it));
        let mut dispatched = Vec::new();
        for (base, methods) in by_base {
            for method in contenders(methods) {
                context.reserve(calls[&base].iter().map(Call::bytes).sum())?;
                dispatched.extend(calls[&base].iter().map(|call| method.reached_by(call)));
            }
        }
        Ok(dispatched)
    }
}

impl Override {
    fn reached_by(&self, call: &Call) -> Call {
        let mut provenance = call.provenance.clone();
        provenance.confidence = provenance.confidence.min(self.weakest);
        provenance.measured &= self.all_measured;
        Call {
            site: call.site.clone(),
            depth: 0,
            callee: self.id.clone(),
            callee_name: self.name.clone(),
            callee_file: self.file.clone(),
            callee_line: self.line,
            via: Some(call.callee.clone()),
            via_name: Some(call.callee_name.clone()),
            provenance,
            witnesses: None,
        }
    }
}

/// Of the overrides of one base, those that can be the best for some call. [`Call::rank`] prefers the
/// surer one and then the lower id, so a method needs to be surer than all with a lower id.
fn contenders(mut methods: Vec<Override>) -> Vec<Override> {
    methods.sort_by(|a, b| a.id.cmp(&b.id));
    methods.dedup_by(|later, kept| later.weakest <= kept.weakest);
    methods
}

/// The queries that follow dispatch cost more than all the others, and few methods need them.
fn overriders_among(context: &Context, keys: &[i64]) -> Result<Vec<i64>, Error> {
    #[derive(Deserialize)]
    struct Overrider {
        key: i64,
    }
    let overriders = context.rows::<Overrider>(shipped::OVERRIDERS, json!({"keys": keys}))?;
    Ok(overriders.into_iter().map(|it| it.key).collect())
}
