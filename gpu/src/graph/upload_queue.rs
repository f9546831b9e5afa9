//! Fills new buffers and textures on the GPU's copy engine, while the frame before is still being drawn.
//!
//! Only what no frame has used yet comes this way. An edit to anything else would have to wait for that frame anyway.

use std::sync::Arc;

use ash::vk;

use super::barriers::{Masks, Stages};
use super::recorder::{Recorder, Transition};
use super::submissions::{Links, Signal, Submissions};
use crate::device::Device;
use crate::error::Result;
use crate::image::RawImage;

pub(crate) struct UploadQueue {
    submissions: Submissions,
    /// Whether the frame's own queue has yet to be told to wait for what was submitted here.
    is_unawaited: bool,
}

impl UploadQueue {
    /// `None` if the device has no queue for it.
    pub fn new(device: &Arc<Device>) -> Result<Option<Self>> {
        let submissions = device.upload_family().map(|family| Submissions::new(device, family)).transpose()?;
        Ok(submissions.map(|submissions| Self { submissions, is_unawaited: false }))
    }

    pub fn recorder(&mut self) -> Result<Recorder<'_>> {
        self.submissions.recorder()
    }

    /// Readies a new image for copies.
    pub fn open_image(&mut self, image: &RawImage) -> Result<()> {
        let transition = Transition::of(image, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        self.recorder()?.barrier(Masks::default(), Stages::TRANSFER.masks(), transition.as_slice());
        Ok(())
    }

    /// Readies it for shaders. The frame's semaphore makes them wait.
    pub fn close_image(&mut self, image: &RawImage) -> Result<()> {
        let transition = Transition::of(image, image.shader_layout());
        let copies = Stages::TRANSFER.masks();
        self.recorder()?.barrier(copies, copies, transition.as_slice());
        Ok(())
    }

    /// Sends what has been recorded. Returns what the frame's next submission must wait for.
    pub fn hand_over(&mut self) -> Result<Option<Signal>> {
        self.send()?;
        Ok(std::mem::take(&mut self.is_unawaited).then(|| self.submissions.end()))
    }

    /// Sends what has been recorded, and waits for it.
    pub fn flush(&mut self) -> Result<()> {
        self.send()?;
        self.submissions.finish()
    }

    /// Waits for what has been sent, and forgets the rest.
    pub fn finish(&mut self) -> Result<()> {
        self.submissions.finish()
    }

    fn send(&mut self) -> Result<()> {
        if self.submissions.is_recording() {
            let device = self.submissions.device().clone();
            self.submissions.submit(*device.upload_queue(), Links::default())?;
            self.is_unawaited = true;
        }
        Ok(())
    }
}
