//! Follows the scripts and recipes that a command names into their text, for what they touch.
//!
//! They run in shells of their own, so they add no segment and no finding.

use std::collections::{BTreeSet, VecDeque};

use crate::analysis::{self, Machine, Touch, Trace};
use crate::api::{Shell, Via};
use crate::base::limits;
use crate::syntax::Tree;

/// How many levels of scripts that run other scripts are followed.
const MAX_DEPTH: usize = 3;
const MAX_SCRIPTS: usize = 16;
const MAX_SCRIPT_BYTES: usize = 8 << 10;

pub(super) fn add_touches(trace: &mut Trace, machine: Machine) {
    let Some(disk) = machine.disk else { return };
    let machine = Machine {
        shell: Shell::Bash,
        shell_model: None,
        shell_state: None,
        moving_commands: &[],
        prohibitions: &[],
        ..machine
    };
    let mut queue: VecDeque<_> = trace.tasks.iter().map(|task| (task.clone(), 1)).collect();
    let mut followed = BTreeSet::new();
    while let Some((task, depth)) = queue.pop_front()
        && followed.len() < MAX_SCRIPTS
        && trace.steps < limits::STEPS / 4
    {
        let text = if followed.insert(task.clone()) { task.text(disk) } else { None };
        let Some(text) = text.filter(|text| can_run(&text.script) && disk.is_dir(&text.dir)) else {
            continue;
        };
        if !task.dir.is_in(&text.dir) {
            trace.touch(Touch::to(text.dir.clone(), Via::Flag));
        }
        let Ok(script) = Tree::parse(&text.script, Shell::Bash) else { continue };
        let mut inner = analysis::follow(&script, &text.script, &text.dir, machine);
        if depth < MAX_DEPTH {
            queue.extend(inner.tasks.iter().map(|task| (task.clone(), depth + 1)));
        }
        inner.touches.retain(|touch| touch.via != Via::Cwd);
        // The agent did not choose these files, so keep only their directories: no path instructions load.
        for touch in &mut inner.touches {
            touch.path = touch.dir.clone();
        }
        trace.add_touches_of(inner);
    }
}

fn can_run(script: &str) -> bool {
    script.len() <= MAX_SCRIPT_BYTES && !script.contains('\0')
}
