//! The `whither` binary.

/// The allocator of musl maps and unmaps many small pieces, which costs a hook some 6% of its time.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    whither::cli::main().into()
}
