use super::*;

fn printed(args: &[&str]) -> String {
    let reply = whither(&monorepo(), ".", args, "");
    assert_eq!(reply.status, Some(0), "{reply:?}");
    reply.stdout
}

#[test]
fn the_rules_page_is_what_explain_prints() {
    let page = include_str!("../../../docs/rules.md");
    assert!(page == printed(&["explain"]), "run: cargo run -- explain > docs/rules.md");
    let section = printed(&["explain", "lost-cd"]);
    assert!(section.starts_with("## lost-cd\n") && page.contains(&section));
}

#[test]
fn completions_and_the_man_page_know_every_command() {
    for text in [
        printed(&["completions", "bash"]),
        printed(&["completions", "zsh"]),
        printed(&["man"]).replace('\\', ""),
    ] {
        for word in ["analyze", "audit", "uninstall", "shell-model", "dry-run"] {
            assert!(text.contains(word), "{word}");
        }
    }
}
