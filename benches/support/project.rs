//! Made-up projects.

use std::fs;
use std::path::{Path, PathBuf};

/// A project with three instruction files, and `files` files in all.
pub fn project(dir: PathBuf, files: usize) -> PathBuf {
    for name in ["objects", "refs"] {
        fs::create_dir_all(dir.join(".git").join(name)).unwrap();
    }
    fs::write(dir.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
    let named = ["AGENTS.md", "packages/web/AGENTS.md", "src/AGENTS.md"].map(String::from);
    let others = (named.len()..files).map(|index| format!("packages/p{}/src/file{index}.ts", index / 100));
    for path in named.into_iter().chain(others).map(|path| dir.join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            &path,
            if path.ends_with("AGENTS.md") {
                format!("Follow {path:?}.\n").repeat(30)
            } else {
                String::new()
            },
        )
        .unwrap();
    }
    dir
}

/// Adds rules with two globs each, in the three formats by turns. Rule N is for `packages/pN`.
pub fn add_rules(dir: &Path, count: usize) {
    let formats = [
        (".claude/rules/@.md", "paths"),
        (".cursor/rules/@.mdc", "globs"),
        (".github/instructions/@.instructions.md", "applyTo"),
    ];
    for (index, (name, key)) in formats.iter().cycle().take(count).enumerate() {
        let path = dir.join(name.replace('@', &format!("rule-{index}")));
        let globs = format!("packages/p{index}/**/*.{{ts,tsx}}, **/*.kind{index}.ts");
        let body = format!("Follow rule {index} – always.\n").repeat(50);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("---\ndescription: Rule – {index}\n{key}: \"{globs}\"\n---\n{body}"))
            .unwrap();
    }
}

/// Adds a `whither.toml` whose entries forbid commands and writes by turns. Entry N is for `packages/pN`.
pub fn add_prohibitions(dir: &Path, count: usize) {
    let acts = [
        "command = \"npm\"\nunder = \"packages/p@\"",
        "write = \"packages/p@/**/generated/**\"",
        "command = \"git push --force\"\nat = \"packages/p@\"",
    ];
    let entry = |(index, act): (usize, &&str)| {
        let act = act.replace('@', &index.to_string());
        format!("[[forbid]]\n{act}\nreason = \"Use the script of package {index} instead.\"\n\n")
    };
    let text: String = acts.iter().cycle().take(count).enumerate().map(entry).collect();
    fs::write(dir.join("whither.toml"), text).unwrap();
}
