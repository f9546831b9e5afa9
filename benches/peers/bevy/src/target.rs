//! The offscreen texture that Bevy draws into. It is made here, not as an `Image` asset, so that reading it back needs
//! no further frames and adds nothing to those that are timed.

use std::sync::mpsc;

use bevy::camera::{ManualTextureViewHandle, RenderTarget};
use bevy::prelude::{UVec2, World, default};
use bevy::render::render_resource::{
    BufferDescriptor, BufferUsages, Extent3d, MapMode, PollType, TexelCopyBufferInfo, TexelCopyBufferLayout, Texture,
    TextureDescriptor, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::{ManualTextureView, ManualTextureViews};
use image::{Rgb, RgbImage};

use crate::Result;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const PIXEL_BYTES: usize = 4;
const HANDLE: ManualTextureViewHandle = ManualTextureViewHandle(0);

pub struct Target(Texture);

impl Target {
    pub fn new(world: &mut World, size: UVec2) -> Result<Self> {
        let device = world.resource::<RenderDevice>();
        let limit = device.limits().max_texture_dimension_2d;
        if size.max_element() > limit {
            return Err(format!("this device draws at most {limit} pixels a side").into());
        }
        let texture = device.create_texture(&TextureDescriptor {
            label: Some("picture"),
            size: Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let view = ManualTextureView { texture_view: texture.create_view(&default()), size, view_format: FORMAT };
        world.resource_mut::<ManualTextureViews>().insert(HANDLE, view);
        Ok(Self(texture))
    }

    pub fn for_camera(&self) -> RenderTarget {
        RenderTarget::TextureView(HANDLE)
    }

    /// The last frame that was submitted.
    pub fn read(&self, world: &World) -> Result<RgbImage> {
        let device = world.resource::<RenderDevice>();
        let size = self.0.size();
        let row_bytes = RenderDevice::align_copy_bytes_per_row(size.width as usize * PIXEL_BYTES);
        let buffer = device.create_buffer(&BufferDescriptor {
            label: Some("picture readback"),
            size: row_bytes as u64 * u64::from(size.height),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(row_bytes.try_into()?), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(self.0.as_image_copy(), TexelCopyBufferInfo { buffer: &buffer, layout }, size);
        world.resource::<RenderQueue>().submit([encoder.finish()]);

        // The render thread polls too, so the callback may run there, after the poll below has returned.
        let (sender, receiver) = mpsc::channel();
        buffer.slice(..).map_async(MapMode::Read, move |result| {
            let _ = sender.send(result);
        });
        device.poll(PollType::wait_indefinitely())?;
        receiver.recv()??;

        let bytes = buffer.slice(..).get_mapped_range();
        Ok(RgbImage::from_fn(size.width, size.height, |x, y| {
            let start = y as usize * row_bytes + x as usize * PIXEL_BYTES;
            Rgb([bytes[start], bytes[start + 1], bytes[start + 2]])
        }))
    }
}
