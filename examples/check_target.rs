//! Checks that jars run on a Java release: `cargo run --example check_target -- 17 lib/`.

use std::error::Error;
use std::process::ExitCode;

use jarstat::classfile::JavaRelease;
use jarstat::{CheckOptions, Finding, run_check};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (Some(release), Some(path)) = (arguments.next(), arguments.next()) else {
        return Err("usage: check_target RELEASE PATH".into());
    };
    let target = release.parse::<JavaRelease>()?.into();
    let options = CheckOptions { input: [path].into(), target, ..Default::default() };
    let mut findings = Vec::<Finding>::new();
    let result = run_check(&options, &mut findings)?;
    for finding in findings {
        println!("{}: {:?}", finding.code, finding.message);
    }
    Ok(result.outcome.get_exit_status().into())
}
