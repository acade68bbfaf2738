//! The `whither` binary.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    whither::cli::main().into()
}

/// Rust's own start-up reads `/proc/self/maps` and maps a second stack, only to word a stack overflow
/// better. A hook cannot spare that time, so this does just the two other things that it does.
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // SAFETY: no other thread runs yet, and each call takes only integers and a C string literal.
    unsafe {
        // A closed pipe is then an error to handle, not a signal that kills.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // A file that is opened later must not take the place of a standard stream that is closed.
        for stream in 0..=2 {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
    std::process::exit(std::panic::catch_unwind(whither::cli::main).map_or(101, i32::from))
}
