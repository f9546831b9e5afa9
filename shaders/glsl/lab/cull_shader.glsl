// What a user's culling shader is given, and the calls to it. `docs/culling-lab.md` describes each field. The user
// knows these types as Instance, Cluster and View. Their names and meanings are a promise.
//
// Needs `pass.view`, `pass.scene`, `pass.culling`, `pass.detail` and `pass.user`.
#include "residency/instance.glsl"
#include "visibility/culling.glsl"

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
    return view_rotation() * point + pass.detail.eye;
}

bool is_occluded(vec3 center, vec3 half_size) {
    if (!pass.culling.has_pyramid) return false;
    Box box = Box(lab_to_view(center), scale_columns(view_rotation(), half_size));
    if (!pass.culling.is_late) box = in_previous_view(box);
    return is_hidden(footprint(box, LEAF_MARGIN));
}

vec3 to_pyramid(vec3 point) {
    point = lab_to_view(point);
    if (!pass.culling.is_late) point = apply(pass.culling.previous_from_view, point);
    return vec3(point.xy / point.z * pass.view.focal + pass.view.principal, point.z);
}

float pyramid_distance(uint level, vec2 pixel) {
    float infinity = uintBitsToFloat(0x7f800000);
    if (!pass.culling.has_pyramid) return infinity;
    level = min(level, PYRAMID_LEVELS - 1);
    uvec2 at = uvec2(clamp(ivec2(pixel), ivec2(0), ivec2(pass.view.size) - 1)) >> (2 * level + 2);
    float depth = pass.culling.pyramid[level].texels.at[at.y * pass.culling.pyramid[level].size.x + at.x];
    return depth > 0.0 ? pass.view.near / depth : infinity;
}

// Through a function, so that the macros work where the user has a variable called `pass`.
Out_uint lab_state() {
    return pass.user.words;
}

uint lab_own_word(uint slot) {
    return SHARED_STATE_WORDS + min(slot, pass.scene.chunk_count * CHUNK_SLOTS);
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
    mat3 turn = view_rotation();
    LabView view;
    view.eye = vec3(pass.view.cell) * CELL_SIZE + pass.view.eye + pass.detail.eye * turn;
    if (pass.culling.frozen) turn = linear_part(pass.culling.previous_from_view) * turn;
    vec2 low = pass.view.principal / pass.view.focal;
    vec2 high = vec2(pass.view.size) / pass.view.focal - low;
    view.forward = vec3(0.0, 0.0, 1.0) * turn;
    view.planes[0] = vec4(normalize(vec3(1.0, 0.0, low.x)) * turn, 0.0);
    view.planes[1] = vec4(normalize(vec3(-1.0, 0.0, high.x)) * turn, 0.0);
    view.planes[2] = vec4(normalize(vec3(0.0, 1.0, low.y)) * turn, 0.0);
    view.planes[3] = vec4(normalize(vec3(0.0, -1.0, high.y)) * turn, 0.0);
    view.planes[4] = vec4(view.forward, -pass.view.near);
    view.size = vec2(pass.view.size);
    view.focal = pass.view.focal;
    view.time = pass.view.time;
    view.frame = pass.user.frame;
    view.late = pass.culling.is_late;
    return view;
}

// `box` along the world's axes: its centre, its half size, and the radius of a sphere that holds it.
void lab_bounds(Box box, out vec3 center, out vec3 half_size, out float radius) {
    mat3 world_from_view = transpose(view_rotation());
    mat3 axes = world_from_view * box.axes;
    // Rounding and snapping to the sub-pixel grid both grow with the distance.
    float slack = rounding(box) + LEAF_MARGIN * abs(box.center.z) / pass.view.focal;
    center = world_from_view * (box.center - pass.detail.eye);
    half_size = reach(axes) + slack;
    float diagonal = max(length(axes * vec3(1.0, 1.0, 1.0)), length(axes * vec3(-1.0, 1.0, 1.0)));
    float other_diagonal = max(length(axes * vec3(1.0, -1.0, 1.0)), length(axes * vec3(1.0, 1.0, -1.0)));
    radius = slack + max(diagonal, other_diagonal);
}

// What a shader that reads the pyramid refuses early, it is asked again late.
uint lab_verdict(bool kept) {
#ifdef READS_PYRAMID
    if (!kept && pass.culling.has_pyramid) return verdict_on_hidden();
#endif
    return kept ? KEEP : HIDDEN;
}

uint ask_of_instance(Box box, uint slot, uint model) {
    LabInstance instance;
    instance.id = pass.user.ids.at[slot];
    instance.model = model;
    instance.slot = slot;
    instance.position = instance_position(slot);
    lab_bounds(box, instance.center, instance.half_size, instance.radius);
    return lab_verdict(user_keep(instance, lab_view()));
}

uint ask_of_cluster(Box box, uint slot, uint triangles) {
    LabCluster cluster;
    cluster.id = pass.user.ids.at[slot];
    cluster.slot = slot;
    cluster.triangles = triangles;
    lab_bounds(box, cluster.center, cluster.half_size, cluster.radius);
    return lab_verdict(user_keep_cluster(cluster, lab_view()));
}
