// What a user's culling shader is given, and the calls to it. `docs/culling-lab.md` describes each field. The user
// knows these types as Instance, Cluster and View. Their names and meanings are a promise.

struct LabInstance {
    uint id;
    uint model;
    uint slot;
    vec3 position;
    vec3 center;
    vec3 half_size;
    float radius;
};

struct LabCluster {
    uint id;
    uint slot;
    uint triangles;
    vec3 center;
    vec3 half_size;
    float radius;
};

struct LabView {
    vec3 eye;
    vec3 forward;
    vec4 planes[5];
    vec2 size;
    float focal;
    float time;
    uint frame;
    bool late;
};

// From a point as the user sees it, relative to the culling camera's eye along the world's axes, to view space.
vec3 lab_to_view(vec3 point) {
    return linear_part(frame.view.view_from_world) * point + frame.detail_eye;
}

bool is_occluded(vec3 center, vec3 half_size) {
    if (!frame_has(TWO_PHASES)) return false;
    Box box = Box(lab_to_view(center), scale_columns(linear_part(frame.view.view_from_world), half_size));
    if (push.phase == 0) box = Box(apply(frame.previous_from_view, box.center), linear_part(frame.previous_from_view) * box.axes);
    return is_hidden(footprint(box, LEAF_MARGIN));
}

vec3 to_pyramid(vec3 point) {
    point = lab_to_view(point);
    if (push.phase == 0) point = apply(frame.previous_from_view, point);
    return vec3(point.xy / point.z * frame.view.focal + frame.view.principal, point.z);
}

float pyramid_distance(uint level, vec2 pixel) {
    level = min(level, PYRAMID_LEVELS - 1);
    uvec2 at = uvec2(clamp(ivec2(pixel), ivec2(0), ivec2(frame.view.size) - 1)) >> (2 * level + 2);
    float depth = frame_has(TWO_PHASES) ? frame.pyramid[level].texels.at[at.y * frame.pyramid[level].size.x + at.x] : 0.0;
    return depth > 0.0 ? frame.view.near / depth : uintBitsToFloat(0x7f800000);
}

// Through a function, so that the macros work where the user has a variable called `frame`.
Out_uint lab_state() {
    return frame.lab.state;
}

uint lab_own_word(uint slot) {
    return SHARED_STATE_WORDS + min(slot, frame.scene.tree[0].count * CHUNK_SLOTS);
}

#define instance_state(of) lab_state().at[lab_own_word((of).slot)]
#define shared_state(index) lab_state().at[uint(index) % SHARED_STATE_WORDS]

#define Instance LabInstance
#define Cluster LabCluster
#define View LabView
#include "user.glsl"
#undef Instance
#undef Cluster
#undef View

LabView lab_view() {
    mat3 turn = linear_part(frame.view.view_from_world);
    vec3 eye = vec3(frame.view.cell) * CELL_SIZE + frame.view.eye + frame.detail_eye * turn;
    if (frame_has(FROZEN)) turn = linear_part(frame.previous_from_view) * turn;
    vec2 low = frame.view.principal / frame.view.focal, high = vec2(frame.view.size) / frame.view.focal - low;
    vec3 forward = vec3(0.0, 0.0, 1.0) * turn;
    vec4 planes[5] = vec4[](
        vec4(normalize(vec3(1.0, 0.0, low.x)) * turn, 0.0), vec4(normalize(vec3(-1.0, 0.0, high.x)) * turn, 0.0),
        vec4(normalize(vec3(0.0, 1.0, low.y)) * turn, 0.0), vec4(normalize(vec3(0.0, -1.0, high.y)) * turn, 0.0),
        vec4(forward, -frame.view.near));
    return LabView(eye, forward, planes, vec2(frame.view.size), frame.view.focal, frame.time, frame.lab.frame, push.phase == 1);
}

// `box` along the world's axes: its centre, its half size, and the radius of a sphere that holds it.
void lab_bounds(Box box, out vec3 center, out vec3 half_size, out float radius) {
    mat3 back = transpose(linear_part(frame.view.view_from_world)), axes = back * box.axes;
    // Rounding and snapping to the sub-pixel grid both grow with the distance.
    float slack = rounding(box) + LEAF_MARGIN * abs(box.center.z) / frame.view.focal;
    center = back * (box.center - frame.detail_eye);
    half_size = reach(axes) + slack;
    radius = slack + max(max(length(axes * vec3(1.0, 1.0, 1.0)), length(axes * vec3(-1.0, 1.0, 1.0))),
                         max(length(axes * vec3(1.0, -1.0, 1.0)), length(axes * vec3(1.0, 1.0, -1.0))));
}

// What a shader that reads the pyramid refuses early, it is asked again late.
uint lab_verdict(bool kept) {
#ifdef READS_PYRAMID
    if (!kept && push.phase == 0 && frame_has(TWO_PHASES) && !frame_has(FROZEN)) return RETRY;
#endif
    return kept ? KEEP : HIDDEN;
}

uint ask_of_instance(Box box, uint slot, uint model) {
    if (!frame_has(CULL_BY_SHADER)) return KEEP;
    vec3 position = vec3(frame.scene.tree[0].nodes.at[slot / CHUNK_SLOTS].cell) * CELL_SIZE + frame.scene.positions.at[slot];
    LabInstance instance = LabInstance(frame.lab.ids.at[slot], model, slot, position, vec3(0.0), vec3(0.0), 0.0);
    lab_bounds(box, instance.center, instance.half_size, instance.radius);
    return lab_verdict(user_keep(instance, lab_view()));
}

uint ask_of_cluster(Box box, uint slot, uint triangles) {
    if (!frame_has(CULL_BY_SHADER)) return KEEP;
    LabCluster cluster = LabCluster(frame.lab.ids.at[slot], slot, triangles, vec3(0.0), vec3(0.0), 0.0);
    lab_bounds(box, cluster.center, cluster.half_size, cluster.radius);
    return lab_verdict(user_keep_cluster(cluster, lab_view()));
}
