#version 460
// The particles of each fire, as quads that face the eye. All that a particle is follows from the time and a hash.
#include "plumes/fires.glsl"

#include "common/noise.glsl"
#include "plumes/pose.glsl"

// Across and up the quad, from 0 to 1.
layout(location = 0) out vec2 place;
layout(location = 1) flat out vec3 tint;
// Its age from 0 to 1, its fade, its phase and its z.
layout(location = 2) flat out vec4 state;

// For each of a quad's six vertices, a bit that says whether it is on the right, and one whether it is at the top.
const int RIGHT_CORNERS = 0x32;
const int TOP_CORNERS = 0x2c;

void main() {
    float time = pass.view.time;
    uint fire = pass.drawn.at[gl_InstanceIndex];
    Pose pose = pass.fires.at[fire];
    uint seed = scramble(fire * FIRE_PARTICLES + gl_VertexIndex / 6);
    vec4 lasting = randoms(seed);
    float lives = time / mix(0.35, 0.8, lasting.x) + lasting.w;
    float age = fract(lives);
    vec4 this_life = randoms(seed + 0x632be5abu * uint(int(floor(lives)) + 1));
    float phase = 6.2831853 * this_life.z;
    float fade = min(8.0 * age, 1.0) * pow(1.0 - age, 1.2);
    vec2 angles = within_half_turn(vec2(7.0 * time + phase, 5.5 * time + 1.5 * phase));
    vec2 wander = vec2(sin(angles.x), cos(angles.y)) * 0.04 * (1.0 - 0.7 * age);
    vec2 level = (this_life.xy - 0.5) * 0.04 * (1.0 + 0.4 * age) + wander;
    vec3 offset = view_rotation() * vec3(level.x, mix(0.25, 0.6, lasting.z) * age, level.y);
    float width = mix(0.12, 0.2, lasting.y) * fade * (1.0 - 0.5 * age);

    int corner = gl_VertexIndex % 6;
    place = vec2(RIGHT_CORNERS >> corner & 1, TOP_CORNERS >> corner & 1);
    vec3 point = pose_origin(pose) + (offset + vec3((place - 0.5) * vec2(1.0, -1.8) * width, 0.0)) * pose.scale;
    gl_Position = overlay_position(point, 0);
    tint = vec3(255.0, 68.0 + 34.0 * float(seed % 5), 0.0) / 255.0;
    state = vec4(age, fade, phase, point.z);
}
