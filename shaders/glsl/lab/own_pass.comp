#version 460
// Runs a function of a user's culling shader over instances, a grid or a count. As it is built in, it does nothing.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Culling culling;
    Detail detail;
    CullShaderState user;
    Drawn drawn;
    // Of the grid. A count is one row.
    uvec2 size;
    // For each slot, if the function chooses detail.
    Out_uint lod_stops;
};

#include "common/dispatch.glsl"
#include "visibility/payload.glsl"
#include "visibility/placed_instance.glsl"
#ifdef OWN_PASS
#include "lab/cull_shader.glsl"
#endif

layout(local_size_x = GROUP_SIZE) in;

// The greatest power of two that is no greater than `factor`, as a piece's word holds it.
uint as_lod_stops(float factor) {
    int stops = factor > 0.0 ? clamp((floatBitsToInt(factor) >> 23) - 127, -8, 7) : -8;
    return (uint(stops) & 15) << LOD_STOPS_SHIFT;
}

void main() {
    uint index = item_index();
    if (index >= pass.size.x * pass.size.y) return;
#if defined(OVER_INSTANCES)
    uint word = pass.scene.models.at[index];
    if ((word & NOT_DRAWN) != 0) return;
    ModelRecord record = record_of(word);
    if (record.regular.offset == NOT_DRAWN) return;
    Box box = bounding_box(place_instance(index, word, record.regular, instance_origin(index)));
    LabInstance instance = lab_instance(box, index, model_index(word));
#ifdef CHOOSES_DETAIL
    pass.lod_stops.at[index] = as_lod_stops(user_pass(instance, lab_view()));
#else
    user_pass(instance, lab_view());
#endif
#elif defined(OVER_GRID)
    user_pass(uvec2(index % pass.size.x, index / pass.size.x), lab_view());
#elif defined(OWN_PASS)
    user_pass(index, lab_view());
#endif
}
