//! `gleaner selftest`: draws the demos in every way that Gleaner can, checks and times them, and writes one report.

mod checks;
mod demo;
mod rays;
mod timings;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use gleaner::{DeviceInfo, Renderer, RendererOptions};
use serde_json::{Value, json};

use crate::cli::{Demo, SelftestArgs};
use crate::output::{self, Outputs};
use crate::terminal;
use demo::LoadedDemo;

const GPU_SIZE: [u32; 2] = [1280, 720];
/// A software driver takes minutes at any size, since some checks draw every triangle.
const SOFTWARE_SIZE: [u32; 2] = [320, 180];

pub fn selftest(args: &SelftestArgs) -> Result<()> {
    Outputs::default().add("--json", &args.json)?;
    let mut report = json!({
        "schema": 1,
        "version": env!("CARGO_PKG_VERSION"),
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "validate": args.validate,
        "demos": [],
    });
    let outcome = run(args, &mut report);
    report["passed"] = outcome.is_ok().into();
    report["error"] = outcome.as_ref().err().map(|error| format!("{error:#}")).into();
    output::write_json(&args.json, &report)?;
    let verdict = if outcome.is_ok() { "Every check passed." } else { "Please attach the report to a bug." };
    terminal::print(&format!("{verdict} The report is {}.\n", args.json.display()))?;
    outcome
}

/// Adds to `report` as it goes, so that what came before a failure is kept.
fn run(args: &SelftestArgs, report: &mut Value) -> Result<()> {
    report["devices"] = gleaner::devices()?.iter().map(describe).collect();
    let mut options = RendererOptions::default();
    options.device = args.device;
    options.validate = args.validate;
    let mut renderer = Renderer::new(&options)?;
    let device = renderer.device().clone();
    let size = args.size.unwrap_or(if device.kind == "software" { SOFTWARE_SIZE } else { GPU_SIZE });
    report["device"] = device.name.as_str().into();
    report["driver"] = device.driver.as_str().into();
    report["size"] = json!(size);
    terminal::print(&format!("{} ({}), {}x{}\n", device.name, device.driver, size[0], size[1]))?;

    let mut demos = Vec::new();
    let mut failures = 0;
    for &demo in if args.demo.is_empty() { Demo::value_variants() } else { &args.demo } {
        let mut loaded = LoadedDemo::new(demo, size)?;
        terminal::print(&format!("\n{}\n", loaded.name))?;
        let mut findings = Vec::new();
        let timed = checks::run_all(&mut renderer, &loaded, &mut |finding| {
            failures += usize::from(!finding.passed);
            findings.push(json!(finding));
            terminal::print(&format!("  {finding}\n"))
        })
        .and_then(|()| timings::measure(&mut renderer, &mut loaded));
        demos.push(json!({"scene": loaded.name, "checks": findings, "timings": timed.as_ref().ok()}));
        report["demos"] = json!(demos);
        terminal::print(&timed?.to_string())?;
    }
    ensure!(failures == 0, "{}: {failures} of the checks failed", device.name);
    Ok(())
}

fn describe(device: &DeviceInfo) -> Value {
    json!({"name": device.name, "driver": device.driver, "kind": device.kind, "missing": device.missing})
}
