//! The rule `no_breaking_changes`.

use kg_project::git_says;
use kg_reply::{Error, ErrorKind};

use super::{RuleResult, Violation};
use crate::Context;
use crate::diff::Diff;

const RULE: &str = "no breaking changes";

/// `None` if `kg.toml` lacks the rule. `since` takes the place of the rule's own revision.
pub(super) fn check(context: &Context, since: Option<&str>) -> Result<Option<RuleResult>, Error> {
    let Some(rule) = context.project().config()?.check.no_breaking_changes else { return Ok(None) };
    let tag =
        || git_says(context.root(), &["describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*"]);
    let since = since.map(String::from).or(rule.since).or_else(tag).ok_or_else(|| {
        Error::new(
            ErrorKind::BadRequest,
            "no_breaking_changes has nothing to compare with: there is no version tag",
        )
        .with_advice("fetch the tags, set `since` in kg.toml, or give --since REV")
    })?;
    let Diff { api, coverage, .. } = Diff::of(context, &since, |_| false, true)?;
    let has_endpoints = api.base.as_ref().is_some_and(|it| !it.endpoints.is_empty());
    if api.is_application && !has_endpoints && !api.has_additions {
        let message = "no_breaking_changes could never fail: kg sees no library and no endpoint";
        return Err(Error::new(ErrorKind::BadRequest, message).with_advice(
            "if this is a library, set `library = true` under [dead_code] in kg.toml",
        ));
    }
    let (listed, others): (Vec<_>, Vec<_>) =
        api.breaks.into_iter().partition(|it| it.certain || rule.uncertain);
    let violations = listed.into_iter().map(|it| {
        let message = format!("{} {}", it.name, it.message);
        Violation::at(RULE, &it.file, it.line, message, vec![it.key, it.message])
    });
    let unsure = (!others.is_empty()).then(|| {
        format!(
            "kg cannot tell whether {} more changes break users; `kg changes {since}` lists them",
            others.len()
        )
    });
    let unknown = (!api.unknown.is_empty())
        .then(|| format!("kg cannot tell what breaks for {}", api.unknown.join(", ")));
    let description = format!("no change since {since} breaks outside users");
    Ok(Some(RuleResult {
        rule: RULE.to_owned(),
        description,
        violations: violations.collect(),
        coverage: coverage.notes(unsure).notes(unknown),
    }))
}
