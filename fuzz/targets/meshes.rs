//! OBJ, MTL, PLY and STL. Their parsers are not ours, but what tidies their input and converts their output is.
//!
//! The first byte says which of these the rest is.

use std::path::PathBuf;

use super::Bench;

const OBJ: &str = "mtllib mesh.mtl\nv 0 0 0 1 0 0\nv 4 0 0\nv 1 1 0\nv 0 \\\n4 0\nvt 0 1\nvn 0 0 1\n\
    usemtl leaf\nf 1/1/1 2/1/1 3/1/1 4/1/1\nf -1 -2 -3\n";
const MTL: &str =
    "newmtl leaf\nKd 0.5\nKe 1 1 1\nNs 9\nTr 0.5\nmap_Kd -s 2 2 -clamp on a.png\nmap_d b.png\nbump -bm 2 a.png\n";
const PLY: &str = "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\n\
    property float x\nproperty float y\nproperty float z\nproperty uchar red\nelement face 1\n\
    property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n\
    0 0 0 9\n1 0 0 9\n0 1 0 9\n3 0 1 2 6 0 0 1 0 0 1\n";
const STL: &str =
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
/// A PNG of one grey texel.
const PNG: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9bU\
    \0\0\0\x0aIDAT\x78\x9c\x63\x68\0\0\0\x82\0\x81\x77\xcd\x72\xb6\
    \0\0\0\0IEND\xaeB\x60\x82";

struct Format {
    file: &'static str,
    /// The one that is opened.
    scene: &'static str,
    seed: &'static str,
}

const FORMATS: [Format; 4] = [
    Format { file: "mesh.obj", scene: "mesh.obj", seed: OBJ },
    Format { file: "mesh.mtl", scene: "mesh.obj", seed: MTL },
    Format { file: "mesh.ply", scene: "mesh.ply", seed: PLY },
    Format { file: "mesh.stl", scene: "mesh.stl", seed: STL },
];

pub fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(FORMATS).map(|(index, format)| [&[index], format.seed.as_bytes()].concat()).collect()
}

/// Returns the scene's file.
pub fn write(bench: &Bench, bytes: &[u8]) -> PathBuf {
    let (&index, rest) = bytes.split_first().unwrap_or((&0, &[]));
    bench.write("mesh.obj", OBJ.as_bytes());
    bench.write("mesh.mtl", MTL.as_bytes());
    bench.write("a.png", PNG);
    bench.write("b.png", PNG);
    let format = &FORMATS[usize::from(index) % FORMATS.len()];
    bench.write(format.file, rest).with_file_name(format.scene)
}
