//! The `sdecert` command.

fn main() -> std::process::ExitCode {
    sdecert::main()
}
