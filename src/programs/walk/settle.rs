//! What can be said of a program only once all of its arguments have been read.

use super::{Run, Walk};
use crate::api::Via;
use crate::programs::flags::Word;
use crate::programs::vocabulary::{Role, Traits};
use crate::programs::{Base, Expects, FilterReader, Install, Intent, Runner, Task, TaskPlace, TaskRun};

impl Walk<'_, '_> {
    pub(super) fn finish(&mut self) {
        self.settle_unnamed_writes();
        self.settle_tasks();
        self.settle_manifest();
        self.settle_filters();
        self.settle_expectations();
        let Run { traits, in_unknown_dir, checkout, own_dir_flags, first_move, first_path, .. } = self.run;
        let (base, usage) = (self.base(), &mut self.usage);
        // All but tar move before they open anything, wherever the flag stands.
        if !traits.has(Traits::TAR) {
            for path in usage.paths[first_path..].iter_mut().filter(|it| matches!(it.base, Base::Moved(_))) {
                path.base = base;
            }
        }
        for path in usage.paths[first_path..].iter_mut().filter(|path| path.via == Via::Read) {
            path.intent = intent(traits);
        }
        if traits.has(Traits::NEEDED_MOVE) || own_dir_flags.is_some_and(|flags| flags.is_from_project) {
            for flag in usage.moves.iter_mut().skip(first_move) {
                flag.needless_in_place = false;
            }
        }
        usage.removes_untracked |= traits.has(Traits::UNTRACKED);
        if in_unknown_dir || traits.has(Traits::DRY) {
            return;
        }
        usage.destroys_cwd |= traits.has(Traits::DESTROYS);
        if traits.has(Traits::MUTATES) {
            match usage.paths.iter_mut().find(|path| checkout.is_some() && path.arg == checkout) {
                Some(other_checkout) => other_checkout.via = Via::Write,
                None => usage.mutates_checkout = true,
            }
        }
    }

    /// Notes that Cargo or Go needs its manifest, unless an argument may say where that is.
    fn settle_manifest(&mut self) {
        let Run { traits, in_unknown_dir, names_its_file, has_unknown_word, .. } = self.run;
        if in_unknown_dir || names_its_file || has_unknown_word || traits.has(Traits::LENIENT) {
            return;
        }
        if traits.has(Traits::IN_CRATE) {
            self.usage.tasks.push(Task { runner: Runner::Cargo, name: None });
        } else if traits.has(Traits::IN_MODULE) {
            self.usage.tasks.push(Task { runner: Runner::Go, name: None });
        }
    }

    /// Leaves the filters unjudged where the program's flags may change what they select.
    fn settle_filters(&mut self) {
        let Run { traits, first_move, has_unknown_word, .. } = self.run;
        // A path in a filter need not start from a directory flag: pnpm's starts from the shell's directory.
        let is_moved = self.usage.moves.len() > first_move;
        let is_unsure = is_moved || has_unknown_word || traits.has(Traits::DRY);
        for member in &mut self.usage.members {
            member
                .read_by
                .take_if(|reader| is_unsure || *reader == FilterReader::Npm && traits.has(Traits::LENIENT));
        }
    }

    /// Says where the program's tasks are looked for, now that all of its flags are known.
    fn settle_tasks(&mut self) {
        let Run { traits, runner, has_task, in_unknown_dir, .. } = self.run;
        let Some(runner) = runner else { return };
        if runner == Runner::Make && !has_task {
            self.usage.tasks.push(Task { runner, name: None });
        }
        let names_its_file = self.run.names_its_file && matches!(runner, Runner::Make | Runner::Just);
        let may_be_elsewhere = in_unknown_dir || names_its_file || traits.has(Traits::DRY);
        self.usage.tasks_may_be_elsewhere = may_be_elsewhere
            || traits.hides_dir()
            || traits.has(Traits::LENIENT)
            || self.run.has_unknown_flag;
        let place = if traits.has(Traits::EVERYWHERE) {
            TaskPlace::Everywhere
        } else if traits.has(Traits::UNKNOWN_DIR) {
            TaskPlace::Unknown
        } else {
            TaskPlace::Here
        };
        if !may_be_elsewhere && runner != Runner::Make {
            let runs = self.run.task_names.iter().map(|name| TaskRun { runner, name, place });
            self.usage.task_runs.extend(runs);
        }
    }

    /// Lowers what the program expects of its paths, now that all of its flags are known.
    fn settle_expectations(&mut self) {
        let Run { traits, first_move, first_path, .. } = self.run;
        for path in &mut self.usage.paths[first_path..] {
            if traits.has(Traits::LENIENT) {
                path.expects = Expects::Unknown;
            } else if traits.has(Traits::MAKES_DIRS) && path.via == Via::Write && !path.removes {
                path.expects = Expects::Nothing;
            }
        }
        if traits.has(Traits::LOOSE_MOVE) {
            for flag in self.usage.moves.iter_mut().skip(first_move) {
                flag.expects = Expects::Unknown;
            }
        }
    }

    /// Records what the program writes without being told where.
    fn settle_unnamed_writes(&mut self) {
        let Run { traits, first_path, launch, in_unknown_dir, .. } = self.run;
        if traits.has(Traits::DRY | Traits::KEEPS) {
            return;
        }
        let is_told = self.usage.paths[first_path..].iter().any(|path| path.via == Via::Write);
        if traits.has(Traits::UNPACKS) && !is_told {
            self.operand(Role::WriteDir, Word { text: Some("."), arg: 0 });
        }
        if traits.has(Traits::INSTALLS) && launch.is_none() && !in_unknown_dir {
            let spares_link = traits.has(Traits::SPARES_LINK);
            self.usage.install = Some(if spares_link { Install::SparingLink } else { Install::ThroughLink });
        }
    }
}

/// What a program means to do with the paths that it reads.
fn intent(traits: Traits) -> Intent {
    if traits.has(Traits::GLANCE) && !traits.has(Traits::CONTENT) {
        Intent::Glance
    } else if traits.has(Traits::SEARCH) {
        Intent::Search
    } else {
        Intent::Work
    }
}
