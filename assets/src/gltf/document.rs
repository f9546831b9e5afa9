//! The container: JSON that has been validated, and the bytes that it points to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gltf::json::validation::{Error, Validate};

use super::Result;

const EXTENSIONS: [&str; 5] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
];

pub(super) struct Document {
    pub gltf: gltf::Document,
    buffers: Vec<Vec<u8>>,
    folder: PathBuf,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        // The gltf crate subtracts the header's 12 bytes from the stated length without looking.
        if let [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] = bytes[..] {
            return Err("not valid glTF: the header states an impossible length".into());
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let gltf::Gltf { document: gltf, mut blob } =
            gltf::Gltf::from_slice_without_validation(bytes).map_err(|error| format!("not valid glTF: {error}"))?;
        validate(gltf.as_json())?;
        let mut document = Self { gltf, buffers: Vec::new(), folder: path.parent().unwrap_or(path).into() };
        for buffer in document.gltf.buffers() {
            let bytes = match buffer.source() {
                gltf::buffer::Source::Bin => blob.take().ok_or("the binary chunk is missing".into()),
                gltf::buffer::Source::Uri(uri) => document.read_uri(uri),
            };
            document.buffers.push(bytes.map_err(|cause| format!("buffer {}: {cause}", buffer.index()))?);
        }
        Ok(document)
    }

    pub fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|_| "its data URI is not valid base64".into());
        }
        let path = self.locate(uri)?;
        std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))
    }

    fn locate(&self, uri: &str) -> Result<PathBuf> {
        if uri.contains("://") {
            return Err(format!("\"{uri}\" is not a local file"));
        }
        Ok(self.folder.join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
    }

    /// Those of the buffers and images.
    pub fn files(&self) -> Vec<PathBuf> {
        let root = self.gltf.as_json();
        let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        uris.flatten().filter(|uri| !uri.starts_with("data:")).flat_map(|uri| self.locate(uri)).collect()
    }

    pub fn view(&self, view: &gltf::buffer::View) -> Result<&[u8]> {
        let rest = self.buffers[view.buffer().index()].get(view.offset()..);
        let bytes = rest.and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| format!("buffer view {} reaches past the end of its buffer", view.index()))
    }

    /// A warning for each kind of content that is loaded at rest or not at all.
    pub fn ignored_features(&self) -> BTreeSet<String> {
        let root = self.gltf.as_json();
        let morphs = root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| primitive.targets.is_some());
        let features =
            [("animations", !root.animations.is_empty()), ("skins", !root.skins.is_empty()), ("morph targets", morphs)];
        let mut names: Vec<&str> = features.iter().filter(|(_, used)| *used).map(|(name, _)| *name).collect();
        names.extend(self.gltf.extensions_used().filter(|name| !EXTENSIONS.contains(name)));
        (!names.is_empty()).then(|| format!("not supported, so ignored: {}", names.join(", "))).into_iter().collect()
    }
}

fn validate(root: &gltf::json::Root) -> Result<()> {
    if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(format!("needs the extension {name}, which is not supported"));
    }
    // The crate's own validation indexes with these before it has checked them.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if let Some(index) = primitives.flat_map(|p| p.attributes.values()).find(|i| i.value() >= root.accessors.len()) {
        return Err(format!("a primitive uses accessor {index}, which does not exist"));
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
    first.map_or(Ok(()), Err)
}
