// Finds the surface and the normal at a pixel of a triangle. `surface.rs` does the same for baking.

// False for a plain picture, whose shader is then much smaller.
layout(constant_id = 0) const bool LOOK = true;
// False when no material in the scene has a texture, which leaves a much smaller shader.
layout(constant_id = 1) const bool ANY_TEXTURES = true;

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
    uint flags;
    vec3 weights;
    vec3 weights_per_x;
    vec3 weights_per_y;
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
    float width = max(length(steps[0]), length(steps[1])), widest = frame_has(FINEST_MIP) ? 0.0 : material.at[0].widest_filter;
    steps *= width > widest ? widest / width : 1.0;
    return sample_filtered(use, texture_uv(use, uvs * hit.weights), steps[0], steps[1]);
}

vec3 decode_direction(uint word) {
    return word == NO_NORMAL ? vec3(0.0) : from_octahedron(unpackSnorm2x16(word));
}

// `edges` run from the first vertex to the other two, in view space like `normal`.
vec3 bend_normal(Hit hit, Draw draw, mat2x3 edges, vec3 normal) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    uvec3 words = uvec3(NO_NORMAL);
    if ((hit.flags & HAS_TANGENT) != 0) {
        [[unroll]] for (uint i = 0; i < 3; i++) {
            words[i] = frame.scene.geometry.at[attribute_offset(hit.cluster, hit.flags, hit.vertices[i], HAS_TANGENT)];
        }
    }
    vec3 tangent;
    float handedness;
    if ((words.x & ~1u) != NO_NORMAL) {
        mat3 tangents = mat3(decode_direction(words.x & ~1u), decode_direction(words.y & ~1u), decode_direction(words.z & ~1u));
        tangent = linear_part(draw.view_from_model) * (tangents * hit.weights);
        handedness = (words.x & 1) == 0 ? 1.0 : -1.0;
    } else {
        mat3x2 uvs = triangle_uvs(hit, material.at[0].textures[NORMAL_TEXTURE].options & 1);
        vec2 first = uvs[1] - uvs[0], second = uvs[2] - uvs[0];
        // A normal map's green points up the image, against v.
        handedness = cross2(first, second) < 0.0 ? 1.0 : -1.0;
        tangent = edges * vec2(-second.y, first.y) * handedness;
    }
    tangent = normalize_or(tangent - normal * dot(tangent, normal), vec3(0.0));
    vec3 bent = read_texture(hit, NORMAL_TEXTURE).xyz * 2.0 - 1.0;
    vec3 sideways = tangent * bent.x + cross(normal, tangent) * handedness * sign(draw.scale) * bent.y;
    return normalize_or(sideways * material.at[0].normal_scale + normal * bent.z, normal);
}

// `ray` is the pixel's, with a z of 1. `swing` is from the point to where the wind had it in the last frame.
Surface triangle_surface(uint payload, vec3 ray, out vec3 normal, out uint slot, out vec3 swing) {
    Hit hit;
    hit.cluster = visible_cluster(payload >> 7);
    hit.vertices = triangle_vertices(hit.cluster, payload & 127);
    Draw draw = draw_of(hit.cluster);
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    hit.flags = material.at[0].flags;
    mat3 corners, normals, at_rest;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        ClusterVertex vertex = cluster_vertex(hit.cluster, hit.vertices[i]);
        corners[i] = view_position(hit.cluster, draw, vertex);
        at_rest[i] = vertex.position;
        normals[i] = decode_direction(vertex.normal);
    }

    mat2x3 edges = mat2x3(corners[1] - corners[0], corners[2] - corners[0]);
    vec3 across = cross(edges[0], edges[1]), face = normalize_or(across, -ray);
    float facing = dot(face, ray), z = dot(face, corners[0]) / facing;
    // The weights of the second and third vertex, per metre in the triangle's plane.
    mat2x3 dual = mat2x3(cross(edges[1], face), cross(face, edges[0])) / dot(across, face);
    vec2 far_weights = (ray * z - corners[0]) * dual;
    // Snapping may have given the triangle a pixel that it just misses, and a sliver's weights would run wild there.
    hit.weights = clamp(vec3(1.0 - far_weights.x - far_weights.y, far_weights), 0.0, 1.0);
    float total = hit.weights.x + hit.weights.y + hit.weights.z;
    hit.weights = total > 0.1 ? hit.weights / total : vec3(1.0 / 3.0);

    slot = draw.slot;
    swing = vec3(0.0);
    if (LOOK && look_has(LOOK_TEMPORAL) && frame_has(WINDY)) {
        vec3 last = swayed(frame.motions.at[hit.cluster.draw], at_rest * hit.weights, frame.gusts.last_phases);
        swing = linear_part(draw.view_from_model) * (last - swayed(frame.motions.at[hit.cluster.draw], at_rest * hit.weights, frame.gusts.phases));
    }

    // Cofactors turn normals as the inverse transpose does, but for a mirrored instance's sign.
    mat3 axes = linear_part(draw.view_from_model) / draw.scale;
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    normal = normalize_or(cofactors * (normals * hit.weights), face) * sign(draw.scale);

    Surface surface = Surface(
        material.at[0].base_color.rgb, material.at[0].roughness, material.at[0].emissive, material.at[0].metallic, 1.0, float((hit.flags & LEAFY) != 0), vec2(0.0));
    if ((hit.flags & HAS_COLOR) != 0) {
        vec3 color = vec3(0.0);
        [[unroll]] for (uint i = 0; i < 3; i++) color += vertex_color(hit.cluster, hit.flags, hit.vertices[i]).rgb * hit.weights[i];
        surface.base_color *= color;
    }
    if (ANY_TEXTURES && (hit.flags & TEXTURED) != 0) {
        vec2 per_x = (vec3(1.0, 0.0, 0.0) - ray * (face.x / facing)) * dual * (z / frame.view.focal);
        vec2 per_y = (vec3(0.0, 1.0, 0.0) - ray * (face.y / facing)) * dual * (z / frame.view.focal);
        hit.weights_per_x = vec3(-per_x.x - per_x.y, per_x);
        hit.weights_per_y = vec3(-per_y.x - per_y.y, per_y);
        vec4 metallic_roughness = read_texture(hit, METALLIC_ROUGHNESS_TEXTURE);
        surface.base_color *= read_texture(hit, BASE_COLOR_TEXTURE).rgb;
        surface.roughness *= metallic_roughness.g;
        surface.metallic *= metallic_roughness.b;
        surface.emissive *= read_texture(hit, EMISSIVE_TEXTURE).rgb;
        surface.occlusion = mix(1.0, read_texture(hit, OCCLUSION_TEXTURE).r, material.at[0].occlusion_strength);
        if (material.at[0].textures[NORMAL_TEXTURE].texture != NO_TEXTURE) normal = bend_normal(hit, draw, edges, normal);
    }
    if ((hit.flags & DOUBLE_SIDED) != 0 && facing * draw.scale > 0.0) normal = -normal;
#ifdef HOOKS
    if (material.at[0].hook != 0) {
        mat3 turn = linear_part(frame.view.view_from_world);
        vec3 eye = vec3(frame.view.cell) * CELL_SIZE + frame.view.eye;
        vec3 across = (vec3(1.0, 0.0, 0.0) - ray * (face.x / facing)) * turn, down = (vec3(0.0, 1.0, 0.0) - ray * (face.y / facing)) * turn;
        vec3 origin = vec3(frame.scene.tree[0].nodes.at[draw.slot / CHUNK_SLOTS].cell) * CELL_SIZE + frame.scene.positions.at[draw.slot];
        vec3 footprint = max(abs(across), abs(down)) * (z / frame.view.focal);
        run_hook(material.at[0].hook, Point(eye + ray * z * turn, normal * turn, origin, footprint, frame.time), surface);
    }
#endif
    if ((hit.flags & UNLIT) != 0) surface = Surface(vec3(0.0), 1.0, surface.base_color, 1.0, 0.0, 0.0, vec2(0.0));
    return surface;
}
