// Finds the surface and the normal at a pixel of a triangle. `assets/src/cook/surface.rs` does the same for baking.
// Needs `pass.view`, `pass.scene` and `pass.drawn`.
#include "common/noise.glsl"
#include "residency/instance.glsl"
#include "residency/textures.glsl"
#include "visibility/vertices.glsl"

// False when no material in the scene has a texture, which leaves a much smaller shader.
layout(constant_id = 1) const bool HAS_TEXTURES = true;

#ifdef HOOKS
// What a material's hook is told. All is in world space.
struct Point {
    vec3 position;
    vec3 normal;
    // The instance's.
    vec3 origin;
    // How many metres the pixel spans along each axis.
    vec3 footprint;
    float time;
};

// Generated: every hook, and `run_hook`.
#include "hooks.glsl"
#endif

// Where a pixel's ray meets a triangle.
struct Hit {
    VisibleCluster cluster;
    uvec3 vertices;
    // The material's.
    uint flags;
    vec3 weights;
    vec3 weights_per_x;
    vec3 weights_per_y;
};

// What a pixel shows.
struct SurfacePoint {
    Surface surface;
    // In view space.
    vec3 normal;
    uint slot;
    // From the point to where the wind had it in the last frame, in view space.
    vec3 swing;
};

mat3x2 triangle_uvs(Hit hit, uint uv_set) {
    return mat3x2(
        vertex_uv(hit.cluster, hit.flags, hit.vertices.x, uv_set),
        vertex_uv(hit.cluster, hit.flags, hit.vertices.y, uv_set),
        vertex_uv(hit.cluster, hit.flags, hit.vertices.z, uv_set));
}

// White if the material has no such texture.
vec4 read_texture(Hit hit, uint which) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    if (material.at[0].textures[which].texture == NO_TEXTURE) return vec4(1.0);
    TextureUse use = material.at[0].textures[which];
    mat3x2 uvs = triangle_uvs(hit, use.options & 1);
    mat2 steps = transpose(mat2(use.u_row.xy, use.v_row.xy)) * mat2(uvs * hit.weights_per_x, uvs * hit.weights_per_y);
    float width = max(length(steps[0]), length(steps[1]));
    float widest = pass.scene.finest_mip ? 0.0 : material.at[0].widest_filter;
    steps *= width > widest ? widest / width : 1.0;
    return sample_filtered(use, texture_uv(use, uvs * hit.weights), steps[0], steps[1]);
}

vec3 decode_direction(uint word) {
    return word == NO_NORMAL ? vec3(0.0) : from_octahedron(unpackSnorm2x16(word));
}

// Applies the normal map. `edges` run from the first vertex to the other two, in view space like `normal`.
vec3 bend_normal(Hit hit, Draw draw, mat2x3 edges, vec3 normal) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    uvec3 words = uvec3(NO_NORMAL);
    if ((hit.flags & HAS_TANGENT) != 0) {
        [[unroll]] for (uint i = 0; i < 3; i++) {
            words[i] = pass.scene.geometry.at[attribute_offset(hit.cluster, hit.flags, hit.vertices[i], HAS_TANGENT)];
        }
    }
    // The lowest bit of a tangent is the sign of its bitangent.
    uvec3 directions = words & ~1u;
    vec3 tangent;
    float handedness;
    if (directions.x != NO_NORMAL) {
        mat3 tangents =
            mat3(decode_direction(directions.x), decode_direction(directions.y), decode_direction(directions.z));
        tangent = linear_part(draw.view_from_model) * (tangents * hit.weights);
        handedness = (words.x & 1) == 0 ? 1.0 : -1.0;
    } else {
        mat3x2 uvs = triangle_uvs(hit, material.at[0].textures[NORMAL_TEXTURE].options & 1);
        vec2 first = uvs[1] - uvs[0];
        vec2 second = uvs[2] - uvs[0];
        // A normal map's green points up the image, against v.
        handedness = cross2(first, second) < 0.0 ? 1.0 : -1.0;
        tangent = edges * vec2(-second.y, first.y) * handedness;
    }
    tangent = normalize_or(tangent - normal * dot(tangent, normal), vec3(0.0));
    vec3 bent = read_texture(hit, NORMAL_TEXTURE).xyz * 2.0 - 1.0;
    vec3 sideways = tangent * bent.x + cross(normal, tangent) * handedness * sign(draw.scale) * bent.y;
    return normalize_or(sideways * material.at[0].normal_scale + normal * bent.z, normal);
}

// The material's factors, and the vertices' colours.
Surface untextured_surface(Hit hit) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    Surface surface;
    surface.base_color = material.at[0].base_color.rgb;
    surface.roughness = material.at[0].roughness;
    surface.emissive = material.at[0].emissive;
    surface.metallic = material.at[0].metallic;
    surface.occlusion = 1.0;
    surface.translucency = float((hit.flags & LEAFY) != 0);
    surface.unused = vec2(0.0);
    if ((hit.flags & HAS_COLOR) != 0) {
        vec3 color = vec3(0.0);
        [[unroll]] for (uint i = 0; i < 3; i++) {
            color += vertex_color(hit.cluster, hit.flags, hit.vertices[i]).rgb * hit.weights[i];
        }
        surface.base_color *= color;
    }
    return surface;
}

// All but the normal map.
void apply_textures(Hit hit, inout Surface surface) {
    float occlusion_strength = In_MaterialRecord(geometry_at(hit.cluster.material)).at[0].occlusion_strength;
    vec4 metallic_roughness = read_texture(hit, METALLIC_ROUGHNESS_TEXTURE);
    surface.base_color *= read_texture(hit, BASE_COLOR_TEXTURE).rgb;
    surface.roughness *= metallic_roughness.g;
    surface.metallic *= metallic_roughness.b;
    surface.emissive *= read_texture(hit, EMISSIVE_TEXTURE).rgb;
    surface.occlusion = mix(1.0, read_texture(hit, OCCLUSION_TEXTURE).r, occlusion_strength);
}

// `point` is in the model's space, at rest.
vec3 wind_swing(VisibleCluster cluster, Draw draw, vec3 point) {
    Motion motion = pass.drawn.motions.at[cluster.draw];
    vec3 last = swayed(motion, point, pass.scene.gusts.last_phases);
    return linear_part(draw.view_from_model) * (last - swayed(motion, point, pass.scene.gusts.phases));
}

// From the model to view space. Cofactors turn normals as the inverse transpose does, but for a mirrored instance's
// sign.
vec3 turn_normal(Draw draw, vec3 normal, vec3 fallback) {
    mat3 axes = linear_part(draw.view_from_model) / draw.scale;
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return normalize_or(cofactors * normal, fallback) * sign(draw.scale);
}

// `ray` is the pixel's, with a z of 1. The swing is zero unless it is wanted.
SurfacePoint triangle_point(uint payload, vec3 ray, bool wants_swing) {
    Hit hit;
    hit.cluster = cluster_of(payload);
    hit.vertices = triangle_vertices(hit.cluster, triangle_of(payload));
    Draw draw = draw_of(hit.cluster);
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    hit.flags = material.at[0].flags;
    mat3 corners;
    mat3 normals;
    mat3 at_rest;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        ClusterVertex vertex = cluster_vertex(hit.cluster, hit.vertices[i]);
        corners[i] = view_position(hit.cluster, draw, vertex);
        at_rest[i] = vertex.position;
        normals[i] = decode_direction(vertex.normal);
    }

    mat2x3 edges = mat2x3(corners[1] - corners[0], corners[2] - corners[0]);
    vec3 across = cross(edges[0], edges[1]);
    vec3 face = normalize_or(across, -ray);
    float facing = dot(face, ray);
    float z = dot(face, corners[0]) / facing;
    // The weights of the second and third vertex, per metre in the triangle's plane.
    mat2x3 dual = mat2x3(cross(edges[1], face), cross(face, edges[0])) / dot(across, face);
    vec2 far_weights = (ray * z - corners[0]) * dual;
    // Snapping may have given the triangle a pixel that it just misses, and a sliver's weights would run wild there.
    hit.weights = clamp(vec3(1.0 - far_weights.x - far_weights.y, far_weights), 0.0, 1.0);
    float total = hit.weights.x + hit.weights.y + hit.weights.z;
    hit.weights = total > 0.1 ? hit.weights / total : vec3(1.0 / 3.0);
    // The directions in the triangle's plane that lead to the next pixel, and how far that is.
    vec3 rightwards = vec3(1.0, 0.0, 0.0) - ray * (face.x / facing);
    vec3 downwards = vec3(0.0, 1.0, 0.0) - ray * (face.y / facing);
    float metres_per_pixel = z / pass.view.focal;

    SurfacePoint point;
    point.slot = draw.slot;
    point.swing = vec3(0.0);
    if (wants_swing && pass.scene.gusts.blow) point.swing = wind_swing(hit.cluster, draw, at_rest * hit.weights);
    point.normal = turn_normal(draw, normals * hit.weights, face);
    point.surface = untextured_surface(hit);
    if (HAS_TEXTURES && (hit.flags & TEXTURED) != 0) {
        vec2 per_x = rightwards * dual * metres_per_pixel;
        vec2 per_y = downwards * dual * metres_per_pixel;
        hit.weights_per_x = vec3(-per_x.x - per_x.y, per_x);
        hit.weights_per_y = vec3(-per_y.x - per_y.y, per_y);
        apply_textures(hit, point.surface);
        if (material.at[0].textures[NORMAL_TEXTURE].texture != NO_TEXTURE) {
            point.normal = bend_normal(hit, draw, edges, point.normal);
        }
    }
    if ((hit.flags & DOUBLE_SIDED) != 0 && facing * draw.scale > 0.0) point.normal = -point.normal;
#ifdef HOOKS
    if (material.at[0].hook != 0) {
        mat3 turn = view_rotation();
        Point given;
        given.position = vec3(pass.view.cell) * CELL_SIZE + pass.view.eye + ray * z * turn;
        given.normal = point.normal * turn;
        given.origin = instance_position(draw.slot);
        given.footprint = max(abs(rightwards * turn), abs(downwards * turn)) * metres_per_pixel;
        given.time = pass.view.time;
        run_hook(material.at[0].hook, given, point.surface);
    }
#endif
    if ((hit.flags & UNLIT) != 0) {
        // A black metal that no sky reaches, and that emits the colour.
        point.surface = Surface(vec3(0.0), 1.0, point.surface.base_color, 1.0, 0.0, 0.0, vec2(0.0));
    }
    return point;
}
