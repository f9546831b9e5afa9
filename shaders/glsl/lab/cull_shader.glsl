// What a user's culling shader is given, and the calls to it. `docs/strategies.md` describes each field. The user
// knows these types as Instance, Cluster and View. Their names and meanings are a promise.
//
// Needs `pass.view`, `pass.scene`, `pass.culling`, `pass.detail` and `pass.user`.
#include "residency/instance.glsl"
#include "visibility/bands.glsl"
#include "visibility/culling.glsl"

struct LabInstance {
    uint id;
    uint model;
    uint slot;
    vec3 position;
    vec3 center;
    vec3 half_size;
    float radius;
    mat3 axes;
};

struct LabCluster {
    uint id;
    uint slot;
    uint triangles;
    vec3 center;
    vec3 half_size;
    float radius;
    mat3 axes;
    uint model;
    vec3 cone_axis;
    float cone_sine;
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
    vec3 right;
    vec3 down;
    vec3 moved;
    float near;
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

// From the world's axes to those of the culling camera.
mat3 lab_turn() {
    return pass.culling.frozen ? linear_part(pass.culling.previous_from_view) * view_rotation() : view_rotation();
}

vec3 to_pixel(vec3 point) {
    point = lab_turn() * point;
    return vec3(point.xy / point.z * pass.view.focal + pass.view.principal, point.z);
}

vec3 from_pixel(vec2 pixel, float z) {
    return vec3((pixel - pass.view.principal) / pass.view.focal, 1.0) * z * lab_turn();
}

// The payload, and the bits of the depth.
uvec2 lab_pixel(uvec2 pixel) {
    if (!pass.user.has_depth) return uvec2(0);
    return unpackUint2x32(pass.user.visibility.at[band_index(pass.view.size.x, ivec2(min(pixel, pass.view.size - 1)))]);
}

float pixel_distance(uvec2 pixel) {
    uint depth_bits = lab_pixel(pixel).y;
    return depth_bits != 0 ? pass.view.near / uintBitsToFloat(depth_bits) : uintBitsToFloat(0x7f800000);
}

const uint NO_SLOT = 0xffffffffu;

uint pixel_slot(uvec2 pixel) {
#ifdef OWN_PASS
    uvec2 seen = lab_pixel(pixel);
    if (seen.y != 0) return slot_of(seen.x);
#endif
    return NO_SLOT;
}

OwnBuffer lab_buffer(uint which) {
    return pass.user.buffers[which];
}

// No index leads out of a buffer.
uint lab_index(uvec2 size, uint index) {
    return min(index, size.x * size.y - 1);
}

uint lab_index(uvec2 size, int index) {
    return lab_index(size, uint(max(index, 0)));
}

uint lab_index(uvec2 size, uvec2 cell) {
    cell = min(cell, size - 1);
    return cell.y * size.x + cell.x;
}

uint lab_index(uvec2 size, ivec2 cell) {
    return lab_index(size, uvec2(max(cell, 0)));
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
    Affine previous_from_view = pass.culling.previous_from_view;
    view.moved = apply(previous_from_view, vec3(0.0)) * linear_part(previous_from_view) * turn;
    if (pass.culling.frozen) view.moved = vec3(0.0);
    turn = lab_turn();
    vec2 low = pass.view.principal / pass.view.focal;
    vec2 high = vec2(pass.view.size) / pass.view.focal - low;
    view.right = vec3(1.0, 0.0, 0.0) * turn;
    view.down = vec3(0.0, 1.0, 0.0) * turn;
    view.forward = vec3(0.0, 0.0, 1.0) * turn;
    view.planes[0] = vec4(normalize(vec3(1.0, 0.0, low.x)) * turn, 0.0);
    view.planes[1] = vec4(normalize(vec3(-1.0, 0.0, high.x)) * turn, 0.0);
    view.planes[2] = vec4(normalize(vec3(0.0, 1.0, low.y)) * turn, 0.0);
    view.planes[3] = vec4(normalize(vec3(0.0, -1.0, high.y)) * turn, 0.0);
    view.planes[4] = vec4(view.forward, -pass.view.near);
    view.size = vec2(pass.view.size);
    view.focal = pass.view.focal;
    view.near = pass.view.near;
    view.time = pass.view.time;
    view.frame = pass.user.frame;
    view.late = pass.culling.is_late;
    return view;
}

// `box` along the world's axes: its centre, its half size, the radius of a sphere that holds it, and its own axes.
void lab_bounds(Box box, out vec3 center, out vec3 half_size, out float radius, out mat3 axes) {
    mat3 world_from_view = transpose(view_rotation());
    axes = world_from_view * box.axes;
    // Rounding and snapping to the sub-pixel grid both grow with the distance.
    float slack = rounding(box) + LEAF_MARGIN * abs(box.center.z) / pass.view.focal;
    center = world_from_view * (box.center - pass.detail.eye);
    half_size = reach(axes) + slack;
    float diagonal = max(length(axes * vec3(1.0, 1.0, 1.0)), length(axes * vec3(-1.0, 1.0, 1.0)));
    float other_diagonal = max(length(axes * vec3(1.0, -1.0, 1.0)), length(axes * vec3(1.0, 1.0, -1.0)));
    radius = slack + max(diagonal, other_diagonal);
    // A flat box gets a thickness too, across its other two axes.
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 across = normalize_or(cross(axes[(i + 1) % 3], axes[(i + 2) % 3]), mat3(1.0)[i]);
        axes[i] += slack * normalize_or(axes[i], across);
    }
}

// What a shader refuses in the first round, it is asked again in the second, if it can then know more.
uint lab_verdict(bool kept) {
#if defined(PASSES_BETWEEN)
    if (!kept) return verdict_on_hidden();
#elif defined(READS_PYRAMID)
    if (!kept && pass.culling.has_pyramid) return verdict_on_hidden();
#endif
    return kept ? KEEP : HIDDEN;
}

LabInstance lab_instance(Box box, uint slot, uint model) {
    LabInstance instance;
    instance.id = pass.user.ids.at[slot];
    instance.model = model;
    instance.slot = slot;
    instance.position = instance_position(slot);
    lab_bounds(box, instance.center, instance.half_size, instance.radius, instance.axes);
    return instance;
}

uint ask_of_instance(Box box, uint slot, uint model) {
    return lab_verdict(user_keep(lab_instance(box, slot, model), lab_view()));
}

// A cone stays one only where it is scaled evenly.
void lab_cone(Draw draw, uint word, out vec3 axis, out float sine) {
    mat3 unit_axes = linear_part(draw.view_from_model) / abs(draw.scale);
    bool is_even = abs(determinant(unit_axes)) > 0.999;
    vec4 cone = unpackSnorm4x8(word);
    bool has_cone = word != NO_CONE && (draw.word & HAS_CONES) != 0 && is_even;
    axis = has_cone ? normalize(unit_axes * cone.xyz) * view_rotation() : vec3(0.0);
    sine = has_cone ? cone.w : 1.0;
}

uint ask_of_cluster(Box box, Draw draw, Cluster record) {
    LabCluster cluster;
    cluster.id = pass.user.ids.at[draw.slot];
    cluster.slot = draw.slot;
    cluster.model = model_index(pass.scene.models.at[draw.slot]);
    cluster.triangles = triangle_count(record.shape);
    lab_bounds(box, cluster.center, cluster.half_size, cluster.radius, cluster.axes);
    lab_cone(draw, record.cone, cluster.cone_axis, cluster.cone_sine);
    return lab_verdict(user_keep_cluster(cluster, lab_view()));
}
