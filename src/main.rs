//! The `bitvox` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_allocator();
    bitvox::internal::main(&Vec::from_iter(std::env::args_os())).into()
}

/// Makes glibc keep enough freed memory for a frame.
///
/// Mesa's software adapter allocates and frees tens of megabytes each frame. If that memory is
/// returned to the system, the page faults to get it back take a fifth of the frame time.
///
/// But glibc keeps an arena for each thread, and every scene has new workers, so memory use grows in
/// a long run. One shared arena stops that, and costs nothing on two cores. On more cores, threads
/// would queue for it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune_allocator() {
    let mut settings = vec![(libc::M_MMAP_THRESHOLD, 31 << 20), (libc::M_TRIM_THRESHOLD, 62 << 20)];
    if std::thread::available_parallelism().is_ok_and(|cores| cores.get() <= 2) {
        settings.push((libc::M_ARENA_MAX, 1));
    }
    for (setting, value) in settings {
        // SAFETY: `mallopt` takes no pointers. It must not race with other threads, and none has started.
        unsafe { libc::mallopt(setting, value) };
    }
}
