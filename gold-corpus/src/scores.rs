//! The committed score table, and the tables in the manual that are made from it.

use anyhow::{Context, Result, bail};

use crate::corpus::Corpus;
use crate::judge::{Given, Judgement, Relation};
use crate::tally::{Share, Tally, by_pair, by_site};

pub const MEASURES: [&str; 5] = ["call pairs", "call sites", "extends", "implements", "imports"];

const FILE: &str = "gold-corpus/scores.tsv";
const HEADER: &str = "\
# Written by `gold-corpus score --update`.
# project\tlanguage\tsplit\tmeasure\tright\tgiven\tfound\texpected\tprecision\trecall
";
const PAGE: &str = "docs/accuracy.md";
const BEGIN: &str = "<!-- scores: written by `gold-corpus score --update` -->\n";
const END: &str = "<!-- end of scores -->";
const UPDATE: &str = "run `gold-corpus score --update`";

/// Ordered by language and split.
pub struct Scores(pub Vec<Row>);

#[derive(Clone, Default)]
pub struct Row {
    pub project: String,
    pub language: String,
    pub split: String,
    /// One for each of [`MEASURES`].
    pub tallies: [Tally; MEASURES.len()],
}

impl Scores {
    pub fn of(judgements: &[Judgement]) -> Self {
        let rows = judgements.iter().map(|judgement| {
            let pairs = |relation| by_pair(judgement.sites_of(relation), Given::is_trusted);
            let [calls, extends, implements, imports] = Relation::ALL.map(pairs);
            let sites = by_site(judgement.sites_of(Relation::Calls), Given::is_trusted);
            Row {
                project: judgement.project.name.clone(),
                language: judgement.project.language.name().to_owned(),
                split: judgement.project.split.name().to_owned(),
                tallies: [calls, sites, extends, implements, imports],
            }
        });
        Self(rows.collect())
    }

    /// The projects of each language and split, pooled.
    pub fn pooled(&self) -> Vec<Row> {
        let groups = self.0.chunk_by(|a, b| (&a.language, &a.split) == (&b.language, &b.split));
        let pool = |rows: &[Row]| {
            let mut pool = rows[0].clone();
            for row in &rows[1..] {
                pool.project += &format!(", {}", row.project);
                pool.tallies.iter_mut().zip(row.tallies).for_each(|(sum, next)| *sum += next);
            }
            pool
        };
        groups.map(pool).collect()
    }

    pub fn record(&self, corpus: &Corpus) -> Result<()> {
        let page = self.page(corpus)?;
        corpus.write(FILE, &self.table())?;
        corpus.write(PAGE, &page)
    }

    /// Every way in which these scores fall short of the committed ones.
    pub fn check(&self, corpus: &Corpus) -> Result<Vec<String>> {
        let Some(text) = corpus.read(FILE)? else {
            return Ok(vec![format!("{FILE} is missing; {UPDATE}")]);
        };
        let committed =
            Self::parse(&text).with_context(|| format!("cannot use {FILE}; {UPDATE}"))?;
        let mut failures = Vec::new();
        for old in &committed.0 {
            match self.row(&old.project) {
                Some(new) => failures.extend(drops(old, new)),
                None => {
                    failures.push(format!("{} is in {FILE}, but not in the corpus", old.project))
                }
            }
        }
        for new in self.0.iter().filter(|new| committed.row(&new.project).is_none()) {
            failures.push(format!("{} is not in {FILE}; {UPDATE}", new.project));
        }
        if corpus.read(PAGE)? != Some(committed.page(corpus)?) {
            failures.push(format!("{PAGE} does not match {FILE}; {UPDATE}"));
        }
        Ok(failures)
    }

    fn row(&self, project: &str) -> Option<&Row> {
        self.0.iter().find(|row| row.project == project)
    }

    fn table(&self) -> String {
        let mut text = HEADER.to_owned();
        for Row { project, language, split, tallies } in &self.0 {
            for (measure, Tally { precision, recall }) in MEASURES.iter().zip(tallies) {
                let counts = [precision.part, precision.whole, recall.part, recall.whole];
                let counts = counts.map(|count| count.to_string()).join("\t");
                let figures = [precision.figure(), recall.figure()].join("\t");
                text +=
                    &format!("{project}\t{language}\t{split}\t{measure}\t{counts}\t{figures}\n");
            }
        }
        text
    }

    fn parse(text: &str) -> Result<Self> {
        let lines: Vec<Vec<_>> = (text.lines().filter(|line| !line.starts_with('#')))
            .map(|line| line.split('\t').collect())
            .collect();
        let rows = lines.chunk_by(|a, b| a[0] == b[0]).map(|lines| {
            let mut row = Row { project: lines[0][0].to_owned(), ..Row::default() };
            for (measure, tally) in MEASURES.iter().zip(&mut row.tallies) {
                let line = lines.iter().find(|line| line.get(3) == Some(measure));
                let Some(&[_, language, split, _, right, given, found, expected, _, _]) =
                    line.map(Vec::as_slice)
                else {
                    bail!("{} has no whole row for {measure}", row.project);
                };
                (row.language, row.split) = (language.to_owned(), split.to_owned());
                tally.precision = Share { part: right.parse()?, whole: given.parse()? };
                tally.recall = Share { part: found.parse()?, whole: expected.parse()? };
            }
            Ok(row)
        });
        rows.collect::<Result<_>>().map(Self)
    }

    /// The manual's page, with these scores between its markers.
    fn page(&self, corpus: &Corpus) -> Result<String> {
        let page = corpus.read(PAGE)?.unwrap_or_default();
        let parts = page
            .split_once(BEGIN)
            .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
        let (before, after) =
            parts.with_context(|| format!("{PAGE} needs the lines {} and {END}", BEGIN.trim()))?;
        let (languages, projects) =
            (markdown(&self.pooled(), "projects"), markdown(&self.0, "project"));
        Ok(format!(
            "{before}{BEGIN}\nBy language:\n\n{languages}\nBy project:\n\n{projects}\n{END}{after}"
        ))
    }
}

fn drops(old: &Row, new: &Row) -> Vec<String> {
    let mut drops = Vec::new();
    for ((measure, was), now) in MEASURES.iter().zip(old.tallies).zip(new.tallies) {
        for (what, was, now) in
            [("precision", was.precision, now.precision), ("recall", was.recall, now.recall)]
        {
            // Answers that expect nothing any more have no recall, and must not pass for that.
            let is_gone = what == "recall" && was.part > 0 && now.whole == 0;
            if now.is_below(was) || is_gone {
                let [was, now] =
                    [was, now].map(|it| format!("{} ({}/{})", it.figure(), it.part, it.whole));
                drops
                    .push(format!("{}: {what} of {measure} fell from {was} to {now}", new.project));
            }
        }
    }
    drops
}

fn markdown(rows: &[Row], heading: &str) -> String {
    let mut text =
        format!("| language | split | {heading} | true pairs | {} |\n", MEASURES.join(" | "));
    text += &format!("|---|---|---|--:|{}\n", "---|".repeat(MEASURES.len()));
    for Row { project, language, split, tallies } in rows {
        let cells = tallies.map(|it| format!("{} / {}", it.precision.figure(), it.recall.figure()));
        let pairs = tallies[0].recall.whole;
        text +=
            &format!("| {language} | {split} | {project} | {pairs} | {} |\n", cells.join(" | "));
    }
    text
}
