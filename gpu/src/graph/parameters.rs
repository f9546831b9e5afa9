//! A pass's parameters, and how they become the bytes that its shader reads.
//!
//! Encoding a parameter is the only thing that reveals a buffer's address, and it declares the access as it does so.
//! A declaration therefore cannot be forgotten.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;

use super::barriers::Access;
use crate::buffer::{Buffer, Region};
use crate::image::Image;
use crate::pipeline::{Code, Constants, Shaders};
use crate::texture_table::TextureTable;

/// Something that can be among a pass's parameters.
pub trait Encode {
    /// Writes it at `offset` bytes into the parameters.
    fn encode(&self, encoder: &mut Encoder, offset: usize);
}

/// The parameters of a compute shader. The type says which shader that is.
pub trait ComputePass: Encode {
    /// For a device that is `bindless`, or one that is not.
    fn shaders(&self, bindless: bool) -> Shaders;
}

/// The parameters of a vertex or a mesh shader, and a fragment shader.
pub trait DrawPass: Encode {
    /// For a device that is `bindless`, or one that is not.
    fn shaders(&self, bindless: bool) -> Shaders;
}

pub(crate) struct BufferUse {
    pub region: Region,
    pub access: Access,
}

pub(crate) struct ImageUse {
    pub binding: u32,
    pub image: Image,
    pub access: Access,
}

/// Collects a pass's parameters, and what they declare.
#[derive(Default)]
pub struct Encoder {
    pub(crate) bytes: Vec<u8>,
    pub(crate) constants: Constants,
    pub(crate) buffers: Vec<BufferUse>,
    pub(crate) images: Vec<ImageUse>,
    pub(crate) storage_images: Vec<ImageUse>,
    pub(crate) textures: Option<TextureTable>,
    /// For parameters that name no buffer.
    blank_address: u64,
}

impl Encoder {
    /// Starts on another pass, and keeps the memory.
    pub(crate) fn restart(&mut self, parameters: &impl Encode, blank_address: u64) {
        self.blank_address = blank_address;
        self.bytes.clear();
        self.constants = Constants::default();
        self.buffers.clear();
        self.images.clear();
        self.storage_images.clear();
        self.textures = None;
        parameters.encode(self, 0);
    }

    /// Plain data.
    pub fn value(&mut self, offset: usize, value: &impl Pod) {
        let bytes = bytemuck::bytes_of(value);
        let end = offset + bytes.len();
        self.bytes.resize(self.bytes.len().max(end), 0);
        self.bytes[offset..end].copy_from_slice(bytes);
    }

    /// The specialisation constant of this id, from 0 to 7.
    pub fn constant(&mut self, id: usize, value: u32) {
        self.constants[id] = value;
    }

    /// An image at this binding of set 2, from 0 to 3.
    pub fn image(&mut self, binding: u32, sampled: &Sampled) {
        self.images.extend(sampled.0.clone().map(|image| ImageUse { binding, image, access: Access::Read }));
    }

    /// An image at this binding of set 3, from 0 to 3.
    pub fn storage_image(&mut self, binding: u32, stored: &Stored) {
        self.storage_images.extend(stored.image.clone().map(|image| ImageUse {
            binding,
            image,
            access: stored.access,
        }));
    }

    /// The table in set 1.
    pub fn textures(&mut self, table: &TextureTable) {
        self.textures = Some(table.clone());
    }

    /// Declares a use, and returns the address that it allows. With no region, that is of a few zeros.
    pub(crate) fn declare(&mut self, region: Option<&Region>, access: Access) -> u64 {
        let Some(region) = region else { return self.blank_address };
        self.buffers.push(BufferUse { region: region.clone(), access });
        region.address()
    }
}

macro_rules! buffer_parameter {
    ($(#[$doc:meta])* $name:ident, $method:ident, $access:expr) => {
        $(#[$doc])*
        ///
        /// The default names no buffer, for a parameter that the shader will not touch in this frame.
        pub struct $name<T>(Option<Region>, PhantomData<fn() -> T>);

        impl<T> Buffer<T> {
            $(#[$doc])*
            pub fn $method(&self) -> $name<T> {
                $name(Some(self.region.clone()), PhantomData)
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self(None, PhantomData)
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<T> Encode for $name<T> {
            fn encode(&self, encoder: &mut Encoder, offset: usize) {
                let address = encoder.declare(self.0.as_ref(), $access);
                encoder.value(offset, &address);
            }
        }
    };
}

buffer_parameter!(
    /// A buffer as the parameter of a pass that only reads it.
    In, read, Access::Read
);
buffer_parameter!(
    /// A buffer as the parameter of a pass that writes it, and may read it.
    Out, write, Access::Write
);
buffer_parameter!(
    /// A buffer as the parameter of a pass that changes it only by atomics. Such passes may overlap each other.
    Atomic, atomic, Access::Atomic
);

impl<T> Buffer<T> {
    /// As the parameter of one of several passes that write different values. Such passes may overlap each other.
    pub fn write_part(&self) -> Atomic<T> {
        self.atomic()
    }
}

impl<T: Pod> In<T> {
    /// The same array, with each value read as another type of its size.
    pub fn cast<U: Pod>(self) -> In<U> {
        const { assert!(size_of::<T>() == size_of::<U>()) };
        In(self.0, PhantomData)
    }
}

/// An image as the parameter of a pass that samples it. The default names none.
#[derive(Clone, Default)]
pub struct Sampled(Option<Image>);

/// An image as the parameter of a pass that loads or stores its texels. The default names none.
#[derive(Clone)]
pub struct Stored {
    image: Option<Image>,
    access: Access,
}

impl Default for Stored {
    fn default() -> Self {
        Self { image: None, access: Access::Write }
    }
}

impl Image {
    /// As the parameter of a pass that loads its texels, with no sampler.
    pub fn read(&self) -> Stored {
        Stored { image: Some(self.clone()), access: Access::Read }
    }

    /// As the parameter of a pass that writes it, and may read it.
    pub fn write(&self) -> Stored {
        Stored { image: Some(self.clone()), access: Access::Write }
    }

    /// As the parameter of one of several passes that write different texels. Such passes may overlap each other.
    pub fn write_part(&self) -> Stored {
        Stored { image: Some(self.clone()), access: Access::Atomic }
    }

    /// As the parameter of a pass that samples it.
    pub fn sampled(&self) -> Sampled {
        Sampled(Some(self.clone()))
    }
}

/// A pass whose compute or fragment shader may have been compiled again, with a user's code in it.
pub struct Recompiled<P> {
    /// The pass.
    pub parameters: P,
    /// In place of its own.
    pub code: Option<Arc<[u32]>>,
}

impl<P: Encode> Encode for Recompiled<P> {
    fn encode(&self, encoder: &mut Encoder, offset: usize) {
        self.parameters.encode(encoder, offset);
    }
}

impl<P> Recompiled<P> {
    fn with_code(&self, mut shaders: Shaders) -> Shaders {
        let (Shaders::Compute(last) | Shaders::Graphics { fragment: last, .. }) = &mut shaders;
        if let Some(code) = &self.code {
            *last = Code::Compiled(code.clone());
        }
        shaders
    }
}

impl<P: ComputePass> ComputePass for Recompiled<P> {
    fn shaders(&self, bindless: bool) -> Shaders {
        self.with_code(self.parameters.shaders(bindless))
    }
}

impl<P: DrawPass> DrawPass for Recompiled<P> {
    fn shaders(&self, bindless: bool) -> Shaders {
        self.with_code(self.parameters.shaders(bindless))
    }
}
