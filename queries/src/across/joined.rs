//! The answers of several checkouts as one.

use std::ops::Range;

use kg_reply::listing::some_of;
use kg_reply::markdown::code;
use kg_reply::{Answer, Coverage, Error, Fields, Outcome, Shape, Typed};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Repository;

const MAX_NAMED: usize = 20;

/// Its entries are those of the other checkouts, and then those of the first, which a budget cuts first.
pub struct Joined {
    home: Part,
    others: Vec<Part>,
    /// The checkouts that were asked and have nothing to add.
    silent: Vec<String>,
    missing: Vec<(String, String)>,
    coverage: Coverage,
    /// Whether a use that is not seen makes the answer wrong, and not only short.
    needs_all: bool,
}

pub(crate) struct Part {
    pub repository: String,
    pub pin: Option<Pin>,
    pub answer: Box<dyn Answer>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Pin {
    pub package: String,
    /// That of the checkout that has the package.
    pub version: Option<String>,
    /// What this checkout's lock file or manifest asks for.
    pub requires: String,
    pub other_version: bool,
}

#[derive(Serialize, JsonSchema)]
struct Repositories<'a> {
    repositories: Vec<Described<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Described<'a> {
    name: &'a str,
    /// Why it could not be asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    pin: Option<&'a Pin>,
    /// The fields of its own answer that are no lists.
    #[serde(flatten)]
    #[schemars(skip)]
    fields: Fields,
}

/// What an answer across checkouts adds to the question's own.
pub fn shape() -> Shape {
    Shape::of_record::<Repositories>()
}

pub(super) fn absence(name: &str, error: &Error) -> String {
    format!("{name} was not asked: {}", error.to_string().lines().next().unwrap_or_default())
}

impl Joined {
    pub(crate) fn new(home: &Repository, answer: impl Answer + 'static) -> Self {
        let home = Part { repository: home.name.clone(), pin: None, answer: Box::new(answer) };
        let (others, silent, missing, coverage) = Default::default();
        Self { home, others, silent, missing, coverage, needs_all: false }
    }

    pub(crate) fn needing_all(self) -> Self {
        Self { needs_all: true, ..self }
    }

    /// Takes what another checkout has to add. `unseen` is what it could not look at.
    pub(crate) fn add(
        &mut self,
        other: &Repository,
        part: Result<Option<Part>, Error>,
        unseen: Coverage,
    ) {
        let mut coverage = unseen;
        match part {
            Ok(Some(part)) => {
                coverage = coverage.and(part.answer.outcome().coverage);
                self.others.push(part);
            }
            Ok(None) => self.silent.push(other.name.clone()),
            Err(error) => self.miss(&other.name, &error),
        }
        let behind = (!other.context.changed().is_empty())
            .then(|| "it is still being indexed, so this comes from its last snapshot".to_owned());
        let coverage = coverage.gaps(behind);
        let warnings = coverage.warnings().into_iter().map(|it| format!("{}: {it}", other.name));
        let add = if coverage.is_whole() { Coverage::notes } else { Coverage::gaps };
        self.coverage = add(std::mem::take(&mut self.coverage), warnings);
    }

    pub(super) fn miss(&mut self, name: &str, error: &Error) {
        self.missing.push((name.to_owned(), absence(name, error)));
    }

    /// Each part with its share of `page`, the first checkout first.
    fn shares(&self, page: &Range<usize>) -> Vec<(&Part, Range<usize>)> {
        let mut start = 0;
        let mut shares = Vec::from_iter(self.others.iter().chain([&self.home]).map(|part| {
            let count = part.answer.entries();
            let [first, last] =
                [page.start, page.end].map(|it| it.clamp(start, start + count) - start);
            start += count;
            (part, first..last)
        }));
        shares.rotate_right(1);
        shares
    }

    fn sections(
        &self,
        page: &Range<usize>,
        section: impl Fn(&Part, String, Range<usize>) -> String,
    ) -> String {
        let pinned = |part: &Part| match &part.pin {
            Some(Pin { package, version: Some(version), requires, other_version: true }) => {
                format!(" (pins another version: {package} {requires}, and not {version})")
            }
            _ => String::new(),
        };
        let sections =
            self.shares(page).into_iter().map(|(part, share)| section(part, pinned(part), share));
        let silent = (!self.silent.is_empty())
            .then(|| format!("\nnothing more in: {}\n", some_of(&self.silent, MAX_NAMED)));
        sections.chain(silent).collect()
    }
}

impl Answer for Joined {
    fn entries(&self) -> usize {
        self.others.iter().chain([&self.home]).map(|it| it.answer.entries()).sum()
    }

    fn total(&self) -> usize {
        self.others.iter().chain([&self.home]).map(|it| it.answer.total()).sum()
    }

    fn outcome(&self) -> Outcome {
        let Outcome { found, coverage } = self.home.answer.outcome();
        let found = self.others.iter().map(|it| it.answer.outcome().found).fold(found, Ord::max);
        let outside = self.coverage.clone().gaps(self.missing.iter().map(|it| it.1.clone()));
        found.within(coverage.and(if self.needs_all { outside.needing_all() } else { outside }))
    }

    fn text(&self, page: Range<usize>) -> String {
        self.sections(&page, |part, pin, share| {
            format!("== {}{pin}\n{}", part.repository, part.answer.text(share))
        })
    }

    fn markdown(&self, page: Range<usize>) -> String {
        self.sections(&page, |part, pin, share| {
            let pin = if pin.is_empty() { pin } else { format!(" {}", code(pin.trim())) };
            format!("\n## {}{pin}\n\n{}", code(&part.repository), part.answer.markdown(share))
        })
    }

    /// The lists of all parts are joined by their names, and so are their totals.
    fn json(&self, page: Range<usize>) -> impl Typed {
        let (mut all, mut repositories) = (Fields::new(), Vec::new());
        for (part, share) in self.shares(&page) {
            let mut fields = Fields::new();
            for (name, mut value) in part.answer.fields(share) {
                for item in
                    value.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut)
                {
                    item.insert("repository".into(), part.repository.clone().into());
                    item.extend(
                        part.pin
                            .iter()
                            .filter(|it| it.other_version)
                            .map(|_| ("other_version".into(), true.into())),
                    );
                }
                match (all.get_mut(&name), value) {
                    (Some(Value::Array(known)), Value::Array(more)) => known.extend(more),
                    (Some(known), more) if name.ends_with("_total") => {
                        *known = known.as_u64().zip(more.as_u64()).map(|it| it.0 + it.1).into()
                    }
                    (None, value) => drop(all.insert(name, value)),
                    (_, value) => drop(fields.insert(name, value)),
                }
            }
            repositories.push(Described {
                name: &part.repository,
                error: None,
                pin: part.pin.as_ref(),
                fields,
            });
        }
        let silent = self.silent.iter().map(|name| (name, None));
        let rest =
            silent.chain(self.missing.iter().map(|(name, error)| (name, Some(error.as_str()))));
        repositories.extend(rest.map(|(name, error)| Described {
            name,
            error,
            pin: None,
            fields: Fields::new(),
        }));
        all.extend(kg_reply::fields_of(Repositories { repositories }));
        all
    }
}
