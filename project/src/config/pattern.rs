//! The globs that settings are made of. Each is checked as it is read, so an error has its line.

use globset::{GlobBuilder, GlobMatcher};
use kg_model::RepoPath;
use serde::Deserialize;

/// Matches files below the root as a line of `.gitignore` would: a folder stands for all that it
/// holds, and a pattern without `/` matches at any depth.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PathPattern {
    written: String,
    glob: GlobMatcher,
}

/// Matches a dotted name, or its last parts: `save` and `Order.*` both match `shop.Order.save`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct NamePattern(GlobMatcher);

impl PathPattern {
    pub fn matches(&self, path: &RepoPath) -> bool {
        // Try the pattern as a literal path first, since real names can have brackets, as in
        // `pages/[id].tsx`.
        if RepoPath::new(&self.written).is_some_and(|literal| path.is_within(&literal)) {
            return true;
        }
        let path = path.as_str();
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|part| self.glob.is_match(part))
    }

    /// The pattern as it is written in the file.
    pub fn as_str(&self) -> &str {
        &self.written
    }
}

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let pattern = written.trim().replace('\\', "/");
        let has_drive = pattern.as_bytes().get(1) == Some(&b':');
        if pattern.starts_with('/')
            || pattern.starts_with("~/")
            || has_drive
            || pattern.split('/').any(|part| part == "..")
        {
            return Err(format!(
                "`{written}` is not below the root\nwrite it relative to the root and without `..`, as in \"src/plugins/**\""
            ));
        }
        let anchored = match pattern.trim_end_matches('/') {
            "." => "**".to_owned(),
            name if !name.is_empty() && !name.contains('/') => format!("**/{name}"),
            path => path.trim_start_matches("./").to_owned(),
        };
        Ok(Self { glob: compile(&anchored, &written)?, written })
    }
}

impl NamePattern {
    pub fn matches(&self, name: &str) -> bool {
        let name = name.replace("::", ".");
        let ends = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
        ends.chain([name.as_str()]).any(|end| self.0.is_match(end))
    }
}

impl TryFrom<String> for NamePattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        if written.contains('/') {
            return Err(format!("`{written}` is not a name\na file or folder goes under `paths`"));
        }
        compile(&written.trim().trim_start_matches('@').replace("::", "."), &written).map(Self)
    }
}

fn compile(pattern: &str, written: &str) -> Result<GlobMatcher, String> {
    if pattern.is_empty() {
        return Err("a pattern is empty\nremove it, or write \"*\" to match everything".to_owned());
    }
    let glob = GlobBuilder::new(pattern).literal_separator(true).build().map_err(|error| {
        format!(
            "`{written}` is not a glob: {}\nwrite a literal `[` or `{{` as `[[]` or `[{{]`",
            error.kind()
        )
    })?;
    Ok(glob.compile_matcher())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_pattern_matches_as_a_gitignore_line_would() {
        let matches = |pattern: &str, path| {
            let pattern = PathPattern::try_from(pattern.to_owned()).unwrap();
            pattern.matches(&RepoPath::new(path).unwrap())
        };
        for pattern in ["src", "src/", "./src/a", "src\\a\\*.py", "*.py", "a", "src/**", "."] {
            assert!(matches(pattern, "src/a/b.py"), "{pattern}");
        }
        assert!(matches("pages/[id].tsx", "pages/[id].tsx"));
        for pattern in ["sr", "src/*.py", "./a", "a/b.py"] {
            assert!(!matches(pattern, "src/a/b.py"), "{pattern}");
        }
    }

    #[test]
    fn a_name_pattern_matches_whole_last_parts() {
        let matches = |it: &str| NamePattern::try_from(it.to_owned()).unwrap().matches("A.Bc.save");
        assert!(["save", "Bc.*", "Bc::save", "@save", "A.*"].into_iter().all(matches));
        assert!(!["ave", "c.save", "Bc"].into_iter().any(matches));
    }
}
