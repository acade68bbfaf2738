//! `whither map`.

use anyhow::Result;

use super::hosts::{HostOrEditor, host_or_editor_parser};
use super::options::{Format, absolute, current_dir};
use crate::base::Environment;
use crate::context::Project;
use crate::map::{Map, human};

/// Show every instruction file of the project, with what each costs
#[derive(clap::Args)]
pub(super) struct Args {
    /// How to write the map
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Mark what this host would miss without whither
    #[arg(long, value_parser = host_or_editor_parser())]
    host: Option<HostOrEditor>,
    /// Exit 1 if there is a problem, such as a glob that matches nothing or a file that a limit drops
    #[arg(long)]
    check: bool,
    /// The directory that an agent would start in [default: the given root, or this one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// The project's root [default: found from the cwd]
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let root = args.root.as_deref().map(absolute).transpose()?;
    let cwd = args.cwd.as_ref().or(root.as_ref()).map_or_else(current_dir, |dir| absolute(dir))?;
    let project = Project::open(&cwd, root.as_deref())?;
    let host = if let Some(HostOrEditor::Host(host)) = args.host { Some(host) } else { None };
    let map = Map::draw(project.view(&project.new_disk()), host, &Environment::current());
    match args.format {
        Format::Json => super::print_json(&map)?,
        Format::Human => super::show(&human::render(&map))?,
    }
    if let Some(HostOrEditor::Editor(editor)) = args.host {
        super::warn(&format!(
            "whither: no file is marked, because what {} loads by itself is untested.",
            editor.title()
        ));
        for line in editor.support() {
            super::warn(&line);
        }
    }
    Ok(u8::from(args.check && !map.problems.is_empty()))
}
