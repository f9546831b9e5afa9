//! The container: JSON that has been validated, and the bytes that it points to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::DVec3;
use gltf::json::validation::{Checked, Error, Validate};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Result;
use super::json::Parsed;
use super::meshopt::{self, Packed};
use crate::error::Cause;
use crate::folders::AllowedFolders;
use crate::{limits, paths};

const EXTENSIONS: [&str; 17] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub(super) struct Document {
    pub gltf: gltf::Document,
    /// Each node's, in double precision.
    pub translations: Vec<DVec3>,
    pub animations: Vec<serde_json::Value>,
    buffers: Vec<Vec<u8>>,
    /// The views that were compressed.
    decoded: FxHashMap<usize, Vec<u32>>,
    folder: PathBuf,
    allowed: AllowedFolders,
}

impl Document {
    /// Its URIs are relative to `folder`.
    pub fn new(parsed: Parsed, folder: &Path, allowed: AllowedFolders) -> Result<Self> {
        let Parsed { root, animations, translations, mut blob } = parsed;
        validate(&root)?;
        let gltf = gltf::Document::from_json_without_validation(root);
        let folder = folder.into();
        let mut document = Self {
            gltf,
            translations,
            animations,
            buffers: Vec::new(),
            decoded: FxHashMap::default(),
            folder,
            allowed,
        };
        let mut total = 0;
        let is_compressed = document.gltf.extensions_used().any(|name| meshopt::EXTENSIONS.contains(&name));
        for buffer in document.gltf.buffers() {
            let mut marks = meshopt::EXTENSIONS.iter().filter_map(|name| buffer.extension_value(name));
            let bytes = match buffer.source() {
                _ if marks.any(|mark| mark["fallback"] == true) => Ok(Vec::new()),
                // Only the first can be the binary chunk. Another is a stand-in for compressed views.
                gltf::buffer::Source::Bin if buffer.index() > 0 => Ok(Vec::new()),
                gltf::buffer::Source::Bin if blob.is_none() && is_compressed => Ok(Vec::new()),
                gltf::buffer::Source::Bin => blob.take().ok_or("the binary chunk is missing".into()),
                gltf::buffer::Source::Uri(uri) => document.read_uri(uri),
            };
            let bytes = bytes.map_err(|cause| cause.within(format_args!("buffer {}", buffer.index())))?;
            total += bytes.len() as u64;
            limits::check(total, limits::FILE_BYTES, "bytes of buffers or more")?;
            document.buffers.push(bytes);
        }
        document.decoded = document.decode_views()?;
        Ok(document)
    }

    fn decode_views(&self) -> Result<FxHashMap<usize, Vec<u32>>> {
        let in_view =
            |index: usize, cause: Cause| cause.within(format_args!("the meshopt data of buffer view {index}"));
        let mut views = Vec::new();
        for view in self.gltf.views() {
            if let Some(value) = meshopt::EXTENSIONS.iter().find_map(|name| view.extension_value(name)) {
                let packed =
                    Packed::deserialize(value).map_err(|error| in_view(view.index(), Cause::malformed(error)))?;
                views.push((view.index(), packed));
            }
        }
        let total = views.iter().map(|(_, packed)| packed.decoded_bytes() as u64).fold(0, u64::saturating_add);
        limits::check(total, limits::FILE_BYTES, "bytes once decompressed")?;
        limits::check_memory(total, "decompressed views")?;
        let decode = |(index, packed): (usize, Packed)| {
            let source = self.bytes(packed.buffer, packed.byte_offset, packed.byte_length);
            let words = match source {
                Some(source) => packed.decode(source),
                None => Err("it reaches past the end of its buffer".into()),
            };
            Ok((index, words.map_err(|cause| in_view(index, cause))?))
        };
        views.into_iter().map(decode).collect()
    }

    pub fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|_| "its data URI is not valid base64".into());
        }
        let path = paths::of_uri(&self.folder, uri)?;
        self.allowed.read(&path).map_err(|cause| cause.within(path.display()))
    }

    /// Those of the buffers and images.
    pub fn files(&self) -> Vec<PathBuf> {
        let root = self.gltf.as_json();
        let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        uris.flatten()
            .filter(|uri| !uri.starts_with("data:"))
            .flat_map(|uri| paths::of_uri(&self.folder, uri))
            .collect()
    }

    fn bytes(&self, buffer: usize, offset: usize, length: usize) -> Option<&[u8]> {
        self.buffers.get(buffer)?.get(offset..)?.get(..length)
    }

    pub fn view(&self, view: &gltf::buffer::View) -> Result<&[u8]> {
        let bytes = match self.decoded.get(&view.index()) {
            Some(words) => bytemuck::cast_slice(words).get(..view.length()),
            None => self.bytes(view.buffer().index(), view.offset(), view.length()),
        };
        bytes.ok_or_else(|| format!("buffer view {} reaches past the end of its buffer", view.index()).into())
    }

    /// A warning for the extensions that are not read.
    pub fn ignored_features(&self) -> BTreeSet<String> {
        let unknown: Vec<&str> = self.gltf.extensions_used().filter(|name| !EXTENSIONS.contains(name)).collect();
        let mut warnings = BTreeSet::new();
        if !unknown.is_empty() {
            warnings.insert(format!("not supported, so ignored: {}", unknown.join(", ")));
        }
        warnings
    }
}

fn validate(root: &gltf::json::Root) -> Result<()> {
    if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(Cause::unsupported(format!("needs the extension {name}, which is not supported")));
    }
    // The crate's own validation indexes with these before it has checked them.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if let Some(index) = primitives.flat_map(|p| p.attributes.values()).find(|i| i.value() >= root.accessors.len()) {
        return Err(format!("a primitive uses accessor {index}, which does not exist").into());
    }
    // The crate's reader takes the lens that the type names without looking.
    let has_lens = |camera: &gltf::json::Camera| match camera.type_ {
        Checked::Valid(gltf::json::camera::Type::Perspective) => camera.perspective.is_some(),
        _ => camera.orthographic.is_some(),
    };
    if let Some(index) = root.cameras.iter().position(|camera| !has_lens(camera)) {
        return Err(format!("camera {index} lacks the lens of its type").into());
    }
    let mut first = None;
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        let path = path().to_string();
        let harmless = match error {
            Error::Unsupported => true,
            // An accessor without a view is zeros, bounds are computed here, and a primitive may have no positions.
            Error::Missing => {
                (path.starts_with("accessors") && path.ends_with("bufferView")) || path.contains("POSITION")
            }
            // An attribute that this crate does not know.
            Error::Invalid => path.contains(".attributes"),
            _ => false,
        };
        if !harmless {
            first.get_or_insert(format!("not valid glTF: {path}: {}", error.to_string().to_lowercase()));
        }
    });
    first.map_or(Ok(()), |message| Err(message.into()))
}
