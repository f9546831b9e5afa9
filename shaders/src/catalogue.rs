//! Every pipeline that the built-in shaders can make: to compile ahead, and to count the registers of.

use gleaner_gpu::{Constants, Device, Recipe, Shaders};

/// The values that a specialisation constant takes.
struct ConstantRange {
    name: &'static str,
    id: usize,
    /// They start at 0.
    greatest: u32,
}

/// One pass.
struct Entry {
    name: &'static str,
    shaders: fn(usize, bool) -> Shaders,
    variants: &'static [&'static str],
    constants: &'static [ConstantRange],
}

static ENTRIES: &[Entry] = include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

/// One pipeline.
#[derive(Clone)]
pub struct NamedRecipe {
    /// The shader's folder and name, such as `lighting/shade`.
    pub pass: &'static str,
    /// The macros that are defined, and the constants' values.
    pub choices: Vec<String>,
    /// What it is made of.
    pub recipe: Recipe,
}

/// Each pass, in each variant and with each value of each constant, as far as `device` can run it.
pub fn catalogue(device: &Device) -> Vec<NamedRecipe> {
    let recipes = ENTRIES.iter().flat_map(|entry| entry.recipes(device.capabilities().bindless));
    recipes.filter(|named| device.info().mesh_shaders || !named.recipe.has_mesh_shader()).collect()
}

impl Entry {
    fn recipes(&self, bindless: bool) -> Vec<NamedRecipe> {
        let mut recipes: Vec<_> = (0..1 << self.variants.len()).map(|index| self.variant(index, bindless)).collect();
        for constant in self.constants {
            recipes = recipes.iter().flat_map(|recipe| constant.applied_to(recipe)).collect();
        }
        recipes
    }

    fn variant(&self, index: usize, bindless: bool) -> NamedRecipe {
        let defined = self.variants.iter().enumerate().filter(|(bit, _)| index >> bit & 1 == 1);
        NamedRecipe {
            pass: self.name,
            choices: defined.map(|(_, &name)| name.into()).collect(),
            recipe: Recipe { shaders: (self.shaders)(index, bindless), constants: Constants::default() },
        }
    }
}

impl ConstantRange {
    /// A copy for each of its values.
    fn applied_to(&self, named: &NamedRecipe) -> impl Iterator<Item = NamedRecipe> {
        (0..=self.greatest).map(|value| {
            let mut named = named.clone();
            named.recipe.constants[self.id] = value;
            named.choices.push(format!("{}={value}", self.name));
            named
        })
    }
}
