// An impostor on the screen: which baked view an instance shows, and which of its texels a pixel reads.

// The rectangle's sides are stored in bytes.
const int MAX_IMPOSTOR_SIDE = 255;

#ifdef PLACES_IMPOSTORS
// `turn` and `scale` take the model to view space, where its centre is `center`. `area` lies within the picture.
// `lean` is how far the wind has moved the model's top.
Impostor place_impostor(uint model, ModelHeader header, mat3 turn, vec3 scale, vec3 center, vec3 lean, Footprint area, uint slot) {
    vec3 towards = normalize((frame_has(ORTHOGRAPHIC) ? vec3(0.0, 0.0, -1.0) : -center) * turn / scale);
    mat3 view_from_model = scale_columns(turn, scale);
    // The shear about the foot that is nearest to the wind's parabola.
    lean = view_from_model * lean * 0.375;
    view_from_model[1] += lean / max(header.half_size.y, 1e-20);
    center += lean;
    float focal = frame.view.focal / lens(center.z);

    // A large impostor takes the nearest view. A small one, whose parallax nobody can see, takes one of the four
    // around it at random, so that a field's coverage is blended between the views and never steps.
    float steps = float(header.impostor_grid - 1);
    float radius_pixels = header.radius * length(scale) * focal * sqrt(1.0 / 3.0);
    vec2 dither = (instance_random(frame.scene.models.at[slot], 0) - 0.5) * min(steps / (4.0 * radius_pixels), 0.999);
    vec2 cell = clamp(round((to_octahedron(towards) * 0.5 + 0.5) * steps + dither), 0.0, steps);
    ImpostorView baked = In_ImpostorView(geometry_at(model + header.impostor_views)).at[uint(cell.y * (steps + 1.0) + cell.x)];

    // The baked view's axes, turned the shortest way to face the eye.
    vec3 forward = from_octahedron(cell / steps * 2.0 - 1.0);
    vec3 right = abs(forward.y) > 0.999 ? vec3(1.0, 0.0, 0.0) : normalize(vec3(forward.z, 0.0, -forward.x));
    vec3 up = cross(forward, right);
    vec3 bend = (forward + towards) / (1.0 + dot(forward, towards));
    right = view_from_model * (right - dot(right, towards) * bend);
    up = view_from_model * (up - dot(up, towards) * bend);

    // The projection is as good as linear over so few pixels.
    vec2 slope = frame_has(ORTHOGRAPHIC) ? vec2(0.0) : center.xy / center.z;
    vec2 across = (right.xy - slope * right.z) * focal, along = (up.xy - slope * up.z) * focal;
    mat2 plane_from_pixel = mat2(along.y, -across.y, -along.x, across.x) / cross2(across, along);
    vec2 first = plane_from_pixel * (vec2(area.first) + 0.5 - frame.view.principal - center.xy * focal);

    vec2 fixed_point = 65536.0 / baked.texel_size;
    const float LIMIT = 1e9;
    uvec2 size = uvec2(area.last - area.first + 1);
    vec2 plane_z = vec2(right.z, up.z);
    float depth_step = (view_from_model * towards).z * header.radius / 127.0;
    return Impostor(
        ivec2(floor(clamp((first - baked.corner) * fixed_point, -LIMIT, LIMIT))),
        uint(area.first.x | area.first.y << 16),
        model + baked.texels,
        ivec2(clamp(plane_from_pixel[0] * fixed_point, -LIMIT, LIMIT)),
        ivec2(clamp(plane_from_pixel[1] * fixed_point, -LIMIT, LIMIT)),
        baked.width | baked.height << 8 | size.x << 16 | size.y << 24,
        slot,
        center.z + dot(plane_z, first) - 128.0 * depth_step,
        area.nearest,
        vec3(plane_z * plane_from_pixel, depth_step),
        model + header.impostor_palette);
}
#endif

ivec2 first_pixel(Impostor impostor) {
    return ivec2(impostor.first_pixel & 0xffff, impostor.first_pixel >> 16);
}

// The texel at `offset` pixels from the first, or 0 where the model is not.
uint impostor_texel(Impostor impostor, ivec2 offset) {
    uvec2 at = uvec2((impostor.texel + impostor.texel_per_x * offset.x + impostor.texel_per_y * offset.y) >> 16);
    uvec2 size = uvec2(impostor.sizes, impostor.sizes >> 8) & 255;
    return all(lessThan(at, size)) ? frame.scene.geometry.at[impostor.texels + at.y * size.x + at.x] : 0;
}
