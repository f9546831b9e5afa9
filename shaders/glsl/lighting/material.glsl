// Finds the surface and the normal at a pixel of a triangle. `assets/src/cook/surface.rs` does the same for baking.
// Needs `pass.view`, `pass.scene` and `pass.drawn`.
#include "animation/shading.glsl"
#include "common/noise.glsl"
#include "common/profile.glsl"
#include "residency/instance.glsl"
#include "residency/textures.glsl"
#include "visibility/vertices.glsl"

// Whether any of the pass's materials has a texture. Each of these two leaves a much smaller shader if it is false.
layout(constant_id = 1) const bool HAS_TEXTURES = true;
// Whether any has one besides the base colour's, or a finish.
layout(constant_id = 2) const bool HAS_DETAIL_MAPS = true;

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

#include "common/hooks.glsl"
#endif

// That of a material with none of glTF's extensions.
const Finish PLAIN_FINISH = Finish(vec3(0.04), 1.0, 0.0, 0.0, 0.0, 0.0);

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
    // NOT_DRAWN for a dart.
    uint slot;
    // A triangle's material's.
    uint flags;
    // A dart's, above its instance's origin.
    float height;
    // From the point to where the wind and its pose had it in the last frame, in view space.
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
    float widest = pass.scene.finest_mip || (use.options & UNMIPPED) != 0 ? 0.0 : material.at[0].widest_filter;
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
        pose_tangents(hit.cluster, draw, hit.vertices, tangents);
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

// What all of a cluster's pixels have in common.
struct Owner {
    VisibleCluster cluster;
    Draw draw;
    // The material's.
    uint flags;
    Surface factors;
};

Owner read_owner(uint payload) {
    Owner owner;
    owner.cluster = cluster_of(payload);
    owner.draw = draw_of(owner.cluster);
    In_MaterialRecord material = In_MaterialRecord(geometry_at(owner.cluster.material));
    owner.flags = material.at[0].flags;
    owner.factors.base_color = material.at[0].base_color.rgb;
    owner.factors.roughness = material.at[0].roughness;
    owner.factors.emissive = material.at[0].emissive;
    owner.factors.metallic = material.at[0].metallic;
    owner.factors.occlusion = 1.0;
    owner.factors.translucency = float((owner.flags & LEAFY) != 0);
    owner.factors.unused = vec2(0.0);
    return owner;
}

// A CPU reads a value once far faster than once for each lane, and neighbours mostly show one cluster.
Owner owner_of(uint payload) {
    if (RUNS_IN_STEP) {
        uint first = subgroupBroadcastFirst(payload);
        bool is_other = payload / CLUSTER_TRIANGLES != first / CLUSTER_TRIANGLES;
        if (subgroupBallot(is_other) == uvec4(0)) return read_owner(first);
    }
    return read_owner(payload);
}

vec3 mixed_vertex_color(Hit hit) {
    vec3 color = vec3(0.0);
    [[unroll]] for (uint i = 0; i < 3; i++) {
        color += vertex_color(hit.cluster, hit.flags, hit.vertices[i]).rgb * hit.weights[i];
    }
    return color;
}

// All but the base colour and the normal map.
void apply_detail_maps(Hit hit, inout Surface surface) {
    float occlusion_strength = In_MaterialRecord(geometry_at(hit.cluster.material)).at[0].occlusion_strength;
    vec4 metallic_roughness = read_texture(hit, METALLIC_ROUGHNESS_TEXTURE);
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

// Of the point that has this payload. Only a triangle's has flags.
Finish finish_of(SurfacePoint point, uint payload) {
    if (!HAS_DETAIL_MAPS || (point.flags & (FINISHED | UNLIT)) != FINISHED) return PLAIN_FINISH;
    return In_MaterialRecord(geometry_at(cluster_of(payload).material)).at[0].finish;
}

// `ray` is the pixel's, with a z of 1. The swing is zero unless it is wanted.
SurfacePoint triangle_point(uint payload, vec3 ray, bool wants_swing) {
    Hit hit;
    Owner owner = owner_of(payload);
    hit.cluster = owner.cluster;
    hit.vertices = triangle_vertices(hit.cluster, triangle_of(payload));
    Draw draw = owner.draw;
    In_MaterialRecord material = In_MaterialRecord(geometry_at(hit.cluster.material));
    hit.flags = owner.flags;
    mat3 corners;
    mat3 normals;
    mat3 at_rest;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        ClusterVertex vertex = cluster_vertex(hit.cluster, hit.vertices[i]);
        normals[i] = decode_direction(vertex.normal);
        pose_corner(hit.cluster, draw, hit.vertices[i], vertex.position, normals[i]);
        corners[i] = view_position(hit.cluster, draw, vertex);
        at_rest[i] = vertex.position;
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
    point.flags = hit.flags;
    point.height = 0.0;
    point.swing = vec3(0.0);
    if (wants_swing && (draw.word & AT_REST) == 0) point.swing = wind_swing(hit.cluster, draw, at_rest * hit.weights);
    if (wants_swing && is_posed(draw)) {
        point.swing += pose_swing(hit.cluster, draw, hit.vertices, hit.weights, at_rest * hit.weights);
    }
    point.normal = turn_normal(draw, normals * hit.weights, face);
    point.surface = owner.factors;
    if ((hit.flags & HAS_COLOR) != 0) point.surface.base_color *= mixed_vertex_color(hit);
    if (HAS_TEXTURES && (hit.flags & TEXTURED) != 0) {
        vec2 per_x = rightwards * dual * (metres_per_pixel * pass.scene.filter_width);
        vec2 per_y = downwards * dual * (metres_per_pixel * pass.scene.filter_width);
        hit.weights_per_x = vec3(-per_x.x - per_x.y, per_x);
        hit.weights_per_y = vec3(-per_y.x - per_y.y, per_y);
        point.surface.base_color *= read_texture(hit, BASE_COLOR_TEXTURE).rgb;
    }
    if (HAS_TEXTURES && HAS_DETAIL_MAPS && (hit.flags & DETAIL_MAPS) != 0) {
        apply_detail_maps(hit, point.surface);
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
