use std::process::ExitCode;

fn main() -> ExitCode {
    let status = jobstats::run(std::env::args_os().skip(1), &mut std::io::stdout().lock());
    ExitCode::from(status)
}
