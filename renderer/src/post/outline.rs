//! Draws a black line along every silhouette. It is the example of `docs/adding-a-pass.md`, and only tests build it.

use gleaner_gpu::{Graph, Over};
use gleaner_shaders::post::Outline;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::visibility::Seen;

pub(crate) fn draw(graph: &mut Graph, seen: &Seen, picture: &ColorBuffer) -> Result<()> {
    let pass =
        Outline { view: seen.view, visibility: seen.visibility.read(), picture: picture.write(), least_step: 1.2 };
    graph.compute("outline", Over::grid(picture.size), &pass)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};
    use gleaner_assets::{Material, Mesh, Model, procedural};
    use gleaner_world::{Camera, Instance, Transform, World};

    use crate::{Renderer, RendererOptions, Settings};

    #[test]
    fn a_box_is_outlined_exactly_where_it_meets_the_sky() {
        const SIDE: usize = 32;
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &Material::colored(Vec3::ONE), Vec3::ZERO, Vec3::ONE);
        let mut world = World::default();
        let model = world.add_model("box", Model::cook(&mesh));
        world.add(Instance::new(model, Transform::at(DVec3::ZERO), 1)).unwrap();
        let camera = Camera::look_at(DVec3::new(0.0, 0.0, 2.5), DVec3::ZERO);
        let settings = Settings { size: [SIDE as u32; 2], ..Settings::default() };
        let mut renderer = Renderer::new(&RendererOptions { validate: true, ..RendererOptions::default() }).unwrap();

        let picture = renderer.capture(&world, &camera, &settings).unwrap();

        let is_sky = |pixel: usize| picture.ids[pixel] == 0;
        let meets_sky = |&pixel: &usize| {
            !is_sky(pixel) && [pixel - 1, pixel + 1, pixel - SIDE, pixel + SIDE].into_iter().any(is_sky)
        };
        let silhouette: Vec<usize> = (0..SIDE * SIDE).filter(meets_sky).collect();
        let black: Vec<usize> = (0..SIDE * SIDE).filter(|&pixel| picture.colors[pixel] == [0, 0, 0, 255]).collect();
        assert!(silhouette.len() > 20, "{silhouette:?}");
        assert_eq!(black, silhouette);
        let stats = renderer.take_stats().pop().unwrap();
        assert!(stats.passes.iter().any(|&(name, _)| name == "outline"), "{:?}", stats.passes);
    }
}
