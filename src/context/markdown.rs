//! Comments and `@imports` in Markdown. What stands in code is neither.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

const COMMENT_OPENING: &str = "<!--";
const COMMENT_CLOSING: &str = "-->";

pub(super) fn without_comments(text: &str) -> Cow<'_, str> {
    if !text.contains(COMMENT_OPENING) {
        return text.into();
    }
    let (mut kept, mut done) = (String::new(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
            while let Some(comment) = first_comment(text, done.max(range.start)..range.end) {
                kept += &text[done..comment.start];
                done = comment.end;
                // One that has its lines to itself takes them with it.
                if (kept.is_empty() || kept.ends_with('\n')) && text[done..].starts_with('\n') {
                    done += if kept.ends_with("\n\n") && text[done..].starts_with("\n\n") { 2 } else { 1 };
                }
            }
        }
    }
    (kept + &text[done..]).into()
}

/// One that is never closed is left, since it would take the rest of the file.
fn first_comment(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    let start = within.start + text.get(within.clone())?.find(COMMENT_OPENING)?;
    Some(start..start + text[start..within.end].find(COMMENT_CLOSING)? + COMMENT_CLOSING.len())
}

/// The path of each `@path` that starts a word.
pub(super) fn imports(text: &str) -> Vec<String> {
    let (mut paths, mut is_in_code) = (Vec::new(), false);
    if !text.contains('@') {
        return paths;
    }
    for event in TextMergeStream::new(Parser::new(text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(prose) if !is_in_code => {
                // A space with a backslash before it is a part of the path.
                let prose = prose.replace("\\ ", "\0");
                let targets =
                    prose.split_whitespace().filter_map(|word| word.strip_prefix('@')?.split('#').next());
                let targets =
                    targets.map(|target| target.trim_end_matches([',', '.', ';', ':', ')', '!', '?']));
                paths.extend(targets.filter(|path| !path.is_empty()).map(|path| path.replace('\0', " ")));
            }
            _ => {}
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_code_stays() {
        for (text, kept) in [
            ("a\n\n<!-- b\n\nc -->\n\nd", "a\n\nd"),
            ("<!-- a -->\n<!-- b --> c\nd <!-- e --> f", " c\nd  f"),
            ("<details>\n<!-- a -->\nb\n</details>", "<details>\nb\n</details>"),
            ("- a\n  <!-- b -->\n- c", "- a\n  \n- c"),
        ] {
            assert_eq!(without_comments(text), kept);
        }
        for text in ["`<!-- a -->`", "```html\n<!-- a -->\n```", "a\n\n    <!-- b -->", "<!-- a\n\nb"] {
            assert_eq!(without_comments(text), text);
        }
    }

    #[test]
    fn imports_are_found_outside_code() {
        let text = "See @a.md, **@b_c_d.md** and @my\\ doc.md#top.\n- @../e.md\n\nme@f.md `@g.md`\n\n    @h.md\n\n\
            ````\n```\n@i.md\n````\n";
        assert_eq!(imports(text), ["a.md", "b_c_d.md", "my doc.md", "../e.md"]);
    }
}
