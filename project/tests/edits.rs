//! Seeded edits of a tree, which move, break and mend what refers to what.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::fixture::files_below;

pub struct Editor {
    random: Rng,
    root: PathBuf,
    /// As the tree was at the start.
    originals: Vec<(PathBuf, String)>,
}

/// Small projects in every language, and small applications, each a folder.
pub fn cases() -> Vec<PathBuf> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gold-corpus");
    let entries = ["cases", "app-cases"].map(|it| fs::read_dir(corpus.join(it)).unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

pub fn copy_case(case: &Path, to: &Path) {
    for file in files_below(case).iter().filter(|file| !file.ends_with("expect.json")) {
        let copy = to.join(file.strip_prefix(case).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
}

impl Editor {
    pub fn new(root: &Path, seed: u64) -> Self {
        let read = |path: PathBuf| fs::read_to_string(&path).map(|text| (path, text)).ok();
        let originals = files_below(root).into_iter().filter_map(read).collect();
        Self { random: Rng::with_seed(seed), root: root.to_owned(), originals }
    }

    /// Changes one file, source or manifest.
    pub fn edit(&mut self) {
        let ((path, original), (other, others_text)) = (self.pick(), self.pick());
        let Ok(text) = fs::read_to_string(&path) else { return fs::write(path, original).unwrap() };
        let mut lines: Vec<_> = text.lines().map(str::to_owned).chain([String::new()]).collect();
        let (at, to) = (self.random.usize(..lines.len()), self.random.usize(..lines.len()));
        match self.random.usize(..24) {
            0 => return fs::remove_file(path).unwrap(),
            1 => {
                return fs::rename(&path, other.with_file_name(path.file_name().unwrap())).unwrap();
            }
            2 => {
                let ignored = other.file_name().unwrap().as_encoded_bytes();
                return fs::write(self.root.join(".kgignore"), ignored).unwrap();
            }
            3..=7 => return fs::write(path, original).unwrap(),
            8..=9 => lines.insert(at, "\n".repeat(self.random.usize(..3))),
            10..=11 => lines.insert(to, lines[at].clone()),
            12..=14 => drop(lines.remove(at)),
            15 => lines.swap(at, to),
            16 if path.extension() == other.extension() => lines.push(others_text),
            17..=19 => {
                let (word, new) = (self.word(&text), self.word(&others_text));
                lines.iter_mut().for_each(|line| *line = renamed(line, &word, &new));
            }
            _ => {
                let (word, new) = (self.word(&lines[at]), self.word(&text));
                lines[at] = renamed(&lines[at], &word, &new);
            }
        }
        fs::write(path, lines.join("\n")).unwrap();
    }

    fn pick(&mut self) -> (PathBuf, String) {
        self.random.choice(&self.originals).unwrap().clone()
    }

    fn word(&mut self, text: &str) -> String {
        let words: Vec<_> = text.split(is_between_words).filter(|it| !it.is_empty()).collect();
        self.random.choice(words).unwrap_or("nothing").to_owned()
    }
}

fn is_between_words(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

fn renamed(line: &str, old: &str, new: &str) -> String {
    let rename = |piece: &str| match piece.trim_end_matches(is_between_words) == old {
        true => piece.replacen(old, new, 1),
        false => piece.to_owned(),
    };
    line.split_inclusive(is_between_words).map(rename).collect()
}
