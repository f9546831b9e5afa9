//! The images of OBJ and PLY files, in the forms that a material takes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::GrayImage;
use image::imageops::{self, FilterType};
use rustc_hash::FxHashMap;

use super::Result;
use crate::folders::AllowedFolders;
use crate::limits;
use crate::texture::{Bitmap, Encoding, Image, size_of_file};

/// How far white stands above black in an image of heights, in widths of a texel.
const RELIEF_TEXELS: f32 = 4.0;
/// An image whose blue exceeds its red and its green by this much on average holds normals, and not heights.
const LEAST_BLUE_LEAD: i64 = 48;

/// What an image is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    /// Colours without alpha.
    Opaque(PathBuf),
    /// Colours with their own alpha.
    Translucent(PathBuf),
    /// Colours, or else white, with the alpha of a mask or, if that has none, with its brightness.
    Masked { color: Option<PathBuf>, mask: PathBuf },
    /// Normals, from an image of those or of heights.
    Bumps(PathBuf),
}

/// Makes each image once.
#[derive(Default)]
pub(super) struct Images {
    made: FxHashMap<Recipe, Result<Arc<Image>>>,
    /// Of all files that were read.
    texels: u64,
}

impl Images {
    pub fn make(&mut self, recipe: Recipe, allowed: &AllowedFolders) -> Result<Arc<Image>> {
        if let Some(made) = self.made.get(&recipe) {
            return made.clone();
        }
        let made = self.follow(&recipe, allowed).map(Arc::new);
        self.made.insert(recipe, made.clone());
        made
    }

    fn follow(&mut self, recipe: &Recipe, allowed: &AllowedFolders) -> Result<Image> {
        match recipe {
            Recipe::Opaque(path) => Image::from_file(&self.read(path, allowed)?, Encoding::Srgb),
            Recipe::Translucent(path) => Image::from_file(&self.read(path, allowed)?, Encoding::Blend),
            Recipe::Masked { color, mask } => {
                let color = color.as_ref().map(|path| Bitmap::decode(&self.read(path, allowed)?)).transpose()?;
                Ok(masked(color, &Bitmap::decode(&self.read(mask, allowed)?)?))
            }
            Recipe::Bumps(path) => {
                let file = self.read(path, allowed)?;
                let bitmap = Bitmap::decode(&file)?;
                if has_normals(&bitmap) { Image::from_file(&file, Encoding::Linear) } else { Ok(normals_of(&bitmap)) }
            }
        }
    }

    fn read(&mut self, path: &Path, allowed: &AllowedFolders) -> Result<Vec<u8>> {
        let file = allowed.read(path)?;
        let [width, height] = size_of_file(&file)?;
        self.texels += u64::from(width) * u64::from(height);
        limits::check(self.texels, limits::TEXELS, "texels with the images before it")?;
        Ok(file)
    }
}

fn brightness([red, green, blue, _]: [u8; 4]) -> u8 {
    ((u16::from(red) + u16::from(green) + u16::from(blue)) / 3) as u8
}

/// It has the size of the larger of the two.
fn masked(color: Option<Bitmap>, mask: &Bitmap) -> Image {
    let color = color.unwrap_or(Bitmap { size: [1, 1], texels: vec![[u8::MAX; 4]] });
    let size = if color.texels.len() < mask.texels.len() { mask.size } else { color.size };
    let has_alpha = mask.texels.iter().any(|texel| texel[3] < u8::MAX);
    let alphas = resized(mask, size, |texel| if has_alpha { texel[3] } else { brightness(texel) });
    let [reds, greens, blues] = [0, 1, 2].map(|channel| resized(&color, size, |texel| texel[channel]));
    let texels = (0..alphas.len()).map(|index| [reds[index], greens[index], blues[index], alphas[index]]).collect();
    Image::new(size, texels, Encoding::Blend)
}

/// One channel, row after row.
fn resized(bitmap: &Bitmap, [width, height]: [u32; 2], channel: impl Fn([u8; 4]) -> u8) -> Vec<u8> {
    let [own_width, own_height] = bitmap.size;
    let value = |x: u32, y: u32| [channel(bitmap.texels[(y * own_width + x) as usize])].into();
    imageops::resize(&GrayImage::from_fn(own_width, own_height, value), width, height, FilterType::Triangle).into_raw()
}

fn has_normals(bitmap: &Bitmap) -> bool {
    let blue_lead = |&[red, green, blue, _]: &[u8; 4]| i64::from(blue) - i64::from(red.max(green));
    bitmap.texels.iter().map(blue_lead).sum::<i64>() > LEAST_BLUE_LEAD * bitmap.texels.len() as i64
}

/// Green points up the image, as in glTF.
fn normals_of(heights: &Bitmap) -> Image {
    let [width, rows] = heights.size.map(|side| side as usize);
    let height = |x: usize, y: usize| f32::from(brightness(heights.texels[y % rows * width + x % width])) / 255.0;
    let normal = |index: usize| {
        let x = index % width + width;
        let y = index / width + rows;
        let rise = Vec2::new(height(x + 1, y) - height(x - 1, y), height(x, y - 1) - height(x, y + 1));
        let normal = (-rise * RELIEF_TEXELS / 2.0).extend(1.0).normalize();
        ((normal + Vec3::ONE) * 127.5).round().extend(255.0).to_array().map(|channel| channel as u8)
    };
    Image::new(heights.size, (0..heights.texels.len()).map(normal).collect(), Encoding::Linear)
}
