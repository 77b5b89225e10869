//! Scores `kg search` and `kg explore` on questions with known answers.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::kg::Kg;
use crate::report::{cells, columns};
use crate::server::Server;
use crate::sources::Cache;

const SCORES_FILE: &str = "gold-corpus/scores-search.tsv";
const HITS: usize = 10;
const EXPLORE_BUDGET: usize = 4000;

#[derive(clap::Args)]
pub struct Relevance {
    /// A build of kg; with --embed, a release build
    #[arg(long, value_name = "FILE", default_value = "kg")]
    kg: PathBuf,
    /// Also score with the default model and reranker, which are kept in the cache with their vectors
    #[arg(long)]
    embed: bool,
    /// Show the tuning questions whose answer is not the first hit
    #[arg(long)]
    show: bool,
    /// Fail if a score is below the recorded one
    #[arg(long, conflicts_with = "update")]
    check: bool,
    /// Rewrite the recorded scores
    #[arg(long, requires = "embed")]
    update: bool,
}

/// A line of a project's `questions.tsv`.
struct Question<'a> {
    split: &'a str,
    style: &'a str,
    text: &'a str,
    /// Each is `path::Qualified.name`, and any will do.
    wanted: Vec<&'a str>,
}

/// The sum and the count of the marks, by measure and by group of questions.
#[derive(Default)]
struct Marks(BTreeMap<(String, String), (f64, usize)>);

impl Relevance {
    pub fn run(&self, corpus: &Corpus, cache: &Cache, out: &mut impl Write) -> Result<Vec<String>> {
        let kg = match self.embed {
            true => Kg::at_home(&self.kg, cache.folder.join("kg-home")),
            false => Kg::new(&self.kg)?,
        };
        let (mut marks, mut largest) = (Marks::default(), 0);
        let tokenizer = tiktoken_rs::cl100k_base()?;
        for project in corpus.projects(&[])? {
            let file = format!("gold-corpus/projects/{}/questions.tsv", project.name);
            let Some(text) = corpus.read(&file)? else { continue };
            let questions =
                text.lines().map(Question::parse).collect::<Result<Vec<_>>>().context(file)?;
            let root = cache.sources(&project)?;
            let mut server = kg.serve(&root)?;
            for method in ["lexical", "hybrid"].into_iter().take(1 + usize::from(self.embed)) {
                let flags: &[_] = if method == "hybrid" {
                    &["index", "--embed", "--reranker"]
                } else {
                    &["index", "--no-embed"]
                };
                kg.ask::<Value>(&root, flags)?;
                for question in &questions {
                    let mut mark =
                        |measure: &str, value| marks.add(measure, question, &project.name, value);
                    let rank = question.rank(&mut server, json!({"mode": method}))?;
                    mark(method, reciprocal(rank));
                    if method == "hybrid" {
                        mark(
                            "semantic",
                            reciprocal(question.rank(&mut server, json!({"mode": "semantic"}))?),
                        );
                        mark(
                            "reranked",
                            reciprocal(question.rank(&mut server, json!({"rerank": true}))?),
                        );
                    }
                    let reply = server
                        .ask("explore", json!({"task": question.text, "budget": EXPLORE_BUDGET}))?;
                    mark(&format!("explore, {method}"), f64::from(question.is_shown_in(&reply)));
                    largest = largest.max(tokenizer.encode_ordinary(&reply).len());
                    if self.show && question.split == "tuning" && rank != Some(1) {
                        let rank = rank.map_or("-".to_owned(), |rank| rank.to_string());
                        writeln!(out, "{method} {rank} {}: {}", question.text, question.wanted[0])?;
                    }
                }
            }
        }
        marks.print(out)?;
        writeln!(out, "the longest reply of explore has {largest} cl100k_base tokens")?;
        let mut failures = Vec::from_iter(
            (largest > EXPLORE_BUDGET).then(|| "explore went over its budget".to_owned()),
        );
        if self.update {
            corpus.write(SCORES_FILE, &marks.recorded())?;
        } else if self.check {
            failures.extend(
                marks.drops(&corpus.read(SCORES_FILE)?.context("no scores are recorded")?)?,
            );
        }
        Ok(failures)
    }
}

impl<'a> Question<'a> {
    fn parse(line: &'a str) -> Result<Self> {
        match line.split('\t').collect::<Vec<_>>()[..] {
            [split @ ("tuning" | "held-out"), style, text, wanted] => {
                Ok(Self { split, style, text, wanted: wanted.split('|').collect() })
            }
            _ => bail!("`{line}` is not a split, a style, a question and its answers"),
        }
    }

    /// Of the first hit that is wanted, from 1.
    fn rank(&self, server: &mut Server, mut arguments: Value) -> Result<Option<usize>> {
        (arguments["query"], arguments["limit"]) = (json!([self.text]), json!(HITS));
        let reply = server.json("search", arguments)?;
        let field = |hit: &Value, name: &str| hit[name].as_str().unwrap_or_default().to_owned();
        let mut hits = reply["results"].as_array().into_iter().flatten();
        Ok(hits
            .position(|hit| self.is_wanted(&field(hit, "file"), &field(hit, "qualified_name")))
            .map(|at| at + 1))
    }

    /// Whether a reply of `explore` has source of a wanted symbol. Naming it is not enough.
    fn is_shown_in(&self, reply: &str) -> bool {
        reply.split("\n\n").filter_map(|part| part.trim_start().split_once('\n')).any(
            |(file, pieces)| {
                let mut names =
                    pieces.lines().filter_map(|line| line.strip_prefix("# ")?.split(' ').next());
                names.any(|name| self.is_wanted(file, name))
            },
        )
    }

    fn is_wanted(&self, file: &str, name: &str) -> bool {
        self.wanted.contains(&format!("{file}::{name}").as_str())
    }
}

fn reciprocal(rank: Option<usize>) -> f64 {
    rank.map_or(0.0, |rank| 1.0 / rank as f64)
}

impl Marks {
    fn add(&mut self, measure: &str, question: &Question, project: &str, value: f64) {
        let split = question.split;
        for group in [
            split.to_owned(),
            format!("{split} {}", question.style),
            format!("{split} in {project}"),
        ] {
            let (sum, count) = self.0.entry((measure.to_owned(), group)).or_default();
            (*sum, *count) = (*sum + value, *count + 1);
        }
    }

    fn mean(&self, measure: &str, group: &str) -> Option<f64> {
        self.0.get(&(measure.to_owned(), group.to_owned())).map(|(sum, count)| sum / *count as f64)
    }

    fn print(&self, out: &mut impl Write) -> Result<()> {
        let mut measures: Vec<_> = self.0.keys().map(|(measure, _)| measure.as_str()).collect();
        measures.dedup();
        let groups: BTreeMap<_, _> =
            self.0.iter().map(|((_, group), (_, count))| (group, count)).collect();
        let mut lines = vec![cells(&[&["questions", "count"], &measures[..]].concat())];
        for (group, count) in groups {
            let means = measures
                .iter()
                .map(|measure| format!("{:.3}", self.mean(measure, group).unwrap_or_default()));
            lines.push([group.clone(), count.to_string()].into_iter().chain(means).collect());
        }
        Ok(columns(&lines, out)?)
    }

    fn recorded(&self) -> String {
        let splits = self.0.iter().filter(|((_, group), _)| !group.contains(' '));
        splits
            .map(|((measure, split), (sum, count))| {
                format!("{measure}\t{split}\t{:.3}\n", sum / *count as f64)
            })
            .collect()
    }

    /// Without a model, only the lexical scores are compared.
    fn drops(&self, recorded: &str) -> Result<Vec<String>> {
        let mut drops = Vec::new();
        for line in recorded.lines() {
            let [measure, split, was] = line.split('\t').collect::<Vec<_>>()[..] else {
                bail!("{SCORES_FILE} has a bad line: {line}");
            };
            let now = self.mean(measure, split).or(measure.ends_with("lexical").then_some(0.0));
            let was: f64 = was.parse()?;
            // The record is rounded.
            if let Some(now) = now.filter(|now| now + 0.0005 < was) {
                drops.push(format!(
                    "{measure} on the {split} questions dropped from {was} to {now:.3}"
                ));
            }
        }
        Ok(drops)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_source_in_the_right_file_counts_as_shown() {
        let question = Question::parse("tuning\ttask\twho\ta.go::T.f|a.go::g").unwrap();
        assert!(question.is_shown_in("\na.go\n# T.f (part of 1-9)\n1  func\n"));
        assert!(
            !question.is_shown_in("path: T.f → g\n\nb.go\n# T.f\n1  func\n\nnext: read a.go:1\n")
        );
    }

    #[test]
    fn a_lower_or_missing_lexical_score_is_a_drop() {
        let mut marks = Marks::default();
        marks.add("lexical", &Question::parse("tuning\ttask\twho\ta::b").unwrap(), "p", 0.5);
        let drops = |recorded| marks.drops(recorded).unwrap().len();
        assert_eq!(drops("lexical\ttuning\t0.500\nhybrid\ttuning\t0.9"), 0);
        assert_eq!(drops("lexical\ttuning\t0.501\nlexical\theld-out\t0.1"), 2);
    }
}
