#version 460
// Lists the fires in view. One invocation a fire.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    EmitterRange range;
    In_Pose fires;
    Append_uint drawn;
    uint fire_count;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "plumes/culling.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint fire = item_index();
    if (fire >= pass.fire_count) return;
    Pose pose = pass.fires.at[fire];
    vec3 origin = pose_origin(pose);
    // A flame reaches 0.7 m from its foot, and is left out once that is half a pixel.
    float radius = 0.7 * pose.scale;
    if (is_shown(pose) && sphere_in_view(origin, radius) && radius * pass.view.focal > 0.5 * origin.z) {
        APPEND(pass.drawn, fire);
    }
}
