//! The part of the stable API that needs no GPU: meshes and models, worlds, and scenes.

pub use glam;
pub use gleaner_assets::{
    Cone, EnvironmentMap, Finish, Hook, Light, LoadErrorKind, Material, Mesh, Model, TextureError, TextureMap,
    TextureRole, Vertex, Wrap,
};
pub use gleaner_scenes::{Label, LoadError, LoadOptions, Progress, Scene, Streaming, load_environment, pack, pack_all};
pub use gleaner_world::{
    Camera, Clip, FireHandle, Fog, Instance, InstanceHandle, LightHandle, Look, ModelId, Moon, Mount, NozzleHandle,
    Playback, Plume, Preset, Ray, RayHit, Sun, ToneMap, Transform, Wind, World, WorldError,
};
