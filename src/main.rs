//! The `bitvox` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_allocator();
    bitvox::internal::main()
}

/// Makes glibc keep one store of freed memory, large enough for a frame.
///
/// Mesa's software adapter allocates and frees tens of megabytes each frame. If those go back to
/// the system, faulting them in again takes a fifth of the frame. But glibc keeps a store for each
/// thread, and every scene has new workers: with all of those, a long run keeps growing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune_allocator() {
    for (setting, value) in [
        (libc::M_MMAP_THRESHOLD, 31 << 20),
        (libc::M_TRIM_THRESHOLD, 62 << 20),
        (libc::M_ARENA_MAX, 1),
    ] {
        // SAFETY: it takes no pointers, and must only not race with other threads. None has started.
        unsafe { libc::mallopt(setting, value) };
    }
}
