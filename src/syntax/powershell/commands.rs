//! A command: its name, its arguments and its redirections.

use super::tree::*;
use super::{Lowering, Parsed, child, children, unwrapped};
use crate::base::Span;

/// A command of such a name is a part of a statement that the grammar has taken apart.
const KEYWORDS: [&str; 16] = [
    "if", "elseif", "else", "try", "catch", "finally", "do", "while", "until", "for", "switch", "function",
    "filter", "param", "using", "trap",
];

impl<'s> Lowering<'s> {
    pub(super) fn command(&mut self, node: Parsed) -> Option<Kind> {
        let written = node.child_by_field_name("command_name")?;
        let name = self.name(written);
        if name.literal().is_some_and(|name| KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(name))) {
            self.misread(node);
        }
        let (span, program) = (self.span(node), name.literal().map(String::from));
        self.script.sites.push(Site { span, program, in_function: self.in_function, ..Site::default() });
        let is_dotted = child(node, "command_invokation_operator").is_some_and(|sign| self.text(sign) == ".");
        let mut command =
            Command { name: name.into(), is_dotted, arguments: Vec::new(), redirects: Vec::new() };
        let elements = child(node, "command_elements").map(children).unwrap_or_default();
        let mut end = written.end_byte();
        for element in elements.into_iter().filter(|it| it.kind() != "command_argument_sep") {
            let gap = self.between(end, element.end_byte() - self.text(element).len());
            if gap.replace("`\n", "").replace("`\r\n", "").contains('\n') && !self.awaits_item(end) {
                self.misread(element);
            }
            self.element(element, gap, self.awaits_item(end), &mut command);
            end = element.end_byte();
        }
        self.add_unparsed_tail(node, end, &mut command);
        Some(Kind::Command(command))
    }

    fn awaits_item(&self, end: usize) -> bool {
        self.between(0, end).ends_with(',')
    }

    fn name(&mut self, node: Parsed) -> Node {
        let text = self.text(node);
        if text.starts_with(['$', '(', '{', '"', '\'']) && child(node, "path_command_name").is_none() {
            self.argument(node)
        } else {
            match self.bare(node, text) {
                // A lone variable may hold a script block.
                Node { kind: Kind::Joined(mut parts), .. } if is_lone_variable(&parts) => {
                    parts.swap_remove(1)
                }
                name => name,
            }
        }
    }

    /// Adds one element, which stands after the text `gap`.
    fn element(&mut self, node: Parsed, gap: &str, follows_comma: bool, command: &mut Command) {
        let text = self.text(node);
        match (node.kind(), command.arguments.last_mut()) {
            ("redirection", _) => command.redirects.extend(self.redirect(node)),
            (",", _) => {}
            ("generic_token", _) if !follows_comma && split_redirection(text).is_some() => {
                command.redirects.extend(self.joined_redirect(node))
            }
            ("stop_parsing", _) => {
                command.arguments.push(Argument::Value(self.at(node, Kind::Other(Vec::new()))))
            }
            (_, Some(Argument::Value(list) | Argument::Parameter { value: Some(list), .. }))
                if follows_comma =>
            {
                let item = self.argument(node);
                let span = Span(list.span.0, item.span.1);
                if !matches!(list.kind, Kind::List(_)) {
                    let first = std::mem::replace(list, Node { span, kind: Kind::Unmodelled });
                    list.kind = Kind::List(vec![first]);
                }
                if let Kind::List(items) = &mut list.kind {
                    items.push(item);
                }
                list.span = span;
            }
            (_, Some(Argument::Parameter { value: value @ None, .. })) if gap.starts_with(':') => {
                *value = Some(self.argument(node))
            }
            (
                "argument_list",
                Some(
                    Argument::Value(Node { kind: Kind::Member { arguments: arguments @ None, .. }, .. })
                    | Argument::Parameter {
                        value: Some(Node { kind: Kind::Member { arguments: arguments @ None, .. }, .. }),
                        ..
                    },
                ),
            ) if gap.is_empty() => *arguments = Some(self.method_arguments(node)),
            // As in `New-Object Text.UTF8Encoding($false)`, where the parentheses are another argument.
            ("argument_list", Some(Argument::Value(Node { kind: Kind::Bare(word), .. })))
                if !word.ends_with('@') =>
            {
                let items = self.method_arguments(node);
                command.arguments.push(Argument::Value(self.at(node, Kind::Other(items))))
            }
            (kind, last) => {
                // Only a bracket can start an argument with no blank before it, and only after a name.
                let may_touch = text.starts_with(['(', '{']) && !matches!(last, Some(Argument::Value(_)));
                if (gap.is_empty() && !may_touch) || gap.contains(':') || kind == "argument_list" {
                    self.misread(node);
                }
                command.arguments.push(self.plain_argument(node, text));
            }
        }
    }

    fn plain_argument(&mut self, node: Parsed, text: &str) -> Argument {
        let is_name = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '?')
                && !name.contains(['=', '`'])
        };
        match text.strip_prefix('-').filter(is_name) {
            Some(name) if node.kind() == "command_parameter" => {
                Argument::Parameter { name: name.to_owned(), span: self.span(node), value: None }
            }
            _ if text.starts_with('@') && !text.contains(['(', '{', '"', '\'']) => {
                Argument::Splat(self.node(node))
            }
            _ => Argument::Value(self.argument(node)),
        }
    }

    /// Among arguments, only some signs start an expression. The grammar also sees one in `-1` and `[id]`.
    fn argument(&mut self, node: Parsed) -> Node {
        let (text, node) = (self.text(node), unwrapped(node));
        let kind = match node.kind() {
            "script_block_expression" => self.nested(|this| Some(Kind::Code(this.code(node)))),
            "array_literal_expression" => {
                let items = children(node).into_iter().filter(Parsed::is_named);
                self.nested(|this| Some(Kind::List(items.map(|item| this.argument(item)).collect())))
            }
            // The grammar takes `$root\a.ts` for a property. Its text still says what to load.
            _ if node.has_error() && text.starts_with('$') && !text.contains([' ', '(']) => {
                return self.bare(node, text);
            }
            _ if text.starts_with(['$', '(', '@', '"', '\'']) => return self.node(node),
            _ if text.starts_with(',') => Some(self.misread(node)),
            _ => return self.bare(node, text),
        };
        self.at(node, kind.unwrap_or(Kind::Unmodelled))
    }

    /// The grammar stops at the slash of `$root\web`. The rest of that word still says what to load.
    fn add_unparsed_tail(&mut self, node: Parsed, end: usize, command: &mut Command) {
        let rest = self.between(end, self.source.len());
        if rest.starts_with(['/', '\\'])
            && let Some(Argument::Value(start)) = command.arguments.pop()
        {
            self.misread(node);
            let tail = rest.split(|sign: char| sign.is_whitespace() || ";|&(){},".contains(sign)).next();
            let parts = vec![start, self.bare(node, tail.unwrap_or_default())];
            command.arguments.push(Argument::Value(self.at(node, Kind::Joined(parts))));
        }
    }

    /// `None` for one that only joins two streams.
    pub(super) fn redirect(&mut self, node: Parsed) -> Option<Redirect> {
        let operator = self.text(child(node, "file_redirection_operator")?);
        let parts = children(child(node, "redirected_file_name")?);
        let mut parts = parts.into_iter().filter(|part| part.kind() != "command_argument_sep");
        let (Some((stream, _)), Some(file), None) = (split_redirection(operator), parts.next(), parts.next())
        else {
            self.misread(node);
            return None;
        };
        Some(redirect(stream, self.argument(file)))
    }

    /// The grammar takes `2>$null` and `>out.txt` for plain words.
    fn joined_redirect(&mut self, node: Parsed) -> Option<Redirect> {
        let (stream, file) = split_redirection(self.text(node))?;
        if file.is_empty() {
            self.misread(node);
        }
        let mut file = self.bare(node, file);
        if let Kind::Joined(parts) = &mut file.kind
            && is_lone_variable(parts)
        {
            file = parts.swap_remove(1);
        }
        Some(redirect(stream, file))
    }
}

fn is_lone_variable(parts: &[Node]) -> bool {
    matches!(parts, [before, _, after] if before.literal() == Some("") && after.literal() == Some(""))
}

/// `2>>log` as its stream and its file.
fn split_redirection(text: &str) -> Option<(&str, &str)> {
    let (stream, rest) = text.split_once('>')?;
    let is_stream = matches!(stream.as_bytes(), [] | [b'*' | b'1'..=b'6']);
    if is_stream { Some((stream, rest.strip_prefix('>').unwrap_or(rest))) } else { None }
}

fn redirect(stream: &str, file: Node) -> Redirect {
    Redirect {
        takes_output: matches!(stream, "" | "1" | "*"),
        takes_errors: matches!(stream, "2" | "*"),
        file,
    }
}
