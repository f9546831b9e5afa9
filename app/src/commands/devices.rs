//! `gleaner devices`

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::terminal;

pub fn devices() -> Result<()> {
    let devices = gleaner::devices()?;
    ensure!(!devices.is_empty(), "this machine has no Vulkan device");
    let mut text = String::new();
    for (index, device) in devices.iter().enumerate() {
        let verdict =
            if device.missing.is_empty() { "usable".into() } else { format!("lacks {}", device.missing.join(", ")) };
        writeln!(text, "{index}: {} ({}; {}): {verdict}", device.name, device.kind, device.driver)?;
    }
    terminal::print(&text)
}
