#version 460
// A closed, tapering hull around each plume, wound so that only its far side is drawn: the eye may be inside.
#include "plumes/plumes.glsl"

#include "plumes/pose.glsl"

layout(location = 0) flat out uint nozzle;
// In the plume's space, where z runs down its axis and the scale is 1: the eye, and the axes of view space.
layout(location = 1) flat out vec3 eye;
layout(location = 2) flat out mat3 plume_from_view;

// A side's wedge of the first cap, its quad and its wedge of the second cap. Bit 0 is the end that a vertex is at, and
// bit 1 whether it is on the next side. The caps' first vertices are on the axis.
const uint CORNERS[12] = {0, 0, 2, 0, 1, 2, 2, 1, 3, 1, 3, 1};

void main() {
    nozzle = pass.drawn.at[gl_InstanceIndex];
    Pose pose = pass.nozzles.at[nozzle];
    vec2 hull = pass.jets.at[nozzle].hull;
    uint index = gl_VertexIndex % 12;
    uint end = CORNERS[index] & 1;
    uint side = (gl_VertexIndex / 12 + (CORNERS[index] >> 1)) % HULL_SIDES;
    float angle = 6.2831853 * float(side) / float(HULL_SIDES);
    float radius = index == 0 || index == 9 ? 0.0 : hull[end];
    vec3 point = vec3(sines(angle + vec2(1.5707963, 0.0)) * radius, float(end) * pass.jets.at[nozzle].span);
    mat3 axes = pose_axes(pose);
    vec3 origin = pose_origin(pose);
    gl_Position = overlay_position(origin + axes * point * pose.scale, pass.shrink);
    plume_from_view = transpose(axes);
    eye = plume_from_view * -origin / pose.scale;
}
