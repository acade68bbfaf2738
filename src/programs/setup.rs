//! Well-known ways to set up an environment, which are assumed not to move the shell, and those that do move it.

use crate::base::path_text::file_name;

/// How the path of a file ends that only sets up an environment when it is sourced.
const FILES: [&str; 16] = [
    "/nvm.sh",
    "/conda.sh",
    "/mamba.sh",
    "/asdf.sh",
    "/sdkman-init.sh",
    "/chruby.sh",
    "/emsdk_env.sh",
    "/nix.sh",
    "/nix-daemon.sh",
    "/.cargo/env",
    "/.deno/env",
    "/.rye/env",
    "/.ghcup/env",
    "/.local/bin/env",
    "/setup.bash",
    "/bin/activate",
];

/// Programs that print set-up for `eval`, each with how its first argument starts. None means any.
const PRINTERS: [(&str, &str); 24] = [
    ("mise", "activate env hook-env"),
    ("rtx", "activate env"),
    ("direnv", "export hook"),
    ("pyenv", "init virtualenv-init"),
    ("rbenv", "init"),
    ("nodenv", "init"),
    ("goenv", "init"),
    ("jenv", "init"),
    ("fnm", "env"),
    ("brew", "shellenv"),
    ("conda", "shell"),
    ("mamba", "shell"),
    ("micromamba", "shell"),
    ("pixi", "shell-hook"),
    ("poetry", "env"),
    ("pdm", "venv"),
    ("devbox", "shellenv"),
    ("opam", "env"),
    ("luarocks", "path"),
    ("minikube", "docker-env"),
    ("aws", "configure"),
    ("ssh-agent", ""),
    ("keychain", ""),
    ("dircolors", ""),
];

/// Functions that popular tools define to move the shell.
const JUMPERS: [&str; 9] = ["z", "zi", "zz", "j", "wd", "take", "mkcd", "workon", "fasd_cd"];

/// `path` may have holes, as `$NVM_DIR/nvm.sh` has.
pub(crate) fn is_file(path: &str) -> bool {
    FILES.iter().any(|ending| path.ends_with(ending)) && (!path.ends_with("/activate") || is_condas(path))
}

fn is_condas(path: &str) -> bool {
    ["conda", "miniforge", "mambaforge"].iter().any(|name| path.contains(name))
}

/// Whether a file's name says that it only sets variables.
pub(crate) fn is_dotenv(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with(".env.") || name.ends_with(".env")
}

pub(crate) fn is_printer(program: &str, first_argument: Option<&str>) -> bool {
    let starts =
        |verbs: &str| verbs.split(' ').any(|verb| first_argument.unwrap_or_default().starts_with(verb));
    PRINTERS.iter().any(|(name, verbs)| *name == file_name(program) && starts(verbs))
}

pub(crate) fn is_jumper(name: &str) -> bool {
    JUMPERS.contains(&name)
}
