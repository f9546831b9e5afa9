#version 460
#include "post/canvas.glsl"

#include "common/bilinear.glsl"

layout(location = 0) in vec2 texel;
layout(location = 1) in vec4 color;
layout(location = 2) flat in vec4 clip;
layout(location = 0) out vec4 result;

void main() {
    bool inside = gl_FragCoord.xy == clamp(gl_FragCoord.xy, clip.xy, clip.zw);
    result = inside ? color * bilinear(pass.image, pass.image_size, texel) : vec4(0.0);
}
