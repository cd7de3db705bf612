//! The `bitvox` command.

fn main() -> std::process::ExitCode {
    bitvox::internal::main()
}
