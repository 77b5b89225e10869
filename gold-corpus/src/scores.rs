//! The committed score table, and the Markdown tables that are made from it.

use anyhow::{Context, Result, bail};
use kg_model::Rung;

use crate::corpus::Corpus;
use crate::judge::Judgement;
use crate::sheet::Sheet;
use crate::tally::{Share, Tally};

const COLUMNS: &str =
    "# project\tlanguage\tsplit\tmeasure\tright\tgiven\tfound\texpected\tprecision\trecall";
const PAGE: &str = "gold-corpus/scores.md";
const END: &str = "<!-- end of scores -->";

pub struct Scores {
    pub sheet: Sheet,
    /// Ordered by language and split.
    pub rows: Vec<Row>,
}

#[derive(Clone, Default)]
pub struct Row {
    pub project: String,
    pub language: String,
    pub split: String,
    /// One for each of the sheet's measures.
    pub tallies: Vec<Tally>,
}

impl Scores {
    pub fn of(sheet: Sheet, judgements: &[Judgement]) -> Self {
        let rows = judgements.iter().map(|judgement| Row {
            project: judgement.project.name.clone(),
            language: judgement.project.language.name().to_owned(),
            split: judgement.project.split.name().to_owned(),
            tallies: sheet.measures().iter().map(|measure| measure.tally(judgement)).collect(),
        });
        Self { sheet, rows: rows.collect() }
    }

    /// The projects of each language and split, pooled.
    pub fn pooled(&self) -> Vec<Row> {
        let groups = self.rows.chunk_by(|a, b| (&a.language, &a.split) == (&b.language, &b.split));
        let pool = |rows: &[Row]| {
            let mut pool = rows[0].clone();
            for row in &rows[1..] {
                pool.project += &format!(", {}", row.project);
                pool.tallies.iter_mut().zip(&row.tallies).for_each(|(sum, &next)| *sum += next);
            }
            pool
        };
        groups.map(pool).collect()
    }

    /// Adds the committed rows of the projects that were not scored.
    pub fn with_the_rest(self, corpus: &Corpus) -> Result<Self> {
        let committed =
            Self::parse(self.sheet, &corpus.read(&self.sheet.file())?.unwrap_or_default())?;
        let projects = corpus.projects(&[])?;
        let rows = projects.iter().filter_map(|it| self.row(&it.name).or(committed.row(&it.name)));
        Ok(Self { sheet: self.sheet, rows: rows.cloned().collect() })
    }

    pub fn record(&self, corpus: &Corpus) -> Result<()> {
        let page = self.page(corpus)?;
        corpus.write(&self.sheet.file(), &self.table())?;
        corpus.write(PAGE, &page)
    }

    /// Every way in which these scores fall short of the committed ones.
    pub fn check(&self, corpus: &Corpus) -> Result<Vec<String>> {
        let (file, update) = (self.sheet.file(), format!("run `{}`", self.sheet.update_command()));
        let Some(text) = corpus.read(&file)? else {
            return Ok(vec![format!("{file} is missing; {update}")]);
        };
        let committed = Self::parse(self.sheet, &text)
            .with_context(|| format!("cannot use {file}; {update}"))?;
        let mut failures = Vec::new();
        for old in &committed.rows {
            match self.row(&old.project) {
                Some(new) => failures.extend(drops(self.sheet, old, new)),
                None => {
                    failures.push(format!("{} is in {file}, but not in the corpus", old.project))
                }
            }
        }
        for new in self.rows.iter().filter(|new| committed.row(&new.project).is_none()) {
            failures.push(format!("{} is not in {file}; {update}", new.project));
        }
        if corpus.read(PAGE)? != Some(committed.page(corpus)?) {
            failures.push(format!("{PAGE} does not match {file}; {update}"));
        }
        Ok(failures)
    }

    fn row(&self, project: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.project == project)
    }

    fn table(&self) -> String {
        let mut text = format!("# Written by `{}`.\n{COLUMNS}\n", self.sheet.update_command());
        for Row { project, language, split, tallies } in &self.rows {
            for (measure, Tally { precision, recall }) in self.sheet.names().iter().zip(tallies) {
                let counts = [precision.part, precision.whole, recall.part, recall.whole];
                let counts = counts.map(|count| count.to_string()).join("\t");
                let figures = [precision.figure(), recall.figure()].join("\t");
                text +=
                    &format!("{project}\t{language}\t{split}\t{measure}\t{counts}\t{figures}\n");
            }
        }
        text
    }

    fn parse(sheet: Sheet, text: &str) -> Result<Self> {
        let lines: Vec<Vec<_>> = (text.lines().filter(|line| !line.starts_with('#')))
            .map(|line| line.split('\t').collect())
            .collect();
        let rows = lines.chunk_by(|a, b| a[0] == b[0]).map(|lines| {
            let mut row = Row { project: lines[0][0].to_owned(), ..Row::default() };
            for measure in sheet.names() {
                let line = lines.iter().find(|line| line.get(3) == Some(&measure));
                let Some(&[_, language, split, _, right, given, found, expected, _, _]) =
                    line.map(Vec::as_slice)
                else {
                    bail!("{} has no whole row for {measure}", row.project);
                };
                (row.language, row.split) = (language.to_owned(), split.to_owned());
                row.tallies.push(Tally {
                    precision: Share { part: right.parse()?, whole: given.parse()? },
                    recall: Share { part: found.parse()?, whole: expected.parse()? },
                });
            }
            Ok(row)
        });
        Ok(Self { sheet, rows: rows.collect::<Result<_>>()? })
    }

    /// The page of tables, with these scores between its markers.
    fn page(&self, corpus: &Corpus) -> Result<String> {
        let page = corpus.read(PAGE)?.unwrap_or_default();
        let begin = format!("<!-- scores: written by `{}` -->\n", self.sheet.update_command());
        let parts = page
            .split_once(&begin)
            .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
        let (before, after) =
            parts.with_context(|| format!("{PAGE} needs the lines {} and {END}", begin.trim()))?;
        let mut tables = markdown(self.sheet, &self.rows, "project");
        if self.sheet.0 == Rung::Syntax {
            let languages = markdown(self.sheet, &self.pooled(), "projects");
            tables = format!("By language:\n\n{languages}\nBy project:\n\n{tables}");
        }
        Ok(format!("{before}{begin}\n{tables}\n{END}{after}"))
    }
}

fn drops(sheet: Sheet, old: &Row, new: &Row) -> Vec<String> {
    let mut drops = Vec::new();
    for ((measure, was), now) in sheet.names().iter().zip(&old.tallies).zip(&new.tallies) {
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

fn markdown(sheet: Sheet, rows: &[Row], heading: &str) -> String {
    let names = sheet.names();
    let mut text =
        format!("| language | split | {heading} | true pairs | {} |\n", names.join(" | "));
    text += &format!("|---|---|---|--:|{}\n", "---|".repeat(names.len()));
    for Row { project, language, split, tallies } in rows {
        let cell = |it: &Tally| format!("{} / {}", it.precision.figure(), it.recall.figure());
        let cells: Vec<_> = tallies.iter().map(cell).collect();
        let pairs = tallies[0].recall.whole;
        text +=
            &format!("| {language} | {split} | {project} | {pairs} | {} |\n", cells.join(" | "));
    }
    text
}
