//! Links the release binary statically on Linux with glibc, which cuts a third off a hook's time.
//!
//! Rust's own switch, `-C target-feature=+crt-static`, cannot be set by a package, so `cargo install`
//! would lose it. Instead, the linker is led to scripts that stand in for the shared libraries and
//! name the static ones. Where a trial link fails, or `WHITHER_DYNAMIC` is set, nothing changes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each library that Rust links, and the archives that take its place.
const STAND_INS: [(&str, &[&str]); 7] = [
    ("c", &["c", "gcc_eh", "gcc"]),
    ("gcc_s", &["gcc_eh"]),
    ("m", &["m"]),
    ("dl", &["dl"]),
    ("pthread", &["pthread"]),
    ("rt", &["rt"]),
    ("util", &["util"]),
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=WHITHER_DYNAMIC");
    let setting = |name| env::var(name).unwrap_or_default();
    let is_wanted = setting("PROFILE") == "release"
        && env::var_os("CARGO_FEATURE_CLI").is_some()
        && env::var_os("WHITHER_DYNAMIC").is_none()
        && setting("TARGET") == setting("HOST")
        && setting("TARGET").ends_with("linux-gnu")
        && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_wanted {
        for arg in static_link_args(Path::new(&setting("OUT_DIR"))).unwrap_or_default() {
            println!("cargo::rustc-link-arg-bins={arg}");
        }
    }
}

fn static_link_args(dir: &Path) -> Option<Vec<String>> {
    for (library, archives) in STAND_INS {
        let paths =
            archives.iter().map(|name| Some(format!("{:?}", archive(name)?))).collect::<Option<Vec<_>>>()?;
        fs::write(dir.join(format!("lib{library}.so")), format!("GROUP({})\n", paths.join(" "))).ok()?;
    }
    // With no relocations, sorted code and one mapping fewer, a process takes fewer page faults.
    let args = vec![
        format!("-L{}", dir.to_str()?),
        "-static".into(),
        "-no-pie".into(),
        "-Wl,--sort-section=name,-z,norelro".into(),
    ];
    survives_a_panic(dir, &args)?.then_some(args)
}

fn archive(name: &str) -> Option<PathBuf> {
    let found = Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
    Some(PathBuf::from(String::from_utf8(found.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}

/// Whether a program that is linked with `args` runs, and can catch a panic as a hook must.
fn survives_a_panic(dir: &Path, args: &[String]) -> Option<bool> {
    let (source, trial) = (dir.join("trial.rs"), dir.join("trial"));
    fs::write(&source, "fn main() { std::panic::catch_unwind(|| panic!()).unwrap_err(); }").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(&source).arg("-o").arg(&trial).args(args.iter().map(|arg| format!("-Clink-arg={arg}")));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    Some(rustc.output().ok()?.status.success() && Command::new(trial).output().ok()?.status.success())
}
