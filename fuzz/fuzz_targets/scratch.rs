//! A small project for the targets to look at. No input is ever executed.

// Each target uses a part of this.
#![allow(dead_code)]

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;
use whither::{Request, Shell, ShellModel};

pub static PROJECT: LazyLock<TempDir> = LazyLock::new(|| {
    let project = tempfile::tempdir().unwrap();
    for name in ["objects", "refs"] {
        fs::create_dir_all(project.path().join(".git").join(name)).unwrap();
    }
    fs::write(project.path().join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
    for file in ["AGENTS.md", "web/AGENTS.md", "web/src/a.ts", "api/CLAUDE.md", "go.sh"] {
        let path = project.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("cd api # {file}\n")).unwrap();
    }
    std::os::unix::fs::symlink("web/src", project.path().join("shortcut")).unwrap();
    project
});

/// The first byte picks the shell, its model and the disk. The rest is the command.
pub fn request(data: &[u8]) -> Option<Request> {
    let (choice, command) = data.split_first()?;
    let cwd = if choice & 3 == 3 { r"C:\repo" } else { PROJECT.path().to_str()? };
    let mut request = Request::new(str::from_utf8(command).ok().filter(|text| !text.contains('\0'))?, cwd);
    request.env.insert("HOME".into(), cwd.into());
    request.no_fs = choice & 2 != 0;
    request.shell = match choice {
        _ if choice & 32 != 0 => Shell::Powershell,
        _ if choice & 4 != 0 => Shell::Zsh,
        _ => Shell::Bash,
    };
    request.shell_model = Some(if choice & 8 != 0 { ShellModel::Persistent } else { ShellModel::Fresh });
    Some(request)
}
