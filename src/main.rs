//! The `bitvox` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_allocator();
    bitvox::internal::main()
}

/// Makes glibc keep enough freed memory for a frame.
///
/// Mesa's software adapter allocates and frees tens of megabytes each frame. If those go back to
/// the system, faulting them in again takes a fifth of the frame.
///
/// But glibc keeps a store for each thread, and every scene has new workers, so a long run grows.
/// One store for all stops that, and costs nothing on two cores. On more, threads would queue for it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune_allocator() {
    let has_few_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() <= 2);
    let thresholds = [(libc::M_MMAP_THRESHOLD, 31 << 20), (libc::M_TRIM_THRESHOLD, 62 << 20)];
    for (setting, value) in
        thresholds.into_iter().chain(has_few_cores.then_some((libc::M_ARENA_MAX, 1)))
    {
        // SAFETY: it takes no pointers, and must only not race with other threads. None has started.
        unsafe { libc::mallopt(setting, value) };
    }
}
