//! The materials of an OBJ file, from its MTL files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::Vec3;
use gleaner_layout as layout;
use rustc_hash::FxHashMap;

use super::Result;
use super::images::{Images, Recipe};
use super::map_statement::MapStatement;
use super::side_files::SideFiles;
use super::surface;
use super::text::{self, Statement};
use crate::material::{Material, Texture, TextureSlot};
use crate::{limits, paths};

/// The specular exponent of a mirror.
const GREATEST_EXPONENT: f32 = 1000.0;
const GREATEST_EMISSION: f32 = 1e6;
/// The statements that `tobj` leaves to us and that name a texture which is drawn.
const EMISSION_MAP: &str = "map_ke";
const NORMAL_MAP: &str = "norm";

/// A material as an MTL file gives it.
struct Definition {
    source: tobj::Material,
    /// The one that its textures are relative to.
    folder: PathBuf,
}

/// All of an OBJ file's MTL files.
#[derive(Default)]
pub(super) struct Library {
    definitions: FxHashMap<String, Definition>,
    /// Whether one could not be read, which then explains any material that is missing.
    is_incomplete: bool,
    images: Images,
}

impl Library {
    /// Each of `statements` is one name that may have spaces, or else several that have none.
    pub fn read(statements: &[String], side_files: &mut SideFiles) -> Self {
        let mut library = Self::default();
        let folder = side_files.folder.clone();
        for statement in BTreeSet::from_iter(statements) {
            let words: Vec<&str> = statement.split_whitespace().collect();
            let is_list = words.iter().all(|word| word.to_lowercase().ends_with(".mtl"));
            for name in if is_list { words } else { vec![statement.as_str()] } {
                if let Err(cause) = side_files.find(&folder, name).and_then(|path| library.add_file(&path)) {
                    side_files.warn(format!("the materials of \"{name}\" are left out: {cause}"));
                    library.is_incomplete = true;
                }
            }
        }
        library
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let tidied = tidy(&text::decode(&limits::read(path, limits::TEXT_BYTES)?));
        let mut unread = tidied.as_bytes();
        let (materials, _) = tobj::load_mtl_buf(&mut unread).map_err(|error| {
            let line = tidied[..tidied.len() - unread.len()].lines().count();
            format!("not valid MTL: line {line}: {error}")
        })?;
        for source in materials {
            self.definitions.insert(source.name.clone(), Definition { source, folder: paths::folder_of(path).into() });
        }
        Ok(())
    }

    /// It has `plain_color` unless it is given another.
    pub fn material(&mut self, name: &str, plain_color: Vec3, side_files: &mut SideFiles) -> Material {
        let Some(Definition { source, folder }) = self.definitions.get(name) else {
            // Blender writes the last two for faces that have no material.
            if !(self.is_incomplete || ["", "None", "(null)"].contains(&name)) {
                side_files.warn(format!("no MTL file defines the material \"{name}\", so it is plain"));
            }
            return surface::material_of(plain_color);
        };
        let mut material = untextured(source, plain_color);
        if source.dissolve == Some(0.0) {
            side_files.warn(format!("the material \"{name}\" would be invisible with `d 0`, so it is opaque"));
        }
        let mut maps = Maps { folder, images: &mut self.images, side_files };
        maps.set_base_color(source, &mut material);
        maps.set_emission(source, &mut material);
        maps.set_normals(source, &mut material);
        for statement in unused_maps(source) {
            side_files.warn(format!("the textures of `{statement}` are not drawn"));
        }
        material
    }
}

/// A line for each line, with keywords as `tobj` spells them and colours of three numbers, without which it panics.
fn tidy(text: &str) -> String {
    let tidy_line = |line: &str| {
        let statement = Statement::of(line);
        let keyword = statement.keyword.to_ascii_lowercase();
        let spellings = ["Ka", "Kd", "Ks", "Ke", "Ns", "map_Ka", "map_Kd", "map_Ks", "map_Ns"];
        let keyword = spellings.into_iter().find(|known| known.eq_ignore_ascii_case(&keyword)).unwrap_or(&keyword);
        let mut values = statement.values().filter(|&value| value != "-halo" && value != "xyz").peekable();
        match keyword {
            "illum" => "\n".into(),
            _ if values.peek().is_none() && keyword != "newmtl" => "\n".into(),
            // One number is a grey.
            "Ka" | "Kd" | "Ks" | "Ke" | "d" => {
                format!("{keyword} {}\n", Vec::from_iter(values.cycle().take(3)).join(" "))
            }
            _ => format!("{keyword} {}\n", statement.rest),
        }
    };
    text.lines().flat_map(|line| line.split('\r')).map(tidy_line).collect()
}

fn untextured(source: &tobj::Material, plain_color: Vec3) -> Material {
    let color = |channels: Option<[f32; 3]>| channels.map(Vec3::from).filter(|color| color.is_finite());
    let fraction = |keyword: &str| {
        let value: f32 = Statement::of(source.unknown_param.get(keyword)?).keyword.parse().ok()?;
        value.is_finite().then(|| value.clamp(0.0, 1.0))
    };
    let mut material = surface::material_of(color(source.diffuse).unwrap_or(plain_color).clamp(Vec3::ZERO, Vec3::ONE));
    material.emissive = color(source.emissive).unwrap_or_default().clamp(Vec3::ZERO, Vec3::splat(GREATEST_EMISSION));

    let has_highlight = color(source.specular) != Some(Vec3::ZERO);
    let exponent = source.shininess.filter(|exponent| has_highlight && exponent.is_finite());
    let by_exponent = exponent.map(|exponent| 1.0 - (exponent / GREATEST_EXPONENT).clamp(0.0, 1.0).sqrt());
    material.roughness = fraction("pr").or(by_exponent).unwrap_or(material.roughness);
    material.metallic = fraction("pm").unwrap_or(material.metallic);

    // Some programs write `Tr 1` for what is opaque, and none means a surface that cannot be seen.
    let opacity = source.dissolve.or(fraction("tr").map(|transparency| 1.0 - transparency));
    if let Some(opacity) = opacity.filter(|&opacity| opacity > 0.0 && opacity < 1.0) {
        material.base_color.w = opacity;
        material.blend = true;
    }
    material
}

/// The keywords of the textures that it has and that a material has no place for.
fn unused_maps(source: &tobj::Material) -> Vec<&str> {
    let ambient = source.ambient_texture.is_some() && source.ambient_texture != source.diffuse_texture;
    let known = [
        ambient.then_some("map_Ka"),
        source.specular_texture.as_ref().map(|_| "map_Ks"),
        source.shininess_texture.as_ref().map(|_| "map_Ns"),
    ];
    let is_map = |keyword: &&str| keyword.starts_with("map_") || ["disp", "decal", "refl"].contains(keyword);
    let others = source.unknown_param.keys().map(String::as_str).filter(is_map);
    known.into_iter().flatten().chain(others.filter(|&keyword| keyword != EMISSION_MAP)).collect()
}

/// Gives one material its textures. One that cannot be read is left out with a warning.
struct Maps<'a> {
    folder: &'a Path,
    images: &'a mut Images,
    side_files: &'a mut SideFiles,
}

/// A texture whose file is there.
struct FoundMap<'a> {
    statement: MapStatement<'a>,
    path: PathBuf,
}

impl Maps<'_> {
    /// The texture takes the place of `Kd`, for which exporters write anything once there is one.
    fn set_base_color(&mut self, source: &tobj::Material, material: &mut Material) {
        let color = self.find(source.diffuse_texture.as_ref());
        let mut slot = color.as_ref().and_then(|color| self.slot(color, Recipe::Opaque(color.path.clone())));
        let color = color.filter(|_| slot.is_some());
        if color.is_some() {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        if let Some(mut mask) = self.find(source.dissolve_texture.as_ref()) {
            let recipe = match &color {
                Some(color) if color.path == mask.path => Recipe::Translucent(mask.path.clone()),
                _ => Recipe::Masked { color: color.as_ref().map(|color| color.path.clone()), mask: mask.path.clone() },
            };
            if let Some(FoundMap { statement, .. }) = color {
                if statement.transform != mask.statement.transform {
                    self.side_files.warn(format!("\"{}\" is laid out as its `map_Kd` is", mask.statement.file));
                }
                mask.statement = MapStatement { file: mask.statement.file, ..statement };
            }
            if let Some(masked) = self.slot(&mask, recipe).filter(|slot| slot.texture.image.least_alpha() < 1.0) {
                material.blend = true;
                slot = Some(masked);
            }
        }
        material.textures[layout::BASE_COLOR_TEXTURE as usize] = slot;
        material.fit_mipmaps();
    }

    fn set_emission(&mut self, source: &tobj::Material, material: &mut Material) {
        let Some(map) = self.find(source.unknown_param.get(EMISSION_MAP)) else { return };
        let slot = self.slot(&map, Recipe::Opaque(map.path.clone()));
        if slot.is_some() && material.emissive == Vec3::ZERO {
            material.emissive = Vec3::ONE;
        }
        material.textures[layout::EMISSIVE_TEXTURE as usize] = slot;
    }

    fn set_normals(&mut self, source: &tobj::Material, material: &mut Material) {
        let Some(map) = self.find(source.unknown_param.get(NORMAL_MAP).or(source.normal_texture.as_ref())) else {
            return;
        };
        material.normal_scale = map.statement.bump_multiplier;
        material.textures[layout::NORMAL_TEXTURE as usize] = self.slot(&map, Recipe::Bumps(map.path.clone()));
    }

    fn find<'a>(&mut self, statement: Option<&'a String>) -> Option<FoundMap<'a>> {
        let statement = MapStatement::parse(statement?);
        let path = self.side_files.find(self.folder, statement.file);
        let path = self.side_files.texture_or_warn(statement.file, path)?;
        Some(FoundMap { statement, path })
    }

    fn slot(&mut self, FoundMap { statement, .. }: &FoundMap, recipe: Recipe) -> Option<TextureSlot> {
        let image = self.images.make(recipe, &self.side_files.allowed);
        let image = self.side_files.texture_or_warn(statement.file, image)?;
        let texture = Texture { image, wrap: [statement.wrap; 2], nearest: false, unmipped: false };
        Some(TextureSlot { texture, uv_set: 0, transform: statement.transform })
    }
}
