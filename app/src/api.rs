//! The part of the stable API that needs no GPU: meshes and models, worlds, and scenes.

pub use glam;
pub use gleaner_assets::{
    Hook, LoadErrorKind, Material, Mesh, Model, TextureError, TextureMap, TextureRole, Vertex, Wrap,
};
pub use gleaner_scenes::{Label, LoadError, LoadOptions, Progress, Scene, Streaming, pack, pack_all};
pub use gleaner_world::{
    Camera, Clip, FireHandle, Fog, Instance, InstanceHandle, ModelId, Mount, NozzleHandle, Playback, Plume, Preset,
    Ray, RayHit, Sun, Transform, Wind, World, WorldError,
};
