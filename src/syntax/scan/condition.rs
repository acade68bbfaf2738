//! The inside of `[[ ]]`.

use super::words::Within;
use super::{INVALID, Scan, Scanner};
use crate::syntax::tree::{Condition, Word};

const UNARY: &str = "abcdefghknoprstuvwxzGLNORS";
const BINARY: [&str; 13] =
    ["==", "=", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

impl Scanner<'_> {
    /// Reads from after `[[` to after `]]`.
    pub(super) fn test(&mut self) -> Scan<Condition> {
        let condition = self.any()?;
        if self.eat_word("]]") { Ok(condition) } else { self.doubt(INVALID) }
    }

    fn any(&mut self) -> Scan<Condition> {
        self.joined("||", |this| this.joined("&&", |this| this.nested(Self::term)).map(Condition::All))
            .map(Condition::Any)
    }

    fn joined(&mut self, operator: &str, read: fn(&mut Self) -> Scan<Condition>) -> Scan<Vec<Condition>> {
        let mut terms = Vec::new();
        loop {
            terms.push(read(self)?);
            self.skip_lines()?;
            if !self.eat(operator) {
                return Ok(terms);
            }
        }
    }

    fn term(&mut self) -> Scan<Condition> {
        self.skip_lines()?;
        if self.eat_word("!") {
            return Ok(Condition::Not(Box::new(self.nested(Self::term)?)));
        }
        if self.eat("(") {
            let inner = self.any()?;
            return self.expect(")").map(|()| inner);
        }
        let left = self.operand()?;
        let is_unary = |text: &&str| {
            text.len() == 2 && text.strip_prefix('-').is_some_and(|letter| UNARY.contains(letter))
        };
        if let Some(operator) = left.bare().filter(is_unary) {
            self.needs_new_bash |= matches!(operator, "-v" | "-R");
            return Ok(Condition::Unary(operator.to_owned(), self.operand()?));
        }
        self.skip_blanks();
        let operator = BINARY.into_iter().find(|operator| self.eat_word(operator));
        let Some(operator) = operator.or_else(|| ["<", ">"].into_iter().find(|operator| self.eat(operator)))
        else {
            return if self.peek() == Some(b'\n') {
                self.doubt(INVALID)
            } else {
                Ok(Condition::Unary("-n".into(), left))
            };
        };
        self.skip_blanks();
        let right = if operator == "=~" { self.word_within(Within::Regex)? } else { self.operand()? };
        if right.parts.is_empty() {
            self.doubt(INVALID)
        } else {
            Ok(Condition::Binary(left, operator.to_owned(), right))
        }
    }

    fn operand(&mut self) -> Scan<Word> {
        self.skip_blanks();
        let word = self.word()?;
        if word.bare() == Some("]]") { self.doubt(INVALID) } else { Ok(word) }
    }
}
