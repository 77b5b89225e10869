//! Fetches and unpacks archives with each registry's own client, so the user's mirrors apply.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use kg_model::RepoPath;
use serde::Deserialize;

const MAVEN_COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    registry: Registry,
    pub name: String,
    pub version: String,
    pub sha256: String,
    /// From PyPI, the wheel rather than the sdist.
    #[serde(default)]
    wheel: bool,
    /// The folder to take from the archive.
    #[serde(default)]
    pub from: RepoPath,
    /// Where it goes below the project's root.
    #[serde(default)]
    pub into: RepoPath,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Registry {
    Npm,
    Pypi,
    Crates,
    Maven,
    Debian,
    /// The upstream archive of a Debian source package, which has the tests that npm's often lacks.
    DebianSource,
}

impl Package {
    /// Returns the path of the archive, which is not yet verified. `scratch` is an empty folder.
    pub fn fetch(&self, scratch: &Path) -> Result<PathBuf> {
        let Self { name, version, sha256, .. } = self;
        let folder = scratch.join("fetched");
        fs::create_dir(&folder)?;
        let client = |program: &str, arguments: &[&str]| {
            run(Command::new(program).args(arguments).current_dir(&folder))
        };
        match self.registry {
            Registry::Npm => {
                client("npm", &["pack", "--ignore-scripts", &format!("{name}@{version}")])?
            }
            Registry::Pypi => {
                // pip runs an sdist's build backend, so it must check the hash first.
                let pin = format!("{name}=={version} --hash=sha256:{sha256}\n");
                fs::write(scratch.join("pin.txt"), pin)?;
                let form = if self.wheel { "--only-binary" } else { "--no-binary" };
                let pip = ["-m", "pip", "download", "--no-deps", "--ignore-requires-python"];
                client("python3", &[&pip[..], &[form, name, "-r", "../pin.txt"]].concat())?;
            }
            Registry::Crates => {
                client(
                    "cargo",
                    &["info", "--registry", "crates-io", &format!("{name}@{version}")],
                )?;
                return in_cargo_cache(&format!("{name}-{version}.crate"));
            }
            Registry::Maven => {
                let artifact = format!("-Dartifact={name}:{version}:jar:sources");
                let output = format!("-DoutputDirectory={}", folder.display());
                client("mvn", &["--batch-mode", "--quiet", MAVEN_COPY, &artifact, &output])?;
            }
            Registry::Debian => client("apt-get", &["download", &format!("{name}={version}")])
                .context(
                    "apt may need `apt-get update`, or the Debian release that has this version",
                )?,
            Registry::DebianSource => return debian_source(name, version, scratch, &folder),
        }
        let archive = fs::read_dir(&folder)?.next().context("the client saved no archive")?;
        Ok(archive?.path())
    }

    pub fn unpack(&self, archive: &Path, folder: &Path) -> Result<()> {
        match (self.registry, self.wheel) {
            (Registry::Debian, _) => {
                run(Command::new("dpkg-deb").arg("-x").args([archive, folder]))
            }
            (Registry::Maven, _) | (Registry::Pypi, true) => {
                run(Command::new("unzip").arg("-qo").arg(archive).arg("-d").arg(folder))
            }
            _ => run(Command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(folder)),
        }
    }
}

/// Few machines list `deb-src`, so apt gets a list of its own, made from the Debian mirrors in use.
fn debian_source(name: &str, version: &str, scratch: &Path, folder: &Path) -> Result<PathBuf> {
    let line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)";
    let mirrors = Command::new("apt-get")
        .args(["indextargets", "--format", line, "Origin: Debian", "Identifier: Packages"])
        .output()
        .context("cannot run `apt-get`; is it installed?")?;
    ensure!(!mirrors.stdout.is_empty(), "apt knows no Debian mirror; run `apt-get update`");
    fs::write(scratch.join("sources.list"), mirrors.stdout)?;
    let places = [
        ("Dir::Etc::SourceList", "sources.list"),
        ("Dir::Etc::SourceParts", "parts"),
        ("Dir::State::Lists", "lists"),
        ("Dir::Cache", "cache"),
    ];
    for (_, place) in &places[1..] {
        fs::create_dir(scratch.join(place))?;
    }
    let options = places.map(|(key, place)| format!("-o{key}={}", scratch.join(place).display()));
    let apt = |arguments: &[&str]| {
        run(Command::new("apt-get").args(&options).args(arguments).current_dir(folder))
    };
    apt(&["update"])?;
    apt(&["source", "--download-only", &format!("{name}={version}")])?;
    let mut files = fs::read_dir(folder)?.flatten().map(|file| file.path());
    let upstream = files.find(|file| file.to_string_lossy().ends_with(".orig.tar.gz"));
    upstream.with_context(|| format!("{name} has no upstream archive that gzip packed"))
}

fn in_cargo_cache(file: &str) -> Result<PathBuf> {
    let home = match env::var_os("CARGO_HOME") {
        Some(home) => PathBuf::from(home),
        None => etcetera::home_dir()?.join(".cargo"),
    };
    let registries = fs::read_dir(home.join("registry/cache"))?.flatten();
    let mut places = registries.map(|registry| registry.path().join(file));
    places.find(|path| path.is_file()).with_context(|| format!("cargo did not cache {file}"))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = (command.stdin(Stdio::null()).output())
        .with_context(|| format!("cannot run `{program}`; is it installed?"))?;
    let said = [output.stdout, output.stderr].concat();
    ensure!(
        output.status.success(),
        "`{program}` failed:\n{}",
        String::from_utf8_lossy(&said).trim()
    );
    Ok(())
}
