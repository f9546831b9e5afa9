#version 460
// Draws the casters' clusters into the dirty faces. One workgroup a cluster: each invocation draws small triangles by
// itself, and then all share the large ones.
//
// A texel's ray is tested against the planes through the light and each edge (Olano and Greer 1997). So a triangle that
// reaches behind a face needs no clipping.
#include "common/prelude.glsl"

#pragma variant ALPHA_TEST

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    LampCasting casting;
    In_uint dirty;
    Atomic_uint texels;
    Entries_VisibleCluster clusters;
};

#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "lights/casting.glsl"
#include "visibility/vertices.glsl"
#ifdef ALPHA_TEST
#include "shadows/caster_alpha.glsl"
#endif

layout(local_size_x_id = TEAM_SIZE_ID) in;

// One invocation draws a triangle whose bounding rectangle has no more texels than this.
const float MOST_TEXELS = 48.0;

// From the light.
shared vec3 positions[CLUSTER_VERTICES];
// Each is a triangle's index times 8, plus a face.
shared uint large[CLUSTER_TRIANGLES * CUBE_FACES];
shared uint large_count;

// A triangle in one face's space.
struct Projected {
    uvec3 vertices;
    mat3 corners;
    // The texels that it may cover.
    vec2 first;
    vec2 last;
};

Projected project(VisibleCluster cluster, uint triangle, uint face) {
    Projected it;
    it.vertices = triangle_vertices(cluster, triangle);
    vec2 low = vec2(1.0);
    vec2 high = vec2(-1.0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 corner = to_face(face, positions[it.vertices[i]]);
        it.corners[i] = corner;
        low = corner.z > 1e-6 ? min(low, corner.xy / corner.z) : vec2(-1.0);
        high = corner.z > 1e-6 ? max(high, corner.xy / corner.z) : vec2(1.0);
    }
    float half_side = 0.5 * float(pass.casting.side);
    it.first = ceil((max(low, -1.0) + 1.0) * half_side - 0.51);
    it.last = floor((min(high, 1.0) + 1.0) * half_side - 0.49);
    return it;
}

// Exactly the opposite for the triangle across the edge, so that no texel falls between the two.
vec3 edge_plane(vec3 from, vec3 to) {
    precise vec3 plane = from.yzx * to.zxy - from.zxy * to.yzx;
    return plane;
}

// In each row, it draws every `step`th texel from the `lane`th on.
void draw_triangle(VisibleCluster cluster, uint cube, uint face, Projected it, uint lane, uint step) {
    vec3 normal = cross(it.corners[1] - it.corners[0], it.corners[2] - it.corners[0]);
    float height = dot(normal, it.corners[0]);
    mat3 edges = sign(height)
        * mat3(edge_plane(it.corners[1], it.corners[2]),
               edge_plane(it.corners[2], it.corners[0]),
               edge_plane(it.corners[0], it.corners[1]));
    vec3 depth_plane = normal / height;
    // A sliver's plane runs wild.
    float nearest_depth = 1.0 / max(min(it.corners[0].z, min(it.corners[1].z, it.corners[2].z)), 1e-6);
    float bulb_radius = pass.casting.cubes.at[cube].bulb_radius;
    uint side = pass.casting.side;
    float texel_size = 2.0 / float(side);
    vec3 per_x = transpose(edges)[0];
#ifdef ALPHA_TEST
    mat3 inputs = triangle_alpha_inputs(cluster, it.vertices);
    float uv_area = abs(uv_cross(inputs)) / length(normal) * texel_size * texel_size;
#endif
    for (float y = it.first.y; y <= it.last.y; y++) {
        vec3 ray = vec3(0.0, (y + 0.5) * texel_size - 1.0, 1.0);
        // Where each edge crosses the row, in texels.
        vec3 zeros = (1.0 - (ray * edges) / per_x) / texel_size - 0.5;
        vec3 starts = mix(it.first.xxx, zeros - 0.1, greaterThan(per_x, vec3(0.0)));
        vec3 ends = mix(it.last.xxx, zeros + 0.1, lessThan(per_x, vec3(0.0)));
        float start = ceil(max(max(starts.x, starts.y), max(starts.z, it.first.x)));
        float end = min(min(ends.x, ends.y), min(ends.z, it.last.x));
        uint row = first_texel(side, cube, face) + uint(NEAREST_INT(y)) * side;
        for (float x = start + float(lane); x <= end; x += float(step)) {
            ray.x = (x + 0.5) * texel_size - 1.0;
            vec3 weights = ray * edges;
            float depth = min(dot(depth_plane, ray), nearest_depth);
            bool is_beyond_bulb = depth * depth * bulb_radius * bulb_radius < dot(ray, ray);
            if (min(weights.x, min(weights.y, weights.z)) < 0.0 || !(depth > 0.0) || !is_beyond_bulb) continue;
            uint texel = row + uint(NEAREST_INT(x));
            if (HAS_SLOW_ATOMICS && floatBitsToUint(depth) <= pass.texels.at[texel]) continue;
#ifdef ALPHA_TEST
            weights /= weights.x + weights.y + weights.z;
            if (!casts_shadow(cluster, inputs * weights, uv_area / (depth * depth), ivec2(x, y))) continue;
#endif
            atomicMax(pass.texels.at[texel], floatBitsToUint(depth));
        }
    }
}

// A bit for each face that a triangle may show in. It has none if its back is to the light.
uint faces_of(VisibleCluster cluster, Draw draw, uint triangle) {
    uvec3 vertices = triangle_vertices(cluster, triangle);
    vec3 a = positions[vertices.x];
    vec3 b = positions[vertices.y];
    vec3 c = positions[vertices.z];
    float height = dot(cross(b - a, c - a), a);
    if (height == 0.0 || sign(height) == float(culled_sign(cluster, draw))) return 0;
    vec3 low = min(a, min(b, c));
    vec3 high = max(a, max(b, c));
    return faces_under(0.5 * (low + high), 0.5001 * (high - low));
}

void main() {
    uint entry = entry_at(pass.clusters.head, group_index());
    if (entry == NO_ENTRY) return;
    VisibleCluster cluster = pass.clusters.entries.at[entry];
    Draw draw = draw_of(cluster);
    uint cube = cube_of(draw.word);
    uint lane = LANE_INDEX;
    if (lane == 0) large_count = 0;
    for (uint vertex = lane; vertex < vertex_count(cluster.shape); vertex += gl_WorkGroupSize.x) {
        vec3 position = view_position(cluster, draw, posed_vertex(cluster, draw, vertex));
        positions[vertex] = position - pass.casting.cubes.at[cube].position;
    }
    barrier();
    for (uint triangle = lane; triangle < triangle_count(cluster.shape); triangle += gl_WorkGroupSize.x) {
        for (uint faces = faces_of(cluster, draw, triangle) & pass.dirty.at[cube]; faces != 0; faces &= faces - 1) {
            uint face = findLSB(faces);
            Projected it = project(cluster, triangle, face);
            vec2 size = max(it.last - it.first + 1.0, 0.0);
            if (size.x * size.y > MOST_TEXELS) {
                large[atomicAdd(large_count, 1)] = triangle * 8 + face;
            } else if (size.x * size.y > 0.0) {
                draw_triangle(cluster, cube, face, it, 0, 1);
            }
        }
    }
    barrier();
    if (large_count == 0) return;
    for (uint index = 0; index < large_count; index++) {
        uint word = large[held_below(index, large_count)];
        uint face = word % 8;
        draw_triangle(cluster, cube, face, project(cluster, word / 8, face), lane, gl_WorkGroupSize.x);
    }
}
