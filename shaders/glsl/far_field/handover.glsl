// Where a single instance gives way to its proxy. Needs `pass.view`, `pass.scene` and `pass.detail`.
#include "residency/instance.glsl"
#include "visibility/range.glsl"

// `word` is the slot's, and `origin` is relative to the view's.
bool is_left_to_proxy(uint slot, uint word, vec3 origin) {
    if ((pass.scene.cell_steps.at[slot] & HAS_PROXY) == 0) return false;
    precise float share = HANDOVER_START + (1.0 - HANDOVER_START) * instance_random(word, 7).x;
    precise vec3 way = from_detail_eye(origin);
    precise float squared = way.x * way.x + way.y * way.y + way.z * way.z;
    precise float own_range = pass.scene.ranges.at[model_index(word)] * share;
    return sqrt(squared) > own_range;
}
