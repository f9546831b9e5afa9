#version 460
#include "visibility/raster_hardware.glsl"

#include "visibility/hardware_fragment.glsl"

layout(location = 0) flat in uint payload;
layout(location = 1) flat in int culled;

void main() {
    draw_fragment(payload, culled == (gl_FrontFacing ? -1 : 1));
}
