//! The user's home directory.

use std::path::PathBuf;

/// `$HOME`, or else that of the account.
#[cfg(not(all(target_os = "linux", target_feature = "crt-static")))]
pub(super) fn home_dir() -> Option<PathBuf> {
    std::env::home_dir()
}

/// The same without the C library. Linked in, it crashes when it looks further than `/etc/passwd` for an account.
#[cfg(all(target_os = "linux", target_feature = "crt-static"))]
pub(super) fn home_dir() -> Option<PathBuf> {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    let listed = || {
        let user_id = fs::metadata("/proc/self").ok()?.uid().to_string();
        let accounts = fs::read_to_string("/etc/passwd").ok()?;
        accounts.lines().find_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
            [_, _, id, _, _, home, _] if id == user_id => Some(home.into()),
            _ => None,
        })
    };
    std::env::var_os("HOME").filter(|home| !home.is_empty()).map(PathBuf::from).or_else(listed)
}
