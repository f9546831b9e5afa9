//! Limits how far the CPU runs ahead of the GPU. A swapchain would do that; offscreen, Bevy queues frames without end
//! and an update's duration says nothing about the GPU.

use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::render_resource::PollType;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Render, RenderApp, RenderSystems};

use crate::guard;

#[derive(Resource, ExtractResource, Clone, Copy, PartialEq)]
pub enum Pacing {
    /// Each update ends with a wait for its own frame.
    Waited,
    /// Each update ends with a wait for the frame before, so that the GPU draws one while the CPU records the next.
    Overlapped,
    /// As `Overlapped`, with Bevy's render thread: the main world runs up to two frames ahead of the GPU.
    Pipelined,
}

impl Pacing {
    /// `Pipelined` is last because the render thread, once started, cannot be stopped.
    pub const ALL: [Self; 3] = [Self::Waited, Self::Overlapped, Self::Pipelined];

    pub fn name(self) -> &'static str {
        match self {
            Self::Waited => "waited",
            Self::Overlapped => "overlapped",
            Self::Pipelined => "pipelined",
        }
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(Pacing::Waited).add_plugins(ExtractResourcePlugin::<Pacing>::default());
    app.sub_app_mut(RenderApp).add_systems(Render, wait_for_gpu.in_set(RenderSystems::PostCleanup));
}

fn wait_for_gpu(
    pacing: Res<Pacing>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut last_frame: Local<Option<PollType>>,
) {
    let wait = if *pacing == Pacing::Waited {
        Some(PollType::wait_indefinitely())
    } else {
        // Bevy discards its submission indices, so an empty submission marks the end of the frame.
        last_frame.replace(PollType::Wait { submission_index: Some(queue.submit([])), timeout: None })
    };
    if let Some(Err(error)) = wait.map(|wait| device.poll(wait)) {
        guard::fail(format!("waiting for the GPU: {error}"));
    }
}
