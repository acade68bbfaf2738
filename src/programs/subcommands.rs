//! Which arguments of an unknown program are its subcommand, and so no directory of the same name.

const VERBS: &str = "add apply bench build bundle check clean compile config create deploy dev dist doc export \
    fmt format gen generate import init install lint list migrate new package plan publish pull push release \
    reset run seed serve server setup start status sync test update upgrade watch";

/// How many of the first two operands are, as in `tool build` and `tool db migrate`.
pub(super) fn count(first: Option<&str>, second: Option<&str>) -> usize {
    let is_verb = |word: &str| VERBS.split(' ').any(|verb| verb == word);
    match first {
        Some(first) if is_verb(first) => 1,
        Some(first) if !first.contains(['/', '.']) && second.is_some_and(is_verb) => 2,
        _ => 0,
    }
}
