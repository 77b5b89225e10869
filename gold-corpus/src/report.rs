//! Prints scores as aligned columns.

use std::collections::BTreeSet;
use std::io::{self, Write};

use crate::corpus::Split;
use crate::judge::Judgement;
use crate::scores::{Row, Scores};
use crate::tally::{self, Tally};

/// A line for each project, and one for each language and split that has several.
pub fn overview(judgements: &[Judgement], scores: &Scores, out: &mut impl Write) -> io::Result<()> {
    let last = ["pairs", "unjudged", "unlisted", "parse/link ms"];
    let mut lines =
        vec![cells(&[&["precision/recall", "split"][..], &scores.sheet.names(), &last].concat())];
    let line = |label: String, row: &Row| {
        let mut line = vec![label, row.split.clone()];
        line.extend(row.tallies.iter().copied().map(figures));
        line.push(row.tallies[0].recall.whole.to_string());
        line
    };
    for (judgement, row) in judgements.iter().zip(&scores.rows) {
        let rest = vec![
            judgement.unjudged.values().sum::<usize>().to_string(),
            judgement.unlisted.len().to_string(),
            format!("{}/{}", judgement.parse_time.as_millis(), judgement.link_time.as_millis()),
        ];
        lines.push([line(row.project.clone(), row), rest].concat());
    }
    for pool in scores.pooled() {
        if scores.rows.iter().all(|row| row.project != pool.project) {
            lines.push(line(format!("all {}", pool.language), &pool));
        }
    }
    columns(&lines, out)?;
    for Judgement { project, unread, .. } in judgements.iter().filter(|it| it.unread > 0) {
        writeln!(out, "{}: kg did not read {unread} of the oracle's files", project.name)?;
    }
    Ok(())
}

pub fn unjudged(judgements: &[Judgement], out: &mut impl Write) -> io::Result<()> {
    let reasons: BTreeSet<_> = judgements.iter().flat_map(|it| it.unjudged.keys()).collect();
    let mut lines = vec![cells(&["unjudged"])];
    lines[0].extend(reasons.iter().copied().cloned());
    for Judgement { project, unjudged, .. } in judgements {
        let counts = reasons.iter().map(|&reason| unjudged.get(reason).unwrap_or(&0).to_string());
        lines.push([project.name.clone()].into_iter().chain(counts).collect());
    }
    writeln!(out)?;
    columns(&lines, out)
}

/// A rule's recall is the share of all true edges that it finds.
pub fn rules(judgements: &[Judgement], out: &mut impl Write) -> io::Result<()> {
    let mut lines =
        vec![cells(&["language", "split", "edge", "rule", "right", "judged", "sites", "pairs"])];
    for split in [Split::Tuning, Split::HeldOut] {
        let of_split = || judgements.iter().filter(|judgement| judgement.project.split == split);
        for ((language, relation, rule), tally) in tally::by_rule(of_split()) {
            let precision = tally.sites.precision;
            let mut line = cells(&[language, split.name(), relation.name(), rule.as_str()]);
            line.extend([precision.part, precision.whole].map(|count| count.to_string()));
            line.extend([tally.sites, tally.pairs].map(figures));
            lines.push(line);
        }
    }
    writeln!(out)?;
    columns(&lines, out)
}

fn figures(tally: Tally) -> String {
    let [precision, recall] = [tally.precision, tally.recall].map(|share| share.figure());
    format!("{}/{}", precision.trim_start_matches('0'), recall.trim_start_matches('0'))
}

pub fn cells(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

pub fn columns(lines: &[Vec<String>], out: &mut impl Write) -> io::Result<()> {
    let width = |column| lines.iter().filter_map(|line| line.get(column)).map(String::len).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for line in lines {
        let padded: String =
            line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", padded.trim_end())?;
    }
    Ok(())
}
