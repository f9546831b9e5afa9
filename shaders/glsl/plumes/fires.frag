#version 460
// A particle's light, which is added to the picture.
#include "plumes/fires.glsl"

#include "common/noise.glsl"
#include "visibility/depth.glsl"
#include "lighting/fog.glsl"

layout(location = 0) in vec2 place;
layout(location = 1) flat in vec3 tint;
layout(location = 2) flat in vec4 state;
layout(location = 0) out vec4 result;

void main() {
    float time = pass.view.time;
    float age = state.x;
    float phase = state.z;
    float z = state.w;
    float fade = state.y * (1.0 - fog_share(z));
    float heart = max(1.0 - 2.0 * distance(place, vec2(0.5)) - 0.3 * place.y, 0.0);
    float flutter =
        0.6 * noise(4.0 * place - vec2(0.0, 3.0 * time)) + 0.4 * noise(7.0 * place + vec2(0.3 * phase, -4.2 * time));
    float glow = pow(heart + 1e-9, 0.8) * (0.7 + 0.3 * flutter) * (1.0 - smoothstep(0.3, 1.0, age));
    vec3 light = 1.5 * glow * mix(tint, vec3(1.0, 0.9, 0.4), heart * heart) * 0.85 * fade * glow;
    bool is_seen = z < scene_z(ivec2(gl_FragCoord.xy));
    result = vec4(is_seen ? light : vec3(0.0), 0.0);
}
