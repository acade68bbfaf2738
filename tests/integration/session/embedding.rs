//! `whither::session`, as a program that embeds it sees it.

use std::fmt::Debug;
use std::process::Command;

use crate::support::{NOTHING, Scratch, succeeded};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use whither::context::ProjectView;
use whither::session::{
    Action, Event, EventKind, FileUse, Host, Profile, Reply, Room, Session, Store, Timing, UnknownDir,
};
use whither::{Config, Environment, Error, Mode, Request, Rule, Shell, ShellModel, Via};

const ROOT: &str = "AGENTS.md";
const WEB: &str = "web/AGENTS.md";
const API: &str = "api/AGENTS.md";

/// One conversation in a project of its own.
struct Agent {
    scratch: Scratch,
    session: Session,
}

impl Agent {
    fn new(store: impl FnOnce(&Scratch) -> Store) -> Self {
        let scratch = Scratch::new(&[ROOT, WEB, API]);
        let session = Session::new(Config::default(), Environment::default(), store(&scratch));
        Self { scratch, session }
    }

    fn dir(&self, path: &str) -> String {
        self.scratch.path(path).to_str().unwrap().trim_end_matches('/').into()
    }

    fn event(&self, kind: EventKind) -> Event {
        Event::new("conversation", self.dir(""), kind)
    }

    fn command(&self, command: &str) -> Event {
        self.event(EventKind::Before { call: "call".into(), action: Action::Command(command.into()) })
    }

    fn after(&self, output: &str) -> Event {
        self.event(EventKind::After { call: "call".into(), output: output.into() })
    }

    fn send(&self, event: &Event) -> Reply {
        self.session.handle(event).unwrap()
    }

    /// The files whose rules the model is given for an event.
    fn rules(&self, event: &Event) -> Vec<String> {
        rules_in(&self.send(event).context)
    }
}

fn rules_in(text: &str) -> Vec<String> {
    text.lines().filter_map(|line| line.strip_prefix("Rule of ")?.strip_suffix('.')).map(Into::into).collect()
}

/// Every test runs on both stores, which is how they are held to one behaviour.
fn on_each_store(check: impl Fn(Agent)) {
    check(Agent::new(|_| Store::in_memory()));
    check(Agent::new(|scratch| Store::on_disk(scratch.path("../store"))));
}

fn changed(mut event: Event, change: impl FnOnce(&mut Event)) -> Event {
    change(&mut event);
    event
}

#[test]
fn a_kept_shell_is_remembered_until_a_new_one_starts() {
    on_each_store(|mut agent| {
        agent.session.profile.keeps_shell = true;
        agent.send(&agent.command("W=$PWD/web A=$PWD/api"));
        assert_eq!(agent.rules(&agent.command("git diff $W")), [WEB]);
        assert_eq!(
            agent.rules(&changed(agent.command("git diff $A"), |event| event.new_shell = true)),
            NOTHING
        );
    });
}

#[test]
fn a_shells_state_passes_from_an_answer_to_the_next_request() {
    let agent = Agent::new(|_| Store::in_memory());
    let mut state = Some(whither::ShellState::new());
    let mut run = |command: &str| {
        let mut request = Request::new(command, agent.dir(""));
        request.shell_state = state.take();
        let answer = whither::analyze(&request).unwrap();
        state = answer.shell_state;
        answer.end.dir
    };
    run("W=$PWD/web");
    assert_eq!(run("cd $W"), Some(agent.dir("web")));
}

#[test]
fn a_file_comes_once_and_again_when_it_changes() {
    on_each_store(|agent| {
        let reply = agent.send(&agent.command("cd web && npm test"));
        assert_eq!(rules_in(&reply.context), [ROOT, WEB]);
        assert_eq!(reply.delivered, [agent.dir(ROOT), agent.dir(WEB)]);
        assert_eq!(agent.send(&agent.command("git diff web")), Reply::default());
        agent.scratch.write(WEB, "Rule of today.");
        assert_eq!(agent.rules(&agent.command("git diff web")), ["today"]);
    });
}

#[test]
fn the_start_says_once_that_no_cd_is_needed_and_a_prompt_says_it_every_time() {
    on_each_store(|agent| {
        let start = agent.event(EventKind::Start);
        let text = agent.send(&start).context;
        assert!(text.contains(&format!("`cd {} &&`", agent.dir(""))), "{text}");
        assert_eq!(agent.send(&start).context, "");
        for _ in 0..2 {
            assert_eq!(agent.send(&agent.event(EventKind::Prompt)).instruction.as_ref(), Some(&text));
        }
    });
}

#[test]
fn files_that_the_host_loaded_or_a_tool_shows_whole_are_not_sent() {
    on_each_store(|agent| {
        agent.send(&changed(agent.event(EventKind::Start), |it| it.loaded = vec![ROOT.into()]));
        agent.send(&changed(agent.event(EventKind::Loaded), |it| it.loaded = vec![agent.dir(WEB)]));
        let mut shown = FileUse::new(API, Via::Read);
        shown.whole = true;
        let action = Action::Files(vec![shown, FileUse::new("web/new.ts", Via::Write)]);
        assert_eq!(agent.rules(&agent.event(EventKind::Before { call: "call".into(), action })), NOTHING);
        let listing = agent.send(&agent.event(EventKind::List)).context;
        assert_eq!(listing.matches("already seen").count(), 3, "{listing}");
    });
}

#[test]
fn a_lost_history_gets_everything_again_and_a_restored_one_what_it_lacks() {
    on_each_store(|agent| {
        let everywhere = agent.command("git diff web api");
        let web = agent.send(&agent.command("git diff web")).context;
        assert_eq!(agent.rules(&everywhere), [API]);

        agent.send(&changed(agent.event(EventKind::Restored), |it| it.history = Some(vec![web])));
        assert_eq!(agent.rules(&everywhere), [API]);

        assert!(agent.send(&agent.event(EventKind::Lost)).context.contains("already run in"));
        assert_eq!(agent.rules(&everywhere), [ROOT, WEB, API]);
    });
}

#[test]
fn conversations_and_subagents_count_apart() {
    on_each_store(|agent| {
        let event = agent.command("ls");
        let other = changed(event.clone(), |it| it.conversation = "other".into());
        let subagent = changed(event.clone(), |it| it.agent = Some("helper".into()));
        let nameless = changed(event.clone(), |it| it.conversation.clear());
        for event in [&event, &other, &subagent, &nameless, &nameless] {
            assert_eq!(agent.rules(event), [ROOT]);
        }
        for event in [&event, &other, &subagent] {
            assert_eq!(agent.rules(event), NOTHING);
        }
    });
}

#[test]
fn the_mode_decides_between_a_note_a_rewrite_and_a_refusal() {
    on_each_store(|mut agent| {
        let event = agent.command("cd . && ls");
        let warned = agent.send(&event);
        assert!(warned.context.contains("whither[redundant-cd]"));
        assert_eq!(
            (warned.findings[0].rule, warned.command, warned.refusal),
            (Rule::RedundantCd, None, None)
        );

        agent.session.mode = Some(Mode::Fix);
        assert_eq!(agent.send(&event).command.as_deref(), Some("ls"));

        agent.session.mode = Some(Mode::Block);
        assert!(agent.send(&event).refusal.unwrap().contains("whither[redundant-cd]"));
    });
}

#[test]
fn a_write_is_refused_once_and_the_rest_of_a_long_file_follows() {
    on_each_store(|mut agent| {
        let names: Vec<_> = (0..300).map(|number| number.to_string()).collect();
        agent.scratch.write(WEB, names.iter().map(|name| format!("Rule of {name}.\n")).collect::<String>());
        agent.session.before_write = true;
        agent.session.profile.room = Room::Parts(2000);
        agent.send(&agent.command("ls"));

        let write = agent.command("touch web/a.ts");
        let mut parts = vec![agent.send(&write).refusal.unwrap()];
        parts.extend((0..10).map(|_| agent.send(&write).context));
        assert!(parts.iter().all(|text| text.len() <= 2000));
        assert_eq!(rules_in(&parts.concat()), names);
    });
}

#[test]
fn an_unknown_directory_is_learnt_from_a_report_a_pwd_or_the_probe() {
    let command = r#"cd "$TARGET" && pwd"#;
    on_each_store(|agent| {
        assert!(agent.send(&agent.command(command)).follow_up);
        assert_eq!(agent.rules(&changed(agent.after(""), |it| it.cwd = Some(agent.dir("web")))), [WEB]);
        agent.send(&agent.command(command));
        assert_eq!(agent.rules(&agent.after(&agent.dir("api"))), [API]);
    });
    on_each_store(|mut agent| {
        agent.session.profile.unknown_dir = UnknownDir::Probed;
        let probed = agent.send(&agent.command(command)).command.unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-c", &probed]).current_dir(agent.dir("")).env("TARGET", "api");
        assert_eq!(succeeded(bash.output().unwrap()).trim_end(), agent.dir("api"));
        assert_eq!(agent.rules(&agent.after("")), [API]);
    });
}

#[test]
fn a_reply_that_could_not_be_sent_does_not_count() {
    on_each_store(|agent| {
        let event = agent.command("cd . && git diff web");
        let unsent = |_| Err::<(), Box<dyn std::error::Error>>("the pipe is closed".into());
        assert!(agent.session.handle_and_send(&event, unsent).is_err());
        let text = agent.send(&event).context;
        assert_eq!(rules_in(&text), [ROOT, WEB]);
        assert!(text.contains("whither[redundant-cd]"));
    });
}

#[test]
fn threads_that_race_are_given_a_file_once() {
    on_each_store(|agent| {
        let event = agent.command("git diff web");
        let given: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|_| scope.spawn(|| agent.rules(&event))).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        });
        assert_eq!(given, [ROOT, WEB]);
    });
}

#[test]
fn no_lock_is_held_between_events() {
    let agent = Agent::new(|scratch| Store::on_disk(scratch.path("../state/whither")));
    agent.send(&agent.command("git diff web"));
    // A ledger that is locked would have every file given again.
    assert_eq!(agent.scratch.found("--conversation conversation web api"), [API]);
    assert_eq!(agent.rules(&agent.command("git diff api")), NOTHING);
}

#[test]
fn the_configuration_and_the_environment_are_the_ones_handed_in() {
    let mut agent = Agent::new(|_| Store::in_memory());
    let environment = Environment::from_iter([("HOME", agent.dir("api"))]);
    let config = Config::parse("instructions.exclude = ['/AGENTS.md']", &environment).unwrap();
    agent.session = Session::new(config, environment, Store::in_memory());
    assert_eq!(agent.rules(&agent.command("cd && ls")), [API]);
    assert!(Store::of_user(&Environment::default()).is_none());
}

#[test]
fn a_shell_that_is_not_known_gets_instructions_and_nothing_else() {
    on_each_store(|mut agent| {
        agent.session.mode = Some(Mode::Fix);
        agent.session.profile.unknown_dir = UnknownDir::Probed;
        let in_fish = |event| changed(event, |it| it.shell = Shell::Other);
        assert_eq!(agent.send(&in_fish(agent.event(EventKind::Start))).context, "");
        let reply = agent.send(&in_fish(agent.command("cd . && git diff web && cd $somewhere && ls")));
        assert_eq!(rules_in(&reply.context), [ROOT, WEB]);
        assert_eq!((reply.findings, reply.command), (vec![], None));
    });
}

#[test]
fn analyzing_a_command_does_not_count_it_as_run() {
    on_each_store(|agent| {
        let event = agent.event(EventKind::Analyze { command: "cd web && rm a.ts".into() });
        let answer = agent.send(&event).answer.unwrap();
        assert_eq!(answer.end.dir, Some(agent.dir("web")));
        let written = answer.touches.iter().filter(|touch| touch.via == Via::Write);
        assert_eq!(written.map(|touch| &touch.path).collect::<Vec<_>>(), [&agent.dir("web/a.ts")]);
        assert_eq!(agent.rules(&agent.command("git diff web")), [ROOT, WEB]);
    });
}

#[test]
fn a_wrong_event_is_an_error_that_names_the_cause() {
    on_each_store(|agent| {
        let error = |event| agent.session.handle(&event).unwrap_err();
        assert!(matches!(error(Event::new("c", "here", EventKind::Start)), Error::RelativeDir(_)));
        assert!(matches!(error(Event::new("c", agent.dir("gone"), EventKind::Start)), Error::MissingDir(_)));
        let homeless = changed(agent.event(EventKind::Start), |it| it.dir = None);
        assert!(error(homeless).to_string().contains("`dir`"));
    });
}

fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    assert_eq!(&serde_json::from_str::<T>(&serde_json::to_string(value).unwrap()).unwrap(), value);
}

#[test]
fn requests_answers_events_and_replies_come_back_from_json() {
    let agent = Agent::new(|_| Store::in_memory());
    let command = "cd . && cat web/*.md && cd $X && ls";
    let mut request = Request::new(command, agent.dir(""));
    request.shell_model = Some(ShellModel::Fresh);
    assert_round_trip(&request);
    assert_round_trip(&whither::analyze(&request).unwrap());

    let files = Action::Files(vec![FileUse::new("a", Via::Write)]);
    let events = [
        agent.command(command),
        agent.event(EventKind::Before { call: "call".into(), action: files }),
        agent.event(EventKind::Analyze { command: command.into() }),
        agent.after("text"),
        changed(agent.event(EventKind::Restored), |it| (it.shell, it.history) = (Shell::Other, Some(vec![]))),
    ];
    for event in &events {
        assert_round_trip(event);
        assert_round_trip(&agent.send(event));
    }
    let least = json!({"event": "start", "conversation": "conversation", "dir": agent.dir("")});
    assert_eq!(serde_json::from_value::<Event>(least).unwrap(), agent.event(EventKind::Start));
}

#[test]
fn an_embedder_withholds_single_files_and_takes_its_text_after_the_call() {
    struct Own;
    impl Host for Own {
        fn profile(&self) -> Profile {
            let mut profile = Profile::default();
            profile.timing = Timing::After;
            profile
        }

        fn withholds(&self, view: ProjectView, file: &str) -> bool {
            file == format!("{}/api/AGENTS.md", view.project.root())
        }
    }
    let scratch = Scratch::new(&["web/AGENTS.md", "api/AGENTS.md", "docs/AGENTS.md"]);
    let session = Session::new(Config::default(), Environment::default(), Store::in_memory());
    let ask = |kind| {
        let mut event = Event::new("c", scratch.top.join("repo").to_str().unwrap(), kind);
        event.withheld = vec!["docs".into()];
        session.handle_for(&Own, &event, Ok::<_, whither::Error>).unwrap()
    };
    let before = ask(EventKind::Before {
        call: "1".into(),
        action: Action::Command("touch web/a api/a docs/a".into()),
    });
    assert_eq!((before.context.as_str(), before.follow_up), ("", true));
    let after = ask(EventKind::After { call: "1".into(), output: String::new() });
    assert_eq!(after.delivered, [scratch.path("web/AGENTS.md").to_str().unwrap()]);
}
