//! Values and operators.

use super::tree::*;
use super::{Lowering, Parsed, child, children, inside};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: Parsed) -> Kind {
        self.known_expression(node).unwrap_or_else(|| {
            let operands = children(node).into_iter().filter(Parsed::is_named);
            Kind::Other(operands.map(|operand| self.node(operand)).collect())
        })
    }

    fn known_expression(&mut self, node: Parsed) -> Option<Kind> {
        Some(match node.kind() {
            "variable" => Kind::Variable(self.variable_name(node)),
            "decimal_integer_literal" => Kind::Number(self.text(node).parse().ok()?),
            "verbatim_string_characters" | "verbatim_here_string_characters" => self.verbatim(node),
            "expandable_string_literal" | "expandable_here_string_literal" => self.expandable(node),
            "type_literal" => Kind::Type(self.type_name(node)),
            "script_block_expression" => Kind::Code(self.stored_code(node)),
            "parenthesized_expression" => Kind::Parentheses(self.boxed(child(node, "pipeline")?)),
            "sub_expression" => Kind::Output { body: self.block(node), is_list: false },
            "array_expression" => Kind::Output { body: self.block(node), is_list: true },
            "array_literal_expression" => {
                let items = children(node).into_iter().filter(Parsed::is_named);
                Kind::List(items.map(|item| self.node(item)).collect())
            }
            "hash_literal_expression" => {
                let entries = inside(node, "hash_literal_body").into_iter();
                Kind::Table(entries.filter_map(|entry| self.entry(entry)).collect())
            }
            "ERROR" => Kind::Output { body: self.block(node), is_list: false },
            _ => self.operation(node)?,
        })
    }

    fn operation(&mut self, node: Parsed) -> Option<Kind> {
        Some(match (node.kind(), &children(node)[..]) {
            ("cast_expression", &[name, value]) => Kind::Cast(self.type_name(name), self.boxed(value)),
            ("expression_with_unary_operator", &[sign, value]) if matches!(sign.kind(), "-not" | "!") => {
                Kind::Not(self.boxed(value))
            }
            ("post_increment_expression" | "post_decrement_expression", &[target, sign])
            | ("pre_increment_expression" | "pre_decrement_expression", &[sign, target]) => {
                let step = Kind::Assignment {
                    target: self.boxed(target),
                    operator: self.text(sign).get(..1).map(String::from),
                    value: Box::new(self.at(sign, Kind::Number(1))),
                };
                Kind::Parentheses(Box::new(self.at(node, step)))
            }
            ("member_access", &[of, _, name]) => self.member(of, name, None),
            ("invokation_expression", &[of, _, name, arguments]) => self.member(of, name, Some(arguments)),
            ("invokation_foreach_expression", &[of, _, code]) => Kind::Member {
                of: self.boxed(of),
                name: Some("foreach".into()),
                arguments: Some(vec![self.node(code)]),
            },
            ("element_access", &[of, open, index, _]) if of.end_byte() == open.start_byte() => {
                Kind::Index(self.boxed(of), self.boxed(index))
            }
            ("element_access", _) => self.misread(node),
            (kind, &[left, operator, right]) if kind.ends_with("_expression") && left.is_named() => {
                Kind::Binary(self.boxed(left), self.text(operator).to_ascii_lowercase(), self.boxed(right))
            }
            _ => return None,
        })
    }

    fn member(&mut self, of: Parsed, name: Parsed, arguments: Option<Parsed>) -> Kind {
        let mut of = self.boxed(of);
        let plain = child(name, "simple_name").map(|name| self.text(name).to_ascii_lowercase());
        if plain.is_none() {
            of = Box::new(Node { span: of.span, kind: Kind::Other(vec![*of, self.node(name)]) });
        }
        Kind::Member { of, name: plain, arguments: arguments.map(|list| self.method_arguments(list)) }
    }

    pub(super) fn method_arguments(&mut self, list: Parsed) -> Vec<Node> {
        inside(list, "argument_expression_list").into_iter().map(|argument| self.node(argument)).collect()
    }

    fn entry(&mut self, entry: Parsed) -> Option<(Option<String>, Node)> {
        let [key, _, value, ..] = children(entry)[..] else { return None };
        if let Some(name) = child(key, "simple_name") {
            return Some((Some(self.text(name).to_owned()), self.node(value)));
        }
        let (key, value) = (self.node(key), self.node(value));
        Some(match key.literal() {
            Some(name) => (Some(name.to_owned()), value),
            None => (None, self.at(entry, Kind::Other(vec![key, value]))),
        })
    }

    pub(super) fn variable_name(&mut self, node: Parsed) -> String {
        let name = self.text(node).get(1..).unwrap_or_default();
        let name = name.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(name);
        // PowerShell takes more into a name than the grammar does, and refuses `"$name: text"`.
        let rest = self.between(node.end_byte(), self.source.len());
        let is_of_name =
            |next: char| next.is_alphanumeric() || next == '?' || (next == ':' && !rest.starts_with("::"));
        let goes_on = !self.text(node).ends_with('}') && rest.starts_with(is_of_name);
        if goes_on || name.contains('`') {
            self.misread(node);
        }
        self.script.reads_status |= name == "?" || name.to_ascii_lowercase().ends_with("lastexitcode");
        name.to_owned()
    }

    pub(super) fn type_name(&self, node: Parsed) -> String {
        let name = self.text(node).to_ascii_lowercase();
        let name = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(&name).trim();
        name.strip_prefix("system.").unwrap_or(name).to_owned()
    }
}
