//! The one parser of programs' flags: `--name=value`, `-abc`, `-nVALUE`, and `--` to end them.
//!
//! [`Grammar`] reads a whole call where every flag must be known. [`Arguments`] and [`split`] are its
//! parts, for a reader that learns what a flag means as it goes.

/// An argument, or the value that is attached to a flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Word<'a> {
    /// `None` where it is not known.
    pub text: Option<&'a str>,
    /// Its index among the arguments.
    pub arg: usize,
}

/// How one argument holds flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// `-abc` is three flags, as for getopt.
    Letters,
    /// `-name` is one flag.
    Words,
    /// `abc` is three flags, whose values are the next arguments. This is tar's first argument.
    Undashed,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Flag<'a> {
    name: Name<'a>,
    /// What follows it in its argument, which is its value if it takes one.
    pub(super) attached: Option<&'a str>,
    /// No other flag comes before it in its argument.
    pub(super) is_first: bool,
}

#[derive(Debug, Clone, Copy)]
enum Name<'a> {
    Word(&'a str),
    /// A dash and the letter.
    Letter([u8; 2]),
    /// A character that no program takes for a flag.
    Invalid,
}

impl Flag<'_> {
    /// With its dashes, as in `-C` or `--chdir`.
    pub fn name(&self) -> &str {
        match &self.name {
            Name::Word(word) => word,
            Name::Letter(bytes) => str::from_utf8(bytes).unwrap_or_default(),
            Name::Invalid => "",
        }
    }

    pub(super) fn is_letter(&self) -> bool {
        matches!(self.name, Name::Letter(_))
    }

    /// Whether it is in a list that is separated by spaces.
    pub fn is_among(&self, list: &str) -> bool {
        list.split_ascii_whitespace().any(|listed| listed == self.name())
    }
}

/// The flags in one argument. The caller stops at the first that takes its attached text for a value.
pub(super) fn split(argument: &str, style: Style) -> impl Iterator<Item = Flag<'_>> {
    let first = usize::from(style != Style::Undashed);
    let is_one_word = style == Style::Words || argument.starts_with("--") || argument == "-";
    let mut next = Some(first);
    std::iter::from_fn(move || {
        let at = next.take()?;
        if is_one_word {
            let (name, value) = argument.split_once('=').map_or((argument, None), |(a, b)| (a, Some(b)));
            return Some(Flag { name: Name::Word(name), attached: value, is_first: true });
        }
        let letter = *argument.as_bytes().get(at)?;
        if !letter.is_ascii_alphanumeric() {
            return Some(Flag { name: Name::Invalid, attached: None, is_first: at == first });
        }
        next = Some(at + 1);
        let rest = &argument[at + 1..];
        let attached = if rest.is_empty() || style == Style::Undashed { None } else { Some(rest) };
        Some(Flag { name: Name::Letter([b'-', letter]), attached, is_first: at == first })
    })
}

/// A call's arguments, read from left to right.
pub(super) struct Arguments<I> {
    rest: I,
    /// The index of the next one.
    pub position: usize,
}

impl<'a, I: Iterator<Item = Option<&'a str>> + Clone> Arguments<I> {
    pub fn new(position: usize, rest: I) -> Self {
        Self { rest, position }
    }

    pub fn peek(&self) -> Option<Word<'a>> {
        Some(Word { text: self.rest.clone().next()?, arg: self.position })
    }

    pub fn take(&mut self) -> Option<Word<'a>> {
        let word = Word { text: self.rest.next()?, arg: self.position };
        self.position += 1;
        Some(word)
    }

    /// The value of a flag in the argument just taken: what is attached to it, or else the next argument.
    pub fn value_of(&mut self, flag: &Flag<'a>) -> Option<Word<'a>> {
        match flag.attached {
            Some(text) => Some(Word { text: Some(text), arg: self.position - 1 }),
            None => self.take(),
        }
    }
}

/// All the flags of a program that are understood. Each list is separated by spaces.
#[derive(Clone, Copy, Default)]
pub(crate) struct Grammar {
    pub switches: &'static str,
    pub valued: &'static str,
    pub order: Order,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Order {
    /// A flag may follow an operand.
    #[default]
    Mixed,
    /// Nothing is read after the first operand, as where that names another program.
    FlagsFirst,
}

#[derive(Default)]
pub(crate) struct Parsed<'a> {
    /// Each flag, with its value if it takes one.
    pub flags: Vec<(Flag<'a>, Option<Word<'a>>)>,
    pub operands: Vec<Word<'a>>,
}

impl<'a> Parsed<'a> {
    /// Whether any flag in a list was given.
    pub fn has(&self, list: &str) -> bool {
        self.flags.iter().any(|(flag, _)| flag.is_among(list))
    }

    /// The operands, if each is known.
    pub fn known_operands(&self) -> Option<Vec<&'a str>> {
        self.operands.iter().map(|operand| operand.text).collect()
    }
}

impl Grammar {
    pub const fn new(switches: &'static str, valued: &'static str) -> Self {
        Self { switches, valued, order: Order::Mixed }
    }

    /// `None` at any other flag, after which values cannot be told from operands.
    pub fn parse<'a>(&self, arguments: impl Iterator<Item = &'a str> + Clone) -> Option<Parsed<'a>> {
        let (mut arguments, mut parsed) = (Arguments::new(0, arguments.map(Some)), Parsed::default());
        let dash_is_flag = self.switches.split(' ').any(|switch| switch == "-");
        let mut takes_flags = true;
        while let Some(word) = arguments.take() {
            let text = word.text?;
            if takes_flags && text == "--" {
                takes_flags = false;
            } else if takes_flags && text.starts_with('-') && (text != "-" || dash_is_flag) {
                self.read_flags(text, &mut arguments, &mut parsed)?;
            } else {
                parsed.operands.push(word);
                if self.order == Order::FlagsFirst {
                    break;
                }
            }
        }
        Some(parsed)
    }

    fn read_flags<'a>(
        &self,
        text: &'a str,
        arguments: &mut Arguments<impl Iterator<Item = Option<&'a str>> + Clone>,
        parsed: &mut Parsed<'a>,
    ) -> Option<()> {
        for flag in split(text, Style::Letters) {
            if flag.is_among(self.valued) {
                parsed.flags.push((flag, Some(arguments.value_of(&flag)?)));
                break;
            }
            let has_stray_value = flag.attached.is_some() && !flag.is_letter();
            if !flag.is_among(self.switches) || has_stray_value {
                return None;
            }
            parsed.flags.push((flag, None));
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(order: Order, call: &str) -> Option<String> {
        let parsed = Grammar { order, ..Grammar::new("-a -b --all", "-n --name") }.parse(call.split(' '))?;
        let flags = parsed.flags.iter().map(|(flag, value)| match value.and_then(|value| value.text) {
            Some(value) => format!("{}({value})", flag.name()),
            None => flag.name().to_owned(),
        });
        Some(format!("{} | {}", flags.collect::<Vec<_>>().join(" "), parsed.known_operands()?.join(" ")))
    }

    #[test]
    fn flags_are_read_as_getopt_reads_them() {
        for (call, expected) in [
            ("-ab x --all", "-a -b --all | x"),
            ("-an5 -bn -a x", "-a -n(5) -b -n(-a) | x"),
            ("--name=a=b --name c -", "--name(a=b) --name(c) | -"),
            ("-a -- -b --", "-a | -b --"),
        ] {
            assert_eq!(read(Order::Mixed, call).as_deref(), Some(expected), "{call}");
        }
        assert_eq!(read(Order::FlagsFirst, "-a ls -z").as_deref(), Some("-a | ls"));
    }

    #[test]
    fn a_flag_that_is_not_understood_spoils_the_call() {
        for call in ["-z", "-az", "-aé", "-a-b", "--all=x", "--al", "x -n"] {
            assert_eq!(read(Order::Mixed, call), None, "{call}");
        }
    }
}
