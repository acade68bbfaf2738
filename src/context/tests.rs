//! What only hosts and rules can ask for. The rest is tested through `whither context`.

use std::fs;

use super::*;
use crate::Via;
use crate::answer::Touch;
use crate::config::Config;

struct Fixture {
    dir: tempfile::TempDir,
    project: Project,
    ledger: Ledger,
}

impl Fixture {
    /// A project with an `AGENTS.md` in each of these directories.
    fn new(dirs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().to_str().unwrap();
        let project = Project::open_as(Config::default(), root, Some(root)).unwrap();
        let fixture = Self { dir, project, ledger: Ledger::default() };
        for dir in dirs {
            fixture.write(&format!("{}/AGENTS.md", dir.as_ref()), &format!("Rule of {}.", dir.as_ref()));
        }
        fixture
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn fulfil(&mut self, touches: &[Touch], limit: Limit) -> Delivery {
        self.project.fulfil(&Order { touches, limit, ..Order::default() }, &mut self.ledger)
    }

    /// The names of the directories whose files are sent, and the number that are left out.
    fn sent(&mut self, touches: &[Touch]) -> (String, usize) {
        let delivery = self.fulfil(touches, Limit::None);
        let names = delivery.files.iter().map(|file| file.scope.rsplit(['/', '\\']).next().unwrap());
        (names.collect::<Vec<_>>().join(" "), delivery.named.len())
    }
}

fn read(path: &str) -> Touch {
    Touch::direct(path, Via::Read)
}

fn swept(path: &str, via: Via) -> Touch {
    Touch { swept: true, ..Touch::direct(path, via) }
}

#[test]
fn writes_come_first_and_sweeps_last() {
    let mut fixture = Fixture::new(["a", "b", "c", "d"]);
    let touches = [swept("a", Via::Read), read("b"), swept("c", Via::Write), Touch::direct("d", Via::Write)];
    assert_eq!(fixture.sent(&touches), ("d c b a".into(), 0));
}

#[test]
fn a_sweep_is_capped_and_the_rest_waits_for_a_direct_touch() {
    for via in [Via::Read, Via::Write] {
        let packages: Vec<_> = (0..40).map(|number| format!("p{number}")).collect();
        let mut fixture = Fixture::new(&packages);
        let mut sweep: Vec<_> = packages.iter().map(|package| swept(package, via)).collect();
        let first = fixture.fulfil(&sweep, Limit::None);
        assert_eq!((first.files.len(), first.named.len()), (5, 35));
        assert!(first.text.contains("Not loaded: 15 more"), "{}", first.text);
        assert_eq!(fixture.fulfil(&sweep, Limit::None).text, "");
        sweep.extend([read("p7"), read("p39")]);
        assert_eq!(fixture.sent(&sweep), ("p7 p39".into(), 0));
    }
}

#[test]
fn what_the_model_sees_anyway_is_not_sent() {
    let mut fixture = Fixture::new(["a", "a/b", "c"]);
    fixture.write("c/CLAUDE.md", "Rule of c.");
    fixture.project.mark_seen(["c/CLAUDE.md", "gone.md"], "the host", &mut fixture.ledger);
    assert_eq!(fixture.sent(&[Touch { shown: true, ..read("a/b/AGENTS.md") }, read("c")]), ("a".into(), 0));
    assert_eq!(fixture.sent(&[read("a/b"), read("c")]), (String::new(), 0));
    fixture.write("a/b/AGENTS.md", "Changed.");
    assert_eq!(fixture.sent(&[read("a/b")]), ("b".into(), 0));
}

#[cfg(unix)]
#[test]
fn a_file_shown_through_a_link_is_not_sent() {
    let mut fixture = Fixture::new(["a"]);
    std::os::unix::fs::symlink("AGENTS.md", fixture.dir.path().join("a/CLAUDE.md")).unwrap();
    assert_eq!(fixture.sent(&[Touch { shown: true, ..read("a/CLAUDE.md") }]), (String::new(), 0));
}

#[test]
fn a_long_file_arrives_whole_in_parts_within_the_limit() {
    for long in ["A line with 🦀 and 字.\n".repeat(900), "🦀".repeat(9000)] {
        let mut fixture = Fixture::new(["a/b"]);
        fixture.write("a/AGENTS.md", &long);
        let mut parts = vec![fixture.fulfil(&[read("a/b")], Limit::Parts(5000)).text];
        assert!(parts[0].contains(r#"part="first""#) && parts[0].matches("Still to come").count() == 2);
        parts.extend(
            (0..20).map(|_| fixture.fulfil(&[], Limit::Parts(5000)).text).filter(|it| !it.is_empty()),
        );
        assert!(parts.iter().all(|part| part.encode_utf16().count() <= 5000));
        let bodies = parts.iter().flat_map(|part| part.split("\">\n").skip(1));
        let joined: String = bodies.map(|body| body.split("\n</directory").next().unwrap()).collect();
        assert_eq!(joined.replace('\n', ""), long.replace('\n', "") + "Rule of a/b.");
        assert_eq!(fixture.sent(&[read("a/b")]), (String::new(), 0));
    }
}

#[test]
fn an_unfinished_file_that_changes_starts_again_and_one_that_goes_is_forgotten() {
    let mut fixture = Fixture::new(["a/b"]);
    fixture.write("a/AGENTS.md", &"Old.\n".repeat(2000));
    fixture.fulfil(&[read("a/b")], Limit::Parts(2000));
    fixture.write("a/AGENTS.md", "New.");
    fs::remove_file(fixture.dir.path().join("a/b/AGENTS.md")).unwrap();
    let text = fixture.fulfil(&[], Limit::Parts(2000)).text;
    assert!(text.ends_with("\nNew.\n</directory_instructions>\n") && !text.contains("part="), "{text}");
    assert_eq!(fixture.ledger.entries().len(), 1);
}

#[test]
fn no_limit_is_ever_exceeded() {
    let mut fixture = Fixture::new(["a", "b", "examples"]);
    fixture.write("b/AGENTS.md", &"Long.\n".repeat(200));
    for room in (0..2400).step_by(37) {
        for limit in [Limit::Bytes(room), Limit::Parts(room)] {
            fixture.ledger.reset();
            let text = fixture.fulfil(&[read("b"), read("a"), read("examples")], limit).text;
            assert!(text.len() <= room, "{limit:?}: {text}");
            assert!(
                room < 1000 || text.contains("Long.") || text.contains("did not fit"),
                "{limit:?}: {text}"
            );
        }
    }
}

#[test]
fn a_hosts_own_files_are_confined_like_any_other() {
    let mut fixture = Fixture::new(["a", "a/vendor"]);
    for path in ["a/.claude/CLAUDE.md", "a/.env", "a/package.json"] {
        fixture.write(path, path);
    }
    let outside = Fixture::new(["."]);
    let outside = outside.dir.path().join("AGENTS.md");
    let wanted = [
        ".claude/CLAUDE.md",
        "AGENTS.md",
        ".env",
        "package.json",
        "vendor/AGENTS.md",
        outside.to_str().unwrap(),
    ];
    let extras = |_: &str| wanted.map(String::from).to_vec();
    let order = Order { touches: &[read("a")], extras: Some(&extras), ..Order::default() };
    let files = fixture.project.fulfil(&order, &mut fixture.ledger).files;
    let paths: Vec<_> =
        files.iter().map(|file| file.path[file.scope.len() + 1..].replace('\\', "/")).collect();
    assert_eq!(paths, ["AGENTS.md", ".claude/CLAUDE.md", "package.json"]);
    assert_eq!(fixture.project.read("a/.env"), None);
}

#[test]
fn only_committed_changes_last_and_each_subagent_has_its_own() {
    let state = tempfile::tempdir().unwrap();
    let open = |agent| Ledger::open_in(state.path(), "c", agent);
    open(None).set_note("dropped", Some("x"));
    for turn in 0..200 {
        let mut ledger = open(None);
        ledger.set_note("turn", Some(&turn.to_string()));
        ledger.commit();
    }
    assert_eq!(open(None).note("dropped"), None);
    assert_eq!(open(None).note("turn"), Some("199"));
    assert_eq!(open(Some("sub")).note("turn"), None);
    let sizes = journal::list(state.path()).into_iter().map(|(_, path)| fs::read(path).unwrap().len());
    assert!(sizes.sum::<usize>() < 2000, "superseded lines are dropped");
}

#[test]
fn a_linked_worktree_knows_its_main_checkout() {
    let fixture = Fixture::new(["main/.git/worktrees/fix", "bare.git/worktrees/old"]);
    fixture.write("main/.git/worktrees/fix/commondir", "../..\n");
    fixture.write("fix/.git", "gitdir: ../main/.git/worktrees/fix\r\n");
    fixture.write("old/.git", "gitdir: ../bare.git/worktrees/old\n");
    let top = fixture.dir.path().canonicalize().unwrap();
    let facts = |dir: &str| Checkout::of(&top.join(dir)).map(|it| (it.linked, it.main(), it.top));
    assert_eq!(facts("fix/not/made"), Some((true, Some(top.join("main")), top.join("fix"))));
    assert_eq!(facts("main"), Some((false, Some(top.join("main")), top.join("main"))));
    assert_eq!(facts("old"), Some((true, None, top.join("old"))));
}
