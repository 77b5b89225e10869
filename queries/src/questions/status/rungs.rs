//! Who vouches for the edges, and how the syntax rules fared before higher rungs.

use std::collections::BTreeMap;

use kg_model::Rung;
use kg_project::{LanguageSummary, Summary};
use kg_reply::listing::{aligned, percent};
use kg_reply::{Typed, record};
use kg_resolvers::ladder::Agreement;

pub(super) fn text(summary: &Summary) -> String {
    let section = |title: &str, rows: Vec<Vec<String>>| match rows.is_empty() {
        true => String::new(),
        false => format!("{title}:\n  {}\n", aligned(&rows).join("\n  ")),
    };
    let languages =
        summary.languages.iter().filter(|(_, it)| !it.rungs.is_empty()).map(|(name, it)| {
            let rungs = it.rungs.iter().map(|(rung, edges)| format!("{rung} {edges}"));
            let carried = (it.carried > 0).then(|| format!("({} carried)", it.carried));
            [name.clone()].into_iter().chain(rungs).chain(carried).collect()
        });
    let rules = summary.agreement.iter().map(|((language, rule), &agreement)| {
        let judged =
            format!("{} of {}", agreement.confirmed, agreement.confirmed + agreement.refuted);
        vec![language.clone(), rule.to_string(), percent(share(agreement)), judged]
    });
    section("edges by rung", languages.collect())
        + &section("calls of each syntax rule that a higher rung confirmed", rules.collect())
}

pub(super) fn edges<'s>(
    languages: impl Iterator<Item = &'s LanguageSummary> + Clone,
) -> impl Typed {
    let count = |rung| languages.clone().filter_map(|it| it.rungs.get(rung)).sum::<u64>();
    BTreeMap::from_iter(Rung::ALL.iter().map(|rung| (*rung, count(rung))))
}

pub(super) fn agreement(summary: &Summary) -> Vec<impl Typed> {
    let rows = summary.agreement.iter().map(|((language, rule), &it)| {
        record! {
           language: language, rule: rule,
           confirmed: it.confirmed, refuted: it.refuted, share: share(it),
        }
    });
    rows.collect()
}

fn share(Agreement { confirmed, refuted }: Agreement) -> f64 {
    confirmed as f64 / (confirmed + refuted) as f64
}
