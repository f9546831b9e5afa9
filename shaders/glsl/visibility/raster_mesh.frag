#version 460
#include "visibility/raster_mesh.glsl"

#include "visibility/hardware_fragment.glsl"

layout(location = 0) perprimitiveEXT flat in uint payload;

void main() {
    draw_fragment(payload, false);
}
