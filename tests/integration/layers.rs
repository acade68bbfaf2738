//! The source keeps to the layers of docs/contributing/architecture.md.

use std::fs;
use std::sync::LazyLock;

use regex::Regex;

/// Each may import only those before it.
const LAYERS: &str = "base api config syntax programs analysis rules context analyzer probe session hosts audit map cli schemas fuzzing";
const PARTS_OF_ANALYSIS: &str = "trace shell machine tracker expand invocation builtins effects interpreter";

/// How a host speaks of the files that it reads in another's format. That is no knowledge of the other host.
static BORROWED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"RuleFormat::\w+|"/\.claude/"|"OPENCODE_DISABLE_\w+""#).unwrap());

struct Source {
    /// As in `["analysis", "expand", "globs"]`.
    module: Vec<String>,
    /// Without comments, unit tests and what is `BORROWED`.
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let module = path.trim_end_matches(".rs").split('/').filter(|name| *name != "mod").map(String::from);
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<_> = product.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Self { module: module.collect(), code: BORROWED.replace_all(&code.join("\n"), "").into() }
    }

    fn all() -> Vec<Self> {
        let paths = glob::glob("src/**/*.rs").unwrap().map(Result::unwrap);
        let paths =
            paths.filter(|path| !["lib.rs", "main.rs", "tests.rs"].iter().any(|name| path.ends_with(name)));
        let read = |path: std::path::PathBuf| {
            let name = path.strip_prefix("src").unwrap().to_str().unwrap().replace('\\', "/");
            Self::new(&name, &fs::read_to_string(path).unwrap().replace('\r', ""))
        };
        let sources: Vec<_> = paths.map(read).collect();
        assert!(sources.len() > 100);
        sources
    }

    fn name(&self) -> String {
        self.module.join("::")
    }

    /// Each path of this crate that it names, from the crate's root.
    fn imports(&self) -> Vec<Vec<String>> {
        let path = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\{[^;]*\}|\w+)").unwrap();
        let mut imports = Vec::new();
        for (_, [start, stem, last]) in path.captures_iter(&self.code).map(|found| found.extract()) {
            let kept =
                if start == "crate::" { 0 } else { self.module.len() - start.matches("super").count() };
            for item in
                last.trim_matches(['{', '}']).split(',').map(str::trim).filter(|item| !item.is_empty())
            {
                let names = stem.split_terminator("::").chain(item.split("::")).map(String::from);
                imports.push(self.module[..kept].iter().cloned().chain(names).collect());
            }
        }
        imports
    }

    /// Its imports from a later one of the `parts` of the module `within`, or from none of them.
    fn imports_against(&self, within: &[&str], parts: &str) -> Vec<String> {
        let is_inside = |path: &[String]| path.len() > within.len() && path[..within.len()] == *within;
        if !is_inside(&self.module) {
            return Vec::new();
        }
        let rank = |path: &[String]| parts.split(' ').position(|part| part == path[within.len()]);
        let own = rank(&self.module).unwrap_or_else(|| panic!("give {} a place in the order", self.name()));
        let imports = self.imports().into_iter().filter(|path| is_inside(path));
        let against = imports.filter(|path| rank(path).is_none_or(|rank| rank > own));
        against.map(|path| format!("{} imports {}", self.name(), path.join("::"))).collect()
    }
}

/// The modules in whose code `pattern` occurs.
fn modules_with(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    Source::all().iter().filter(|source| pattern.is_match(&source.code)).map(Source::name).collect()
}

fn assert_only_in(allowed: &[&str], pattern: &str) {
    let found = modules_with(pattern);
    assert!(!found.is_empty(), "nothing matches {pattern}");
    let is_allowed =
        |module: &String| allowed.iter().any(|it| module == it || module.starts_with(&format!("{it}::")));
    let strays: Vec<_> = found.iter().filter(|module| !is_allowed(module)).collect();
    assert!(strays.is_empty(), "{pattern} belongs in {allowed:?}, and is in {strays:?}");
}

#[test]
fn no_import_goes_against_the_order() {
    let mut against = Vec::new();
    for source in Source::all() {
        against.extend(source.imports_against(&[], LAYERS));
        against.extend(source.imports_against(&["analysis"], PARTS_OF_ANALYSIS));
    }
    assert!(against.is_empty(), "{against:#?}");
}

#[test]
fn an_import_against_the_order_is_seen_however_it_is_written() {
    let imports = [
        ("rules/lost_cd.rs", "use crate::session::Event;"),
        ("rules/lost_cd.rs", "use crate::{api::Rule,\n    session::Event};"),
        ("rules/lost_cd.rs", "fn f() { super::super::session::g() }"),
        ("rules/mod.rs", "use super::session;"),
        ("rules/mod.rs", "use crate::analyze;"),
    ];
    for (path, text) in imports {
        assert_eq!(Source::new(path, text).imports_against(&[], LAYERS).len(), 1, "{text}");
    }
}

#[test]
fn a_host_is_named_only_in_its_folder_and_in_the_list() {
    let folders = glob::glob("src/hosts/*/log.rs").unwrap().map(Result::unwrap);
    let hosts: Vec<_> =
        folders.map(|log| log.parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned()).collect();
    assert!(hosts.len() >= 8);
    for host in hosts {
        // Several hosts take `CLAUDE.md` and the plugins that are named after Claude Code. `-pi` is a flag of perl.
        let mut modules = modules_with(&format!(r"(?i)[^-a-z]{host}(?:[^-_.a-z]|\.[^m]|[-_](?:[^p]|p[^l]))"));
        modules.retain(|module| !module.starts_with(&format!("hosts::{host}")));
        // A format of rules is named after the tool that it is from, and is read on every host.
        modules.retain(|module| !module.starts_with("context::formats") && module != "config::rule_format");
        assert_eq!(modules, ["hosts"], "{host}");
    }
}

#[test]
fn the_parser_and_the_command_line_stay_in_their_layers() {
    assert_only_in(&["syntax"], r"\btree_sitter");
    assert_only_in(&["hosts", "audit", "cli", "fuzzing"], r"\banyhow\b");
}

#[test]
fn only_doctor_and_install_start_a_process() {
    assert_only_in(
        &["cli::hosts::child", "cli::hosts::doctor", "cli::hosts::version"],
        r"process::(\{.*)?Command\b",
    );
}

#[test]
fn the_core_is_handed_its_environment_and_its_view_of_the_disk() {
    let outer = ["hosts", "audit", "cli", "schemas", "fuzzing"];
    assert_only_in(&[&outer[..], &["base::environment"]].concat(), r"\bstd::env\b");
    assert_only_in(&[&outer[..], &["analyzer::this_process"]].concat(), r"\bEnvironment::current\b");
    assert_only_in(
        &[&outer[..], &["analyzer", "probe::records"]].concat(),
        r"\bthis_process\b|\b(Project|Ledger)::open\(",
    );
    // All but the first keep whither's own files: ledgers, and what probes write.
    let own = ["base::disk", "context::ledger_file", "context::pruning", "session::ending"];
    assert_only_in(
        &[&outer[..], &own].concat(),
        r"\bfs::[a-z]|\b(File|OpenOptions)::(open|create|new|options)",
    );
}
