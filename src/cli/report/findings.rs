//! Findings, underlined in the command as a compiler would.

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};

use crate::api::{Diagnostic, Severity};
use crate::base::escape::for_terminal;

/// Each finding is drawn from the whole command, so past these the rest are only counted.
const MAX_DRAWN: usize = 20;
const MAX_DRAWN_BYTES: usize = 300_000;

pub(crate) fn findings(command: &str, diagnostics: &[Diagnostic]) -> String {
    let source = for_terminal::source(command);
    let drawn = (MAX_DRAWN_BYTES / source.len().max(1)).clamp(1, MAX_DRAWN);
    let mut text: String =
        diagnostics.iter().take(drawn).map(|diagnostic| draw(&source, diagnostic) + "\n\n").collect();
    if diagnostics.len() > drawn {
        text += &format!("and {} more, which --format json lists\n", diagnostics.len() - drawn);
    }
    text
}

fn draw(source: &str, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    };
    let title = level.primary_title(for_terminal::line(&diagnostic.message)).id(diagnostic.rule.name());
    let underlined =
        Snippet::source(source).annotation(AnnotationKind::Primary.span(diagnostic.span.range()));
    let mut groups = vec![Group::with_title(title).element(underlined)];
    if let Some(fix) = &diagnostic.fix {
        let title = if fix.safe {
            "this fix is safe, so `whither lint --fix` applies it"
        } else {
            "this is only a suggestion, because it can change what the command does"
        };
        let patches =
            fix.edits.iter().map(|edit| Patch::new(edit.span.range(), for_terminal::line(&edit.text)));
        groups.push(
            Group::with_title(Level::HELP.secondary_title(title))
                .element(Snippet::source(source).patches(patches)),
        );
    }
    Renderer::styled().render(&groups)
}
