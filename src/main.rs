//! The `whither` binary.

/// The allocator of musl maps and unmaps many small pieces, which slows a hook.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    whither::cli::main().into()
}
