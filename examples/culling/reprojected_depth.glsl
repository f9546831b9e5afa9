// Occlusion culling in a single pass, against the last frame's depth moved to where this frame's camera sees it.
//
// The method is that of Kasyan, Schulz and Sousa, "Secrets of CryENGINE 3 Graphics Technology" (SIGGRAPH 2011), and of
// Haar and Aaltonen, "GPU-Driven Rendering Pipelines" (SIGGRAPH 2015). It is not conservative: what has come out from
// behind something since the last frame may be missing for one frame.
//
//     gleaner verify demo:city --path walk --strategy gpu-frustum --cull-shader examples/culling/reprojected_depth.glsl

// The farthest point that each square of the last frame showed, from that frame's eye. Its w is 0 for sky.
#pragma buffer vec4 last_points[tiles(4)]
// The bits of the farthest distance that landed in each square, or 0.
#pragma buffer uint landed[tiles(4)]
// A pyramid of the farthest distances.
#pragma buffer float fine[tiles(4)]
#pragma buffer float middle[tiles(16)]
#pragma buffer float coarse[tiles(64)]

#pragma pass reproject before over tiles(4)
#pragma pass fill_holes before over tiles(4)
#pragma pass reduce_to_middle before over tiles(16)
#pragma pass reduce_to_coarse before over tiles(64)
#pragma pass remember after over tiles(4)

const float FAR = 1e30;
// A box is tested against at most this many squares along a side, but for the coarsest.
const float WIDEST_TEST = 6.0;

void remember(uvec2 square, View view) {
    float farthest = 0.0;
    for (uint i = 0; i < 16; i++) {
        farthest = max(farthest, pixel_distance(square * 4 + uvec2(i % 4, i / 4)));
    }
    last_points(square) = farthest < FAR ? vec4(from_pixel(vec2(square) * 4.0 + 2.0, farthest), 1.0) : vec4(0.0);
    landed(square) = 0;
}

void reproject(uvec2 square, View view) {
    vec4 last = last_points(square);
    vec3 now = to_pixel(last.xyz - view.moved);
    bool is_in_picture = all(greaterThanEqual(now.xy, vec2(0.0))) && all(lessThan(now.xy, view.size));
    // Positive floats sort as their bits do.
    if (last.w != 0.0 && now.z > view.near && is_in_picture) atomicMax(landed(uvec2(now.xy) / 4), floatBitsToUint(now.z));
}

// A crack that is one square wide takes the farther of its two sides. Any wider hole hides nothing.
void fill_holes(uvec2 square, View view) {
    uint bits = landed(square);
    const ivec2 ACROSS[3] = ivec2[3](ivec2(1, 0), ivec2(0, 1), ivec2(1, 1));
    for (int i = 0; i < 3 && bits == 0; i++) {
        uint before = landed(ivec2(square) - ACROSS[i]);
        uint after = landed(ivec2(square) + ACROSS[i]);
        if (before != 0 && after != 0) bits = max(before, after);
    }
    fine(square) = bits != 0 ? uintBitsToFloat(bits) : FAR;
}

void reduce_to_middle(uvec2 square, View view) {
    float farthest = 0.0;
    for (uint i = 0; i < 16; i++) {
        farthest = max(farthest, fine(square * 4 + uvec2(i % 4, i / 4)));
    }
    middle(square) = farthest;
}

void reduce_to_coarse(uvec2 square, View view) {
    float farthest = 0.0;
    for (uint i = 0; i < 16; i++) {
        farthest = max(farthest, middle(square * 4 + uvec2(i % 4, i / 4)));
    }
    coarse(square) = farthest;
}

bool may_show(vec3 center, mat3 axes, View view) {
    vec3 low = vec3(FAR);
    vec2 high = vec2(-FAR);
    for (int i = 0; i < 8; i++) {
        vec3 corner = to_pixel(center + axes * (vec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0));
        low = min(low, corner);
        high = max(high, corner.xy);
    }
    if (low.z <= view.near) return true;
    low.xy = clamp(low.xy, vec2(0.0), view.size - 1.0);
    high = clamp(high, vec2(0.0), view.size - 1.0);
    float span = max(high.x - low.x, high.y - low.y);
    uint side = span < 4.0 * WIDEST_TEST ? 4 : span < 16.0 * WIDEST_TEST ? 16 : 64;
    uvec2 first = uvec2(low.xy) / side;
    uvec2 last = uvec2(high) / side;
    for (uint y = first.y; y <= last.y; y++) {
        for (uint x = first.x; x <= last.x; x++) {
            uvec2 square = uvec2(x, y);
            float farthest = side == 4 ? fine(square) : side == 16 ? middle(square) : coarse(square);
            if (farthest * 1.001 >= low.z) return true;
        }
    }
    return false;
}

bool keep(Instance instance, View view) {
    return may_show(instance.center, instance.axes, view);
}

bool keep_cluster(Cluster cluster, View view) {
    return may_show(cluster.center, cluster.axes, view);
}
