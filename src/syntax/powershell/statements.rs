//! Lists of statements, control flow, and the bodies of functions.

use std::rc::Rc;

use super::tree::*;
use super::{Lowering, Parsed, child, children, inside};
use crate::base::Span;

impl Lowering<'_> {
    /// The statements in a node that only holds them.
    pub(super) fn block(&mut self, node: Parsed) -> Vec<Node> {
        let (mut block, first_site) = (Vec::new(), self.script.sites.len());
        self.gather(node, &mut block);
        if self.pin.is_none() {
            self.note_statements(&block, first_site);
        }
        block
    }

    fn gather(&mut self, node: Parsed, block: &mut Vec<Node>) {
        if node.is_error() {
            self.misread(node);
        }
        for part in children(node) {
            match part.kind() {
                "statement_list" | "script_block" | "script_block_body" | "ERROR" => {
                    self.nested(|this| this.gather(part, block))
                }
                "background_operator" => {
                    let job = block.pop().map(|job| (job.span, Kind::Background(Box::new(job))));
                    block.extend(job.map(|(span, kind)| Node { span, kind }));
                }
                // What follows an open quote is text.
                _ if node.is_error() && matches!(self.text(part), "\"" | "'" | "@\"" | "@'") => break,
                "param_block" if node.kind() != "program" => {}
                "empty_statement" => {}
                _ if part.is_named() => block.push(self.node(part)),
                _ => {}
            }
        }
    }

    /// Completes the sites of the commands that start these statements.
    fn note_statements(&mut self, block: &[Node], first_site: usize) {
        let mut sites = self.script.sites[first_site..].iter_mut();
        for (index, statement) in block.iter().enumerate() {
            let (first, next, is_whole) = match &statement.kind {
                Kind::Command(_) => (statement, block.get(index + 1), true),
                Kind::Pipeline(stages) if !stages.is_empty() => (&stages[0], None, true),
                Kind::Chain(first, rest) => (&**first, rest.first().filter(|it| it.0).map(|it| &it.1), false),
                _ => continue,
            };
            if matches!(first.kind, Kind::Command(_))
                && let Some(site) = sites.find(|site| site.span == first.span)
            {
                site.statement = if is_whole { Some(statement.span) } else { None };
                site.removal = next.map(|next| Span(first.span.0, next.span.0));
            }
        }
    }

    fn body(&mut self, node: Parsed) -> Vec<Node> {
        child(node, "statement_block").map(|body| self.block(body)).unwrap_or_default()
    }

    fn part(&mut self, node: Parsed, kind: &str) -> Option<Node> {
        child(node, kind).map(|part| self.node(part))
    }

    /// `None` for an expression, and for a statement that lacks a part.
    pub(super) fn statement(&mut self, node: Parsed) -> Option<Kind> {
        Some(match node.kind() {
            "command" => self.command(node)?,
            "pipeline" => self.chain(node)?,
            "pipeline_chain" => self.pipeline(node)?,
            "assignment_expression" => self.assignment(node)?,
            "if_statement" => {
                let mut branches = Vec::new();
                for branch in [node].into_iter().chain(inside(node, "elseif_clauses")) {
                    branches.push((self.part(branch, "pipeline")?, self.body(branch)));
                }
                let otherwise = child(node, "else_clause").map(|clause| self.body(clause));
                Kind::If { branches, otherwise: otherwise.unwrap_or_default() }
            }
            "while_statement" | "do_statement" | "for_statement" => {
                Kind::Loop(Box::new(self.repetition(node)))
            }
            "foreach_statement" => Kind::ForEach {
                variable: self.variable_name(child(node, "variable")?),
                items: Box::new(self.part(node, "pipeline")?),
                body: self.body(node),
            },
            "switch_statement" => self.switch(node)?,
            "try_statement" => {
                let body = self.body(node);
                let catch = |clause| Catch {
                    is_typed: child(clause, "catch_type_list").is_some(),
                    body: self.body(clause),
                };
                let catches: Vec<_> = inside(node, "catch_clauses").into_iter().map(catch).collect();
                let outer = std::mem::replace(&mut self.in_finally, true);
                let finally = child(node, "finally_clause").map(|clause| self.body(clause));
                self.in_finally = outer;
                if catches.is_empty() && finally.is_none() {
                    self.misread(node);
                }
                Kind::Try { body, catches, finally: finally.unwrap_or_default() }
            }
            "function_statement" => {
                let name = self.text(child(node, "function_name")?).to_lowercase();
                let code = self.stored_code(node);
                let is_plain = node.child(0)?.kind() == "function" && !name.contains([':', '`', '"', '\'']);
                if is_plain { Kind::Function(name, code) } else { Kind::Unmodelled }
            }
            "flow_control_statement" => self.leave(node)?,
            "enum_statement" => Kind::Output { body: Vec::new(), is_list: false },
            "label" | "param_block" | "named_block_list" => Kind::Unmodelled,
            kind if kind.ends_with("_statement") => Kind::Unmodelled,
            _ => return None,
        })
    }

    fn chain(&mut self, node: Parsed) -> Option<Kind> {
        let parts = children(node);
        let (first, rest) = parts.split_first()?;
        let first = self.boxed(*first);
        let links = rest.chunks_exact(2).map(|link| (self.text(link[0]) == "&&", self.node(link[1])));
        Some(Kind::Chain(first, links.collect()))
    }

    fn pipeline(&mut self, node: Parsed) -> Option<Kind> {
        let mut stages: Vec<Node> = Vec::new();
        for part in children(node).into_iter().filter(Parsed::is_named) {
            let stage = if part.kind() == "redirections" {
                let redirects = children(part).into_iter().filter_map(|it| self.redirect(it)).collect();
                let value = stages.pop()?;
                let span = Span(value.span.0, self.span(part).1);
                Node { span, kind: Kind::Redirected(Box::new(value), redirects) }
            } else {
                self.node(part)
            };
            stages.push(stage);
        }
        Some(if stages.len() == 1 { stages.pop()?.kind } else { Kind::Pipeline(stages) })
    }

    fn assignment(&mut self, node: Parsed) -> Option<Kind> {
        let [target, operator, value, rest @ ..] = &children(node)[..] else { return None };
        let operator = self.text(*operator).strip_suffix('=').filter(|it| !it.is_empty()).map(String::from);
        if operator.as_deref() == Some("!") {
            self.misread(node);
        }
        let (target, mut value) = (self.boxed(*target), self.boxed(*value));
        if rest.iter().any(|part| part.kind() == "background_operator") {
            value = Box::new(Node { span: value.span, kind: Kind::Background(value) });
        }
        Some(Kind::Assignment { target, operator, value })
    }

    fn repetition(&mut self, node: Parsed) -> Loop {
        let start = self.part(node, "for_initializer");
        let mut test = self.part(node, "while_condition").or_else(|| self.part(node, "for_condition"));
        if child(node, "until").is_some() {
            test = test.map(|test| Node { span: test.span, kind: Kind::Not(Box::new(test)) });
        }
        let (step, body) = (self.part(node, "for_iterator"), self.body(node));
        Loop { start, test, step, body, skips_first_test: node.kind() == "do_statement" }
    }

    /// A `switch` is a loop over its subject, in which each clause may or may not run.
    fn switch(&mut self, node: Parsed) -> Option<Kind> {
        let Some(subject) = self.part(child(node, "switch_condition")?, "pipeline") else {
            return Some(Kind::Unmodelled);
        };
        let mut body = Vec::new();
        for clause in inside(child(node, "switch_body")?, "switch_clauses") {
            let pattern = child(clause, "switch_clause_condition").filter(|it| it.named_child_count() > 0);
            let test = Kind::Other(pattern.map(|pattern| self.node(pattern)).into_iter().collect());
            let branches = vec![(self.at(clause, test), self.body(clause))];
            body.push(self.at(clause, Kind::If { branches, otherwise: Vec::new() }));
        }
        Some(Kind::ForEach { variable: "_".into(), items: Box::new(subject), body })
    }

    fn leave(&mut self, node: Parsed) -> Option<Kind> {
        let keyword = node.child(0)?;
        let rest = self.between(keyword.end_byte(), node.end_byte());
        // The name of a program may start with a keyword.
        if rest.starts_with(|next: char| !next.is_ascii_whitespace() && next != '(') {
            return Some(self.misread(node));
        }
        let how = match keyword.kind() {
            _ if child(node, "label_expression").is_some() => return Some(Kind::Unmodelled),
            "break" => Leave::Break,
            "continue" => Leave::Continue,
            "return" => Leave::Return,
            "exit" => Leave::Exit,
            _ => Leave::Throw,
        };
        // PowerShell refuses a script in which one of these leaves a `finally`.
        if self.in_finally && !matches!(how, Leave::Exit | Leave::Throw) {
            self.misread(node);
        }
        Some(Kind::Leave(how, self.part(node, "pipeline").map(Box::new)))
    }

    /// A function, or a script block that does not run where it stands.
    pub(super) fn stored_code(&mut self, node: Parsed) -> Rc<Code> {
        let outer = std::mem::replace(&mut self.in_function, true);
        let code = self.code(node);
        self.in_function = outer;
        code
    }

    pub(super) fn code(&mut self, node: Parsed) -> Rc<Code> {
        let mut code = Code::default();
        let body = child(node, "script_block");
        let declaration = child(node, "function_parameter_declaration")
            .or_else(|| child(node, "param_block"))
            .or_else(|| child(body?, "param_block"));
        if let Some(declaration) = declaration {
            code.is_advanced = child(declaration, "attribute_list").is_some();
            for parameter in inside(declaration, "parameter_list") {
                let Some(variable) = child(parameter, "variable") else { continue };
                let attributes = inside(parameter, "attribute_list");
                let type_name = attributes.iter().find_map(|attribute| child(*attribute, "type_literal"));
                code.is_advanced |= attributes.len() > usize::from(type_name.is_some());
                code.parameters.push(Parameter {
                    name: self.variable_name(variable),
                    type_name: type_name.map(|name| self.type_name(name)),
                    default: inside(parameter, "script_parameter_default").pop().map(|it| self.node(it)),
                });
            }
        }
        let outer = std::mem::take(&mut self.in_finally);
        code.body = body.map(|body| self.block(body)).unwrap_or_default();
        self.in_finally = outer;
        Rc::new(code)
    }
}
