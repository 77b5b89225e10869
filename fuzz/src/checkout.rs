//! A small checkout for the inputs to be about.

use std::fs;
use std::path::PathBuf;

use kg_project::{Options, Project};
use tempfile::TempDir;

const FILES: [(&str, &str); 4] = [
    ("cart.py", "from tax import rate\ndef total():\n    return rate()\n"),
    ("tax.py", "def rate():\n    return 1\nclass Duty:\n    def levy(self): pass\n"),
    ("src/Till.java", "class Till { void ring(int a) {} void ring(String... é) {} }\n"),
    ("src/lib.rs", "struct Coin;\nimpl From<u8> for Coin { fn from(_: u8) -> Self { Coin } }\n"),
];

pub struct Checkout(TempDir);

impl Checkout {
    pub fn new() -> Self {
        let checkout = Self(TempDir::new().unwrap());
        fs::create_dir_all(checkout.root().join("src")).unwrap();
        FILES.iter().for_each(|(path, text)| fs::write(checkout.root().join(path), text).unwrap());
        checkout
    }

    pub fn root(&self) -> PathBuf {
        self.beside("root")
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn options(&self) -> Options {
        Options { kg_home: Some(self.beside("home")), ..Options::default() }
    }

    pub fn project(&self) -> Project {
        Project::open(Some(&self.root()), &self.options()).unwrap()
    }
}
