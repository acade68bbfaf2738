//! From a request to its answer: parse, follow, lint, then find the instruction files.

mod command;
mod scripts;
mod summary;
pub(crate) mod this_process;

use crate::analysis::{Machine, Touch};
use crate::api::{self, Answer, ContextFile, Error, Request};
use crate::base::{Dialect, Disk, Environment};
use crate::config::Config;
use crate::context::{Ledger, Project, ProjectView};
pub(crate) use command::{Analysis, Analyzer};
pub(crate) use summary::add_touch;
pub use this_process::analyze;

/// A request, with the disk and the project that it is answered from.
pub(crate) struct OpenRequest<'r> {
    request: &'r Request,
    dialect: Dialect,
    /// Absent for a command from another machine.
    disk: Option<Disk>,
    settings: Settings,
}

enum Settings {
    OfProject(Box<Project>),
    Own(Box<Config>),
}

impl<'r> OpenRequest<'r> {
    /// With the request's project, if its disk can be read.
    pub fn new(request: &'r Request, user: Config, environment: &Environment) -> Result<Self, Error> {
        let mut opened = Self::without_project(request, user);
        if let (Some(disk), Settings::Own(user)) = (&opened.disk, &opened.settings) {
            let root = request.root.as_deref();
            let project = Project::open_on(disk, user, environment, &request.cwd, root)?;
            project.config.check()?;
            opened.settings = Settings::OfProject(project.into());
        }
        Ok(opened)
    }

    pub fn without_project(request: &'r Request, config: Config) -> Self {
        let dialect = Dialect::of(&request.cwd);
        let disk = if request.no_fs { None } else { Some(Disk::new(dialect.clone())) };
        let disk = disk.filter(|disk| is_on_this_machine(disk, &request.cwd));
        Self { request, dialect, disk, settings: Settings::Own(config.into()) }
    }

    pub fn config_mut(&mut self) -> &mut Config {
        match &mut self.settings {
            Settings::OfProject(project) => &mut project.config,
            Settings::Own(config) => config,
        }
    }

    pub fn analyze(&self) -> Result<Analysis<'_>, Error> {
        let request = self.request;
        let (config, root) = match &self.settings {
            Settings::OfProject(project) => (&project.config, Some(project.root.spelled.clone())),
            Settings::Own(config) => {
                (&**config, request.root.as_ref().and_then(|root| self.dialect.absolute(root)))
            }
        };
        let machine = Machine {
            dialect: &self.dialect,
            disk: self.disk.as_ref(),
            shell: request.shell,
            shell_model: request.shell_model,
            variables: &request.env,
            dir_flags: &config.dir_flags,
            moving_commands: &config.moving_commands,
            prohibitions: &config.prohibitions,
            old_bash: config.may_have_old_bash(),
            shell_state: request.shell_state.as_ref(),
        };
        let cwd =
            self.dialect.absolute(&request.cwd).ok_or_else(|| Error::RelativeDir(request.cwd.clone()))?;
        Analyzer { machine, levels: &config.rules, root, worktrees: Default::default() }
            .analyze(&request.command, cwd)
    }

    /// The whole answer. With a ledger, `context` lists only new files, and the ledger records them.
    pub fn answer(&self, ledger: Option<&mut Ledger>) -> Result<Answer, Error> {
        let mut answer = self.analyze()?.answer_with_fixes();
        answer.context = self.view().map(|view| context_of(&answer, view, ledger));
        Ok(answer)
    }

    pub fn view(&self) -> Option<ProjectView<'_>> {
        match &self.settings {
            Settings::OfProject(project) => Some(project.view(self.disk.as_ref()?)),
            Settings::Own(_) => None,
        }
    }
}

/// The instruction files for what an answer touches.
pub(crate) fn context_of(
    answer: &Answer,
    view: ProjectView,
    ledger: Option<&mut Ledger>,
) -> Vec<ContextFile> {
    let locate_touch = |touch: &api::Touch| {
        let locate = |path| view.disk.dialect.absolute(path);
        Some(Touch { dir: locate(&touch.dir)?, ..Touch::to(locate(&touch.path)?, touch.via) })
    };
    let touches: Vec<_> = answer.touches.iter().filter_map(locate_touch).collect();
    match ledger {
        Some(ledger) => view.claim(&touches, ledger).files,
        None => view.discover(&touches).files,
    }
}

/// A Windows cwd is from another machine where this one has no such drive.
fn is_on_this_machine(disk: &Disk, cwd: &str) -> bool {
    let drive = || disk.dialect.absolute(cwd.get(..2).filter(|drive| drive.ends_with(':'))?);
    cfg!(windows) || !disk.dialect.is_windows() || drive().is_some_and(|drive| disk.is_dir(&drive))
}
