//! `mkdir`, `rm`, `mv` and their like, as changes to the overlay.
//!
//! Only their plain forms are modelled. In any other they may make anything, and remove what they name.

use crate::analysis::disk::{Change, Entry, Found};
use crate::analysis::expand::Arg;
use crate::analysis::simple::Invocation;
use crate::analysis::state::State;
use crate::analysis::{Interpreter, Odds};
use crate::path::{below, dirname, file_name, join};

/// The flags that are modelled for a program.
fn modelled_flags(name: &str) -> Option<&'static str> {
    Some(match name {
        "mkdir" => "pvm",
        "rm" => "rRfv",
        "rmdir" | "touch" => "",
        "mv" => "fvn",
        "cp" => "rRafpv",
        "ln" => "sfnv",
        _ => return None,
    })
}

pub(super) fn is_modelled(name: &str) -> bool {
    modelled_flags(name).is_some()
}

impl Interpreter<'_> {
    /// Applies a plain file operation. `None`, perhaps after a part of it, where that cannot be done.
    pub(super) fn file_operation(&mut self, name: &str, call: Invocation, state: &mut State) -> Option<Odds> {
        let modelled = modelled_flags(name)?;
        let before = state.disk.clone();
        let odds = flags_and_operands(call.args(), modelled).and_then(|(flags, operands)| {
            if flags.contains('v') {
                self.print(state, None);
            }
            let is_sure = call.args().iter().all(|arg| arg.known().is_some());
            self.operate_on_files(name, &flags, &operands, state)
                .map(|odds| if is_sure { odds } else { odds.max(Odds::CanFail) })
        });
        if odds.is_none() && name == "ln" {
            self.doubt_links(call.args(), state);
        }
        if !state.disk.shares_edits(&before) && !matches!(name, "mkdir" | "touch") {
            self.check_cwd(state);
        }
        odds
    }

    fn operate_on_files(
        &mut self,
        name: &str,
        flags: &str,
        operands: &[&str],
        state: &mut State,
    ) -> Option<Odds> {
        let (last, sources) = operands.split_last()?;
        let mut worst = Odds::Succeeds;
        for path in if matches!(name, "mv" | "cp" | "ln") { sources } else { operands } {
            worst = worst.max(match name {
                "mkdir" if flags.contains('p') => self.make_dirs(path, state)?,
                "mkdir" => self.make_dir(path, state)?,
                "rm" => self.remove(path, flags, state)?,
                "rmdir" => self.remove_dir(path, state)?,
                "touch" if self.find(state, path).is_dir() == Some(true) => Odds::Succeeds,
                "touch" => self.write_file(&Arg::exact(*path, self.scope.span), state),
                _ => self.transfer(name, flags, path, last, sources.len() > 1, state)?,
            });
        }
        (!sources.is_empty() || !matches!(name, "mv" | "cp" | "ln")).then_some(worst)
    }

    pub(super) fn make_dirs(&mut self, path: &str, state: &mut State) -> Option<Odds> {
        let ends = path.match_indices('/').map(|(at, _)| at).filter(|at| *at > 0).chain([path.len()]);
        for prefix in ends.map(|end| &path[..end]) {
            let found = self.find(state, prefix);
            match found.entry {
                Entry::Dir if found.firm => {}
                Entry::Missing if self.make_dir(prefix, state)? != Odds::Fails => {}
                Entry::Unknown => return None,
                _ if found.firm => return Some(Odds::Fails),
                _ => return None,
            }
        }
        Some(Odds::Succeeds)
    }

    fn make_dir(&mut self, path: &str, state: &mut State) -> Option<Odds> {
        let found = self.itself(path, state)?;
        if found.exists() {
            return found.firm.then_some(Odds::Fails);
        }
        if path.is_empty() || !self.find(state, dirname(path)).is_dir()? {
            return Some(Odds::Fails);
        }
        self.change(state, &found.path, Change::EmptyDir, found.firm);
        Some(if found.firm { Odds::Succeeds } else { Odds::CanFail })
    }

    fn remove(&mut self, path: &str, flags: &str, state: &mut State) -> Option<Odds> {
        let (found, forced, recursive) =
            (self.itself(path, state)?, flags.contains('f'), flags.contains(['r', 'R']));
        match found.entry {
            _ if matches!(file_name(path), "" | "." | "..") => {
                return (!path.is_empty() || !forced).then_some(Odds::Fails);
            }
            Entry::Missing if found.firm => return Some(if forced { Odds::Succeeds } else { Odds::Fails }),
            Entry::Missing if !recursive => return Some(Odds::CanFail),
            Entry::Dir if !recursive => return found.firm.then_some(Odds::Fails),
            Entry::Link(_) | Entry::File if path.ends_with('/') => return None,
            _ => self.change(state, &found.path, Change::Removed, true),
        }
        let is_surely_there = found.firm && (found.entry == Entry::Dir || !state.disk.unsettled);
        Some(if forced || is_surely_there { Odds::Succeeds } else { Odds::CanFail })
    }

    fn remove_dir(&mut self, path: &str, state: &mut State) -> Option<Odds> {
        let found = self.itself(path, state)?;
        if !found.is_dir()? || matches!(file_name(path), "" | "." | "..") {
            return Some(Odds::Fails);
        }
        if !self.is_empty_dir(&found, state)? {
            return Some(Odds::Fails);
        }
        self.change(state, &found.path, Change::Removed, true);
        Some(Odds::Succeeds)
    }

    pub(super) fn is_empty_dir(&mut self, dir: &Found, state: &State) -> Option<bool> {
        let is_firm = !state.disk.may_differ(&dir.path) && self.spend(crate::limits::FIELDS);
        state
            .disk
            .list(self.machine.disk.filter(|_| is_firm)?, &dir.path, crate::limits::FIELDS)
            .map(|names| names.is_empty())
    }

    /// One source of `mv`, `cp` or `ln`.
    fn transfer(
        &mut self,
        name: &str,
        flags: &str,
        source: &str,
        last: &str,
        is_one_of_many: bool,
        state: &mut State,
    ) -> Option<Odds> {
        let destination = self.look(state, last, name != "ln" || !flags.contains('n'));
        let goes_inside = destination.entry == Entry::Dir;
        // GNU and BSD differ on `cp -r dir/`, and a copy of `dir/.` merges into what is there.
        let has_no_name = matches!(file_name(source), "" | "." | "..");
        if (has_no_name && (goes_inside || name == "mv"))
            || (name == "cp" && goes_inside && source.ends_with('/'))
        {
            return None;
        }
        let path = if goes_inside { join(last, file_name(source)) } else { last.to_owned() };
        let target = self.itself(&path, state).filter(|_| goes_inside || !is_one_of_many)?;
        if (destination.exists() && !destination.firm) || last.is_empty() {
            return None;
        }
        if !self.find(state, dirname(&path)).is_dir()? {
            return Some(Odds::Fails);
        }
        if name == "ln" {
            let is_free =
                target.is_missing() || (flags.contains('f') && target.firm && target.entry != Entry::Dir);
            let is_plain = is_free && flags.contains('s') && !path.ends_with('/');
            is_plain.then(|| self.change(state, &target.path, Change::Link(source.into()), true))?;
            return Some(Odds::Succeeds);
        }
        let is_recursive = name == "mv" || flags.contains(['r', 'R', 'a']);
        let origin = Some(self.look(state, source, !is_recursive)).filter(|origin| origin.firm)?;
        let is_dir = origin.entry == Entry::Dir;
        if !origin.exists() || (is_dir && !is_recursive) {
            return Some(Odds::Fails);
        }
        let is_plain = match target.entry {
            Entry::Missing => is_dir || !path.ends_with('/'),
            Entry::File => origin.entry == Entry::File && !flags.contains('n'),
            _ => false,
        };
        let through_link = source.ends_with('/') && self.itself(source, state)?.entry != Entry::Dir;
        if !is_plain || through_link || below(&target.path, &origin.path).is_some() {
            return None;
        }
        self.spend(state.disk.size());
        match target.firm {
            true => state.disk.copy(&origin.path, &target.path),
            // A program may have made a directory there, which the source then goes into.
            false => self.change(
                state,
                &target.path,
                if is_dir { Change::FilledDir } else { Change::Unknown },
                false,
            ),
        }
        if name == "mv" {
            self.change(state, &origin.path, Change::Removed, true);
        }
        Some(if target.firm && (is_dir || !state.disk.unsettled) { Odds::Succeeds } else { Odds::CanFail })
    }

    /// After an `ln` that is not modelled, each name that it may have made can be a link to anywhere.
    fn doubt_links(&mut self, args: &[Arg], state: &mut State) {
        let operands = args.iter().filter(|arg| !arg.text.starts_with('-')).collect::<Vec<_>>();
        let Some(last) =
            operands.last().and_then(|last| last.known()).filter(|_| operands.len() <= crate::limits::DEPTH)
        else {
            return state.disk.erode("/", false);
        };
        let first = operands[0].known().unwrap_or(".");
        let names = operands.iter().filter_map(|operand| operand.known()).map(file_name);
        let dirs = if operands.len() == 1 { vec!["."] } else { vec![first, last] };
        let inside = names.flat_map(|name| dirs.iter().map(move |dir| join(dir, name)));
        for path in inside.chain((operands.len() > 1).then(|| last.to_owned())) {
            let is_placed = self.find(state, dirname(&path)).entry == Entry::Dir;
            if let Some(found) =
                self.itself(&path, state).filter(|found| is_placed && found.entry != Entry::Dir)
            {
                self.change(state, &found.path, Change::Unknown, false);
            }
        }
    }

    /// What is at `path`, even if it is a link. `None` if that is not known.
    fn itself(&mut self, path: &str, state: &State) -> Option<Found> {
        let trimmed = path.trim_end_matches('/');
        Some(self.look(state, if trimmed.is_empty() { path } else { trimmed }, false))
            .filter(|found| found.entry != Entry::Unknown)
    }
}

/// The flags' letters and the operands, if all are known and every flag is in `modelled`.
fn flags_and_operands<'c>(args: &'c [Arg], modelled: &str) -> Option<(String, Vec<&'c str>)> {
    let (mut flags, mut operands, mut has_ended) = (String::new(), Vec::new(), false);
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.guess()? {
            text if has_ended => operands.push(text),
            "--" => has_ended = true,
            "--parents" if modelled.contains('m') => flags.push('p'),
            // Its owner can enter a directory of such a mode.
            "-m" if modelled.contains('m') => args
                .next()?
                .known()
                .filter(|mode| {
                    mode.trim_start_matches('0').starts_with('7') && mode.trim_start_matches('0').len() == 3
                })
                .map(drop)?,
            "--recursive" => flags.push('r'),
            "--force" => flags.push('f'),
            text if text.starts_with('-') => flags.push_str(&text[1..]),
            text => operands.push(text),
        }
    }
    flags.chars().all(|letter| modelled.contains(letter) && letter != 'm').then_some((flags, operands))
}
