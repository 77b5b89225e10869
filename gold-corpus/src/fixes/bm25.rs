//! The baseline: Okapi BM25 over whole files and their paths, with identifiers split into words.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use kg_languages::role_of;
use kg_model::Role;

const K1: f64 = 1.2;
const B: f64 = 0.75;

type Counts = Rc<(HashMap<String, f64>, f64)>;

/// Keeps the words of each text, since neighbouring commits share most files.
#[derive(Default)]
pub struct Baseline(HashMap<String, Counts>);

impl Baseline {
    /// The files of code, and then only those of the source, each with the best first.
    pub fn rank(&mut self, root: &Path, query: &str) -> Result<[Vec<String>; 2]> {
        let mut files = Vec::new();
        for (file, language) in
            kg_ingest::discover(root)?.sources.iter().filter(|it| it.1.is_code())
        {
            let Ok(bytes) = std::fs::read(file.path.on_disk(root)) else { continue };
            let text = format!("{}\n{}", file.path, String::from_utf8_lossy(&bytes));
            let counts = self.0.entry(text).or_insert_with_key(|text| counted(text)).clone();
            let is_source = role_of(&file.path, *language, false) == Role::Src;
            files.push((file.path.to_string(), counts, is_source));
        }
        Ok([false, true].map(|only_source| {
            let kept = files.iter().filter(|it| it.2 || !only_source);
            ranked(&Vec::from_iter(kept.map(|it| (&*it.0, &it.1))), query)
        }))
    }
}

fn ranked(files: &[(&str, &Counts)], query: &str) -> Vec<String> {
    let count = files.len() as f64;
    let (mean, mut scores) =
        (files.iter().map(|it| it.1.1).sum::<f64>() / count, vec![0.0; files.len()]);
    for word in words(query) {
        let counts = Vec::from_iter(files.iter().map(|it| *it.1.0.get(&word).unwrap_or(&0.0)));
        let found = counts.iter().filter(|it| **it > 0.0).count() as f64;
        let rarity = (1.0 + (count - found + 0.5) / (found + 0.5)).ln();
        for ((score, own), file) in scores.iter_mut().zip(counts).zip(files) {
            *score += rarity * own / (own + K1 * (1.0 - B + B * file.1.1 / mean));
        }
    }
    let mut order = Vec::from_iter(files.iter().zip(scores));
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    order.into_iter().map(|(file, _)| file.0.to_owned()).collect()
}

fn counted(text: &str) -> Counts {
    let (all, mut counts) = (words(text), HashMap::new());
    let length = all.len() as f64;
    all.into_iter().for_each(|word| *counts.entry(word).or_default() += 1.0);
    Rc::new((counts, length))
}

/// Each identifier whole, and also its parts if it has several.
fn words(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for name in
        text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
    {
        let letters = Vec::from_iter(name.chars());
        let parts = letters.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase()) && *b != '_');
        let parts = parts.map(|it| String::from_iter(it).replace('_', "").to_lowercase());
        let parts = Vec::from_iter(parts.filter(|it| !it.is_empty()));
        all.push(name.to_lowercase());
        all.extend(if parts.len() > 1 { parts } else { Vec::new() });
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_word_inside_a_name_decides() {
        let [cart, tax] = ["def total(): total", "def taxRate_of(): total"].map(counted);
        assert_eq!(ranked(&[("cart", &cart), ("tax", &tax)], "total rate"), ["tax", "cart"]);
    }
}
