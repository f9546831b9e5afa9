// Chooses the baked view that an impostor shows, and maps a picture's pixels to its texels. Needs `pass.view` and
// `pass.scene`.
#include "residency/pages.glsl"
#include "visibility/placed_instance.glsl"

// From view space to pixels.
struct Lens {
    // The sun's rays are. Then a pixel is xy × `focal` + `principal`, with no division by z.
    bool is_parallel;
    float focal;
    vec2 principal;
};

// The cell of the grid of baked views. `towards` points to the eye, in the model's space.
//
// A large impostor takes the nearest view. A small one, whose parallax nobody can see, takes one of the four around it
// at random, so that a field's coverage is blended between the views and never steps.
vec2 choose_baked_view(PlacedInstance instance, vec3 towards, float pixels_per_metre) {
    float steps = float(instance.header.impostor_grid - 1);
    float radius_pixels = instance.header.radius * length(instance.scale) * pixels_per_metre * sqrt(1.0 / 3.0);
    vec2 scatter = (instance_random(instance.word, 0) - 0.5) * min(steps / (4.0 * radius_pixels), 0.999);
    return clamp(round((to_octahedron(towards) * 0.5 + 0.5) * steps + scatter), 0.0, steps);
}

Impostor place_impostor(ImpostorPiece piece, Lens lens) {
    PlacedInstance instance = place_piece(piece.slot, piece.word);
    uint page = page_place(impostor_page(instance.header));
    if (has_stance(instance)) {
        Leaf leaf = In_Leaf(geometry_at(pass.scene.stances.entries.at[instance.stance].leaf)).at[0];
        instance.header.center = leaf.center;
        instance.header.radius = leaf.radius;
        page += leaf.offset;
    }
    ModelHeader header = instance.header;
    vec3 center = view_rotation() * world_center(instance);
    vec3 to_eye = lens.is_parallel ? vec3(0.0, 0.0, -1.0) : -center;
    vec3 towards = normalize(to_eye * view_rotation() * instance.rotation / instance.scale);

    // The wind becomes the shear about the foot that is nearest to its parabola.
    Motion motion = find_motion(instance);
    vec3 top_shift =
        motion.reach * gust(along(motion.phase, motion.phase_slope, header.center), pass.scene.gusts.phases);
    mat3 view_from_model = view_axes(instance);
    vec3 lean = view_from_model * top_shift * 0.375;
    view_from_model[1] += lean / max(header.half_size.y, 1e-20);
    center += lean;
    float focal = lens.is_parallel ? lens.focal : lens.focal / center.z;

    float steps = float(header.impostor_grid - 1);
    vec2 cell = choose_baked_view(instance, towards, focal);
    In_ImpostorView baked_views = In_ImpostorView(geometry_at(page));
    ImpostorView baked = baked_views.at[uint(cell.y * (steps + 1.0) + cell.x)];

    // The baked view's axes, turned the shortest way to face the eye.
    vec3 forward = from_octahedron(cell / steps * 2.0 - 1.0);
    vec3 right = abs(forward.y) > 0.999 ? vec3(1.0, 0.0, 0.0) : normalize(vec3(forward.z, 0.0, -forward.x));
    vec3 up = cross(forward, right);
    vec3 bend = (forward + towards) / (1.0 + dot(forward, towards));
    right = view_from_model * (right - dot(right, towards) * bend);
    up = view_from_model * (up - dot(up, towards) * bend);

    // The projection is as good as linear over so few pixels.
    vec2 slope = lens.is_parallel ? vec2(0.0) : center.xy / center.z;
    vec2 right_pixels = (right.xy - slope * right.z) * focal;
    vec2 up_pixels = (up.xy - slope * up.z) * focal;
    mat2 plane_from_pixel =
        mat2(up_pixels.y, -right_pixels.y, -up_pixels.x, right_pixels.x) / cross2(right_pixels, up_pixels);
    vec2 first = plane_from_pixel * (vec2(piece.first) + 0.5 - lens.principal - center.xy * focal);

    const float LIMIT = 1e9;
    vec2 fixed_point = 65536.0 / baked.texel_size;
    vec2 plane_z = vec2(right.z, up.z);
    float depth_step = (view_from_model * towards).z * header.radius / 127.0;
    Impostor impostor;
    impostor.texel = ivec2(floor(clamp((first - baked.corner) * fixed_point, -LIMIT, LIMIT)));
    impostor.first_pixel = uint(piece.first.x | piece.first.y << 16);
    impostor.texels = page + baked.texels;
    impostor.texel_per_x = ivec2(clamp(plane_from_pixel[0] * fixed_point, -LIMIT, LIMIT));
    impostor.texel_per_y = ivec2(clamp(plane_from_pixel[1] * fixed_point, -LIMIT, LIMIT));
    impostor.sizes = baked.width | baked.height << 8 | piece.size << 16;
    impostor.slot = instance.slot;
    impostor.z = center.z + dot(plane_z, first) - 128.0 * depth_step;
    impostor.nearest_z = piece.nearest;
    impostor.z_slope = vec3(plane_z * plane_from_pixel, depth_step);
    impostor.palette = page + header.impostor_grid * header.impostor_grid * IMPOSTOR_VIEW_WORDS;
    return impostor;
}
