//! A cooked model on the GPU: its head, which is always there, and its pages, which come and go.
//!
//! The head holds a [`ModelHeader`], the materials, the parts and the [`PageNode`]s. A page of clusters holds their
//! records and then their geometry. The impostor's page holds its views, its palette and its texels. Offsets count
//! 32-bit words, and every record starts on a multiple of four words.

shared! {
    /// Triangles in a cluster at most: the visibility buffer keeps 7 bits for one.
    const CLUSTER_TRIANGLES: u32 = 128;
    /// The size of a [`Cluster`].
    const CLUSTER_WORDS: u32 = words_of::<Cluster>() as u32;
    /// The size of an [`ImpostorView`].
    const IMPOSTOR_VIEW_WORDS: u32 = words_of::<ImpostorView>() as u32;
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
    /// Material flag: it is a terrain, whose colour the world's layers give unless it has a texture.
    const GROUND: u32 = 1 << 8;
    /// Material flag, always with `DETAIL_MAPS`: its [`Finish`] is not the plain one.
    const FINISHED: u32 = 1 << 9;
    /// Material flag, always with `FINISHED` and `BLENDED`: light passes through it even where its alpha is 1.
    const TRANSMISSIVE: u32 = 1 << 10;
    /// Material flag: its triangles are part of an opaque surface that has no opening, so their backs add no shadow.
    const CLOSED: u32 = 1 << 11;
    /// In [`TextureUse::options`]: only mip 0 is read.
    const UNMIPPED: u32 = 1 << 5;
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
    /// Material flag: its model has a rig. The index of each vertex's `BindingRecord` lies before the cluster's
    /// vertices, in reverse order.
    const HAS_BINDING: u32 = 16;
    /// A normal that stands for "use the face's".
    const NO_NORMAL: u32 = 0x8000_8000;
    /// A [`TextureUse::texture`] that stands for none.
    const NO_TEXTURE: u32 = 0xffff_ffff;
    /// A [`Cluster::finer_page`] that stands for none.
    const NO_PAGE: u32 = 0xffff_ffff;
    /// Where [`PageNode::contents`] keeps its count.
    const NODE_COUNT_SHIFT: u32 = 24;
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
    /// The low bits of a [`TextureRecord::state`] are a mip, or this while none is there.
    const NO_MIP: u32 = 31;
    /// The size of a [`TextureRecord`].
    const TEXTURE_RECORD_BYTES: u32 = size_of::<TextureRecord>() as u32;
    /// In a [`TextureRecord::state`]: its colours are sRGB.
    const SRGB_TEXTURE: u32 = 1 << 8;
    /// In a [`TextureRecord::state`]: it is magnified without blending.
    const NEAREST_TEXTURE: u32 = 1 << 9;
    /// In a [`TextureRecord::state`]: its mean alpha is the share of it that is solid.
    const CUTOUT_TEXTURE: u32 = 1 << 10;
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
        /// Offset of the [`PageNode`]s. The branches come first, by falling error, so that a far instance needs only
        /// the first few.
        nodes: u32,
        branch_count: u32,
        /// In the table of pages' places: the pages of clusters, the impostor's, and then a number that changes
        /// whenever one of them arrives.
        first_page: u32,
        /// Of clusters.
        page_count: u32,
        /// The impostor has the square of this many [`ImpostorView`]s, an octahedral map of directions with +Y at its
        /// centre.
        impostor_grid: u32,
        /// The error of the impostor in model units, or 0 if there is none.
        impostor_error: f32,
        /// Offset of the [`Part`]s, which are drawn besides the clusters unless the impostor is.
        parts: u32,
        part_count: u32,
    }

    /// A page of clusters, or a *branch*: some pages that lie together and have like errors. It is needed wherever its
    /// error would be seen.
    struct PageNode {
        /// Centre and radius. It holds the parent sphere of every cluster below.
        sphere: [f32; 4],
        /// Of a box that holds those clusters, and the ones that stand in for them.
        center: [f32; 3],
        /// No less than their parent errors.
        error: f32,
        half_size: [f32; 3],
        /// A page's index and its count of clusters, or a branch's first node and its count of pages. Those are sorted
        /// by falling error.
        contents: u32,
    }

    /// Up to 128 triangles of one material at one level of detail. It is drawn when its parent's error would be seen,
    /// and either its own would not or its finer page is missing.
    struct Cluster {
        /// Centre and radius.
        lod_sphere: [f32; 4],
        parent_sphere: [f32; 4],
        center: [f32; 3],
        error: f32,
        half_size: [f32; 3],
        parent_error: f32,
        /// From this record to the [`ClusterVertex`]es. After them come the triangles (a word each: three byte
        /// indices), then for each vertex the attributes that the material's flags name, in the order of the flags.
        geometry: u32,
        /// Vertex count in bits 0 to 7, triangle count in bits 8 to 15, and some of the material's flags.
        shape: u32,
        /// Offset of the [`MaterialRecord`] in the model's head.
        material: u32,
        /// Holds every triangle's normal. Four signed bytes: its axis, and the sine of its half angle.
        cone: u32,
        /// The page of the clusters that this one was simplified from.
        finer_page: u32,
        /// No other cluster of the model has it.
        number: u32,
        unused: [u32; 2],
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
        /// UV set in bit 0; wrap modes for u in bits 1 and 2 and for v in bits 3 and 4; `UNMIPPED`.
        options: u32,
    }

    /// Where a texture's mips are.
    struct TextureRecord {
        /// Its index in the bindless array, or its offset in the geometry buffer on a device that has none. It is
        /// `NO_TEXTURE` while no mip is there.
        place: u32,
        /// Of mip 0: the width in the low half, and the height in the high one.
        size: u32,
        /// The finest mip that is there, and the flags `SRGB_TEXTURE`, `NEAREST_TEXTURE` and `CUTOUT_TEXTURE`.
        state: u32,
        /// Four bytes that stand in while no mip is there: the square roots of red, green and blue, then alpha.
        mean: u32,
        /// Its image's index among the wants.
        image: u32,
    }

    /// What glTF's extensions add to a metal-rough material.
    struct Finish {
        /// The share that it mirrors head on where it is no metal,
        head_on: [f32; 3],
        /// and at a grazing angle.
        grazing: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        transmission: f32,
        unused: f32,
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
        finish: Finish,
    }

    /// The model as seen from one direction, a point sample in each texel. A texel is one word: depth in bits 0 to 7
    /// (0 where the ray missed, 1 to 255 across the bounding sphere, towards the viewer), palette entry in bits 8 to
    /// 15, and an octahedral normal in bits 16 to 31.
    struct ImpostorView {
        /// Of the first texel, relative to the model's centre, along the view's right and up axes.
        corner: [f32; 2],
        texel_size: [f32; 2],
        /// Offset in the impostor's page.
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
