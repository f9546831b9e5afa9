//! A cooked model: one array of 32-bit words, the same in the cache and on the GPU.
//!
//! It holds a [`ModelHeader`], the materials, the parts, the clusters, each cluster's geometry and the impostor. Offsets count
//! words from the header, and every record starts on a multiple of four words.

shared! {
    /// Triangles in a cluster at most: the visibility buffer keeps 7 bits for one.
    const CLUSTER_TRIANGLES: u32 = 128;
    /// Vertices in a cluster at most.
    const CLUSTER_VERTICES: u32 = 128;
    /// Material flag: back faces are drawn. Also set in [`Cluster::shape`].
    const DOUBLE_SIDED: u32 = 1 << 16;
    /// Material flag: alpha is tested against the cutoff. Also set in [`Cluster::shape`].
    const MASKED: u32 = 1 << 17;
    /// Material flag: at least one of the five textures is present. Also set in [`Cluster::shape`].
    const TEXTURED: u32 = 1 << 18;
    /// Material flag, always with `MASKED`: what is neither clear nor opaque is blended. Also set in [`Cluster::shape`].
    const BLENDED: u32 = 1 << 19;
    /// Material flag: the base colour is shown as it is.
    const UNLIT: u32 = 1 << 20;
    /// Material flag: light shines through from behind.
    const LEAFY: u32 = 1 << 21;
    /// Material flag: it has a texture besides the base colour's. Also set in [`Cluster::shape`].
    const DETAIL_MAPS: u32 = 1 << 22;
    /// Material flag: it has a hook. Also set in [`Cluster::shape`].
    const HOOKED: u32 = 1 << 23;
    /// A [`Cluster::cone`] that stands for "some triangle may face any eye".
    const NO_CONE: u32 = 0;
    /// Where [`Cluster::shape`] keeps four bits that rise with the cluster's error, for showing the levels of detail.
    const COARSENESS_SHIFT: u32 = 24;
    /// Vertex attribute: two floats.
    const HAS_UV0: u32 = 1;
    /// Vertex attribute: two floats.
    const HAS_UV1: u32 = 2;
    /// Vertex attribute: four bytes, the square roots of red, green and blue, then alpha.
    const HAS_COLOR: u32 = 4;
    /// Vertex attribute: an octahedral direction whose lowest bit is set for a negative bitangent.
    const HAS_TANGENT: u32 = 8;
    /// A normal that stands for "use the face's".
    const NO_NORMAL: u32 = 0x8000_8000;
    /// A [`TextureUse::texture`] that stands for none.
    const NO_TEXTURE: u32 = 0xffff_ffff;
    /// Index into [`MaterialRecord::textures`].
    const BASE_COLOR_TEXTURE: u32 = 0;
    /// Index into [`MaterialRecord::textures`].
    const METALLIC_ROUGHNESS_TEXTURE: u32 = 1;
    /// Index into [`MaterialRecord::textures`].
    const NORMAL_TEXTURE: u32 = 2;
    /// Index into [`MaterialRecord::textures`].
    const OCCLUSION_TEXTURE: u32 = 3;
    /// Index into [`MaterialRecord::textures`].
    const EMISSIVE_TEXTURE: u32 = 4;
    /// Wrap mode.
    const WRAP_REPEAT: u32 = 0;
    /// Wrap mode.
    const WRAP_CLAMP: u32 = 1;
    /// Wrap mode.
    const WRAP_MIRROR: u32 = 2;
    ---
    /// An affine map, by rows.
    struct Affine {
        x: [f32; 4],
        y: [f32; 4],
        z: [f32; 4],
    }

    /// A model within a model.
    struct Part {
        model_from_part: Affine,
        /// Index among the model's distinct parts when cooked, and offset in the geometry buffer once uploaded.
        model: u32,
        /// The most that it stretches anything; negative if it is mirrored.
        scale: f32,
        unused: [u32; 2],
    }

    /// The start of a cooked model.
    struct ModelHeader {
        /// Of a box that holds every level of detail.
        center: [f32; 3],
        /// Around `center`, of a sphere that holds every cluster's LOD spheres.
        lod_radius: f32,
        half_size: [f32; 3],
        /// Around `center`, of a sphere that holds the full-detail mesh.
        radius: f32,
        /// Clusters are sorted by falling parent error, so that a far instance needs only the first few.
        clusters: u32,
        cluster_count: u32,
        materials: u32,
        material_count: u32,
        /// Offset of `impostor_grid`² [`ImpostorView`]s, an octahedral map of directions with +Y at its centre.
        impostor_views: u32,
        impostor_grid: u32,
        /// Offset of the [`Surface`]s that the impostor's texels name.
        impostor_palette: u32,
        /// The error of the impostor in model units, or 0 if there is none.
        impostor_error: f32,
        /// Offset of the [`Part`]s, which are drawn besides the clusters unless the impostor is.
        parts: u32,
        part_count: u32,
        unused: [u32; 2],
    }

    /// Up to 128 triangles of one material at one level of detail. It is drawn when its own error is too small to
    /// see and its parent's is not.
    struct Cluster {
        /// Centre and radius.
        lod_sphere: [f32; 4],
        parent_sphere: [f32; 4],
        center: [f32; 3],
        error: f32,
        half_size: [f32; 3],
        parent_error: f32,
        /// Offset of the [`ClusterVertex`]es. After them come the triangles (a word each: three byte indices), then
        /// for each vertex the attributes that the material's flags name, in the order of the flags.
        geometry: u32,
        /// Vertex count in bits 0 to 7, triangle count in bits 8 to 15, and some of the material's flags.
        shape: u32,
        /// Offset of the [`MaterialRecord`].
        material: u32,
        /// Holds every triangle's normal. Four signed bytes: its axis, and the sine of its half angle.
        cone: u32,
    }

    /// What every vertex has.
    struct ClusterVertex {
        position: [f32; 3],
        /// Octahedral, two 16-bit signed fractions.
        normal: u32,
    }

    /// How a material reads one texture.
    struct TextureUse {
        /// u = dot(u_row, (uv, 1)).
        u_row: [f32; 3],
        /// Index among the model's textures when cooked, and among the renderer's once uploaded.
        texture: u32,
        v_row: [f32; 3],
        /// UV set in bit 0; wrap modes for u in bits 1 and 2 and for v in bits 3 and 4.
        options: u32,
    }

    /// A glTF metal-rough material.
    struct MaterialRecord {
        base_color: [f32; 4],
        emissive: [f32; 3],
        flags: u32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        alpha_cutoff: f32,
        /// In texture coordinates. Shading filters over no more than this.
        widest_filter: f32,
        /// The hash of its hook, or 0.
        hook: u32,
        unused: f32,
        textures: [TextureUse; 5],
    }

    /// The model as seen from one direction, a point sample in each texel. A texel is one word: depth in bits 0 to 7
    /// (0 where the ray missed, 1 to 255 across the bounding sphere, towards the viewer), palette entry in bits 8 to
    /// 15, and an octahedral normal in bits 16 to 31.
    struct ImpostorView {
        /// Of the first texel, relative to the model's centre, along the view's right and up axes.
        corner: [f32; 2],
        texel_size: [f32; 2],
        texels: u32,
        width: u32,
        height: u32,
        unused: u32,
    }

    /// What shading needs to know of a point, apart from its normal.
    struct Surface {
        base_color: [f32; 3],
        roughness: f32,
        emissive: [f32; 3],
        metallic: f32,
        occlusion: f32,
        /// The share of the light from behind that comes through.
        translucency: f32,
        unused: [f32; 2],
    }
}

/// The size of a record in words.
pub const fn words_of<T>() -> usize {
    size_of::<T>() / 4
}

impl Affine {
    /// From the four columns of three.
    pub fn from_columns(columns: [[f32; 3]; 4]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|row| columns.map(|column| column[row]));
        Self { x, y, z }
    }
}
