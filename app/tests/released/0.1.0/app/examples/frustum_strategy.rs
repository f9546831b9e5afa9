//! The whole `gleaner` program, with one more strategy: frustum tests on the CPU, for each chunk and each instance.
//!
//!     cargo run --release --example frustum_strategy -- verify demo:city --strategy cpu-frustum --path walk

use std::process::ExitCode;
use std::sync::Arc;

use gleaner::{Culler, Plan, Strategy, Survey};

struct CpuFrustum;

impl Culler for CpuFrustum {
    fn name(&self) -> &str {
        "cpu-frustum"
    }

    fn plan(&self, survey: &Survey) -> Plan {
        let mut plan = Plan::default();
        plan.selection =
            Some(survey.select(|chunk| survey.in_frustum(chunk), |instance| survey.in_frustum(&instance.extent())));
        plan
    }
}

fn main() -> ExitCode {
    gleaner::run(vec![Strategy::Custom(Arc::new(CpuFrustum))])
}
