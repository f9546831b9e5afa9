#version 460
// A closed, tapering hull around each plume, wound so that only its far side is drawn: the eye may be inside.
#include "common.glsl"
#include "instance.glsl"
#include "pose.glsl"

layout(location = 0) flat out uint nozzle;
// In the plume's space, where z runs down its axis and the scale is 1: the eye, and the axes of view space.
layout(location = 1) flat out vec3 eye;
layout(location = 2) flat out mat3 plume_from_view;

void main() {
    nozzle = frame.effects.drawn_plumes.at[gl_InstanceIndex];
    Pose pose = frame.effects.nozzles.at[nozzle];
    vec2 hull = frame.effects.jets.at[nozzle].hull;
    // Two bits a vertex, for a side's wedge of the first cap, its quad and its wedge of the second cap: the end that it
    // is at, and whether it is on the next side. The caps' first vertices are on the axis.
    const uint CORNERS[12] = { 0, 0, 2, 0, 1, 2, 2, 1, 3, 1, 3, 1 };
    uint index = gl_VertexIndex % 12, corner = CORNERS[index];
    float angle = 6.2831853 * float((gl_VertexIndex / 12 + (corner >> 1)) % HULL_SIDES) / float(HULL_SIDES);
    float radius = index == 0 || index == 9 ? 0.0 : hull[corner & 1];
    vec3 point = vec3(cos(angle) * radius, sin(angle) * radius, float(corner & 1) * frame.effects.jets.at[nozzle].span);
    mat3 axes = pose_axes(pose);
    vec3 origin = pose_origin(pose);
    gl_Position = overlay_position(origin + axes * point * pose.scale, frame.effects.shrink);
    plume_from_view = transpose(axes);
    eye = plume_from_view * -origin / pose.scale;
}
