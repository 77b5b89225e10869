//! Builds the graph engine with kg's corrections.
//!
//! The `kuzu` crate's build script hands its C++ source to the `cmake` crate. The workspace puts
//! this crate in that one's place, which Cargo honours however kg is installed. It offers only what
//! that build script calls.

mod patch;
mod source;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// The folder with `kuzu.cmake` and `patches`.
const HOME: &str = env!("CARGO_MANIFEST_DIR");

/// Variables with which the `kuzu` crate links a library that this crate did not build.
pub const BYPASSES: [&str; 2] = ["KUZU_LIBRARY_DIR", "KUZU_SHARED"];

pub struct Config {
    source: PathBuf,
    arguments: Vec<OsString>,
    cxx_flags: Vec<OsString>,
}

impl Config {
    pub fn new(source: impl AsRef<Path>) -> Self {
        let source = source.as_ref().to_owned();
        assert!(
            source.ends_with("kuzu-src"),
            "kg's stand-in for the `cmake` crate builds only Kuzu, not {}",
            source.display()
        );
        Self { source, arguments: Vec::new(), cxx_flags: Vec::new() }
    }

    /// Nothing is ever installed, so there is nothing to turn off.
    pub fn no_build_target(&mut self, _: bool) -> &mut Self {
        self
    }

    pub fn define(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.arguments.push(definition(name, value));
        self
    }

    pub fn generator(&mut self, name: &str) -> &mut Self {
        self.arguments.push(format!("-G{name}").into());
        self
    }

    pub fn cxxflag(&mut self, flag: &str) -> &mut Self {
        self.cxx_flags.push(flag.into());
        self
    }

    /// Returns the folder whose `build` holds the libraries.
    pub fn build(&mut self) -> PathBuf {
        self.try_build().unwrap_or_else(|error| panic!("could not build the graph engine: {error}"))
    }

    #[expect(clippy::print_stdout, reason = "Cargo reads a build script's output")]
    fn try_build(&self) -> io::Result<PathBuf> {
        let folder = shared_folder()?;
        fs::create_dir_all(&folder)?;
        // Cargo locks each profile alone, and this folder serves them all.
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;

        let patches = Path::new(HOME).join("patches");
        let settings = Path::new(HOME).join("kuzu.cmake");
        let source = folder.join("source");
        source::copy_corrected(&self.source, &source, &patch::read_all(&patches)?)?;
        // CMake remembers this file's path, which has to outlive the checkout.
        let toolchain = folder.join("kuzu.cmake");
        source::write_if_changed(&toolchain, &fs::read(&settings)?)?;

        let build = folder.join("build");
        // CMake refuses a build folder that was moved, as it is with a renamed checkout.
        let (place, noted) = (folder.as_os_str().as_encoded_bytes(), folder.join("place"));
        if fs::read(&noted).is_ok_and(|before| before != place) && build.exists() {
            fs::remove_dir_all(&build)?;
        }
        fs::write(noted, place)?;
        let extensions = folder.join("extensions");
        fs::create_dir_all(&extensions)?;
        let c = cc::Build::new().cargo_metadata(false).get_compiler();
        let cxx = cc::Build::new().cargo_metadata(false).cpp(true).get_compiler();
        let cmake = || {
            let mut command = Command::new(env::var_os("CMAKE").unwrap_or("cmake".into()));
            command.envs(cxx.get_envs());
            command
        };
        run(cmake()
            .arg("-S")
            .arg(&source)
            .arg("-B")
            .arg(&build)
            .args(&self.arguments)
            .arg(definition("EXTENSION_OUTPUT_DIR", &extensions))
            .arg(definition("CMAKE_TOOLCHAIN_FILE", &toolchain))
            .arg(definition("KG_CXX_FLAGS", self.cxx_flags.join(OsStr::new(" "))))
            .env("CC", c.path())
            .env("CXX", cxx.path()))?;
        run(cmake().arg("--build").arg(&build))?;

        println!("cargo:rustc-link-search=native={}", extensions.display());
        println!("cargo:rerun-if-changed={}", patches.display());
        println!("cargo:rerun-if-changed={}", settings.display());
        Ok(folder)
    }
}

/// `target/kuzu`, beside the profiles' folders, where `cargo clean` removes it.
fn shared_folder() -> io::Result<PathBuf> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::Error::other("run me by Cargo"))?);
    let scripts = out.ancestors().find(|folder| folder.ends_with("build"));
    let target = scripts.and_then(|scripts| scripts.ancestors().nth(2));
    Ok(target.unwrap_or(&out).join("kuzu"))
}

fn definition(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut argument = OsString::from(format!("-D{name}="));
    argument.push(value);
    argument
}

fn run(command: &mut Command) -> io::Result<()> {
    let advice = "it needs cmake 3.19, make and a C++20 compiler";
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("cmake ended with {status}; {advice}"))),
        Err(error) => Err(io::Error::other(format!("cmake: {error}; {advice}"))),
    }
}
