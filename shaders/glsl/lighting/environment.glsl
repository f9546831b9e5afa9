// Reads the image that surrounds the world. Directions are in view space. Needs `pass.view` and `pass.environment`.
#include "common/view.glsl"

// Whether the world has local lights, an environment or a night sky. Without them, none is left in the shader.
layout(constant_id = 5) const bool HAS_LIGHTS = true;

bool has_environment() {
    return HAS_LIGHTS && pass.environment.enabled;
}

// Across from 0 to 1, and down from 0 to a half.
vec2 environment_place(vec3 direction) {
    const float TURN = 6.2831853;
    vec3 way = direction * view_rotation();
    return vec2(atan(way.z, way.x == 0.0 ? 1e-9 : way.x) / TURN + 0.5, acos(clamp(way.y, -1.0, 1.0)) / TURN);
}

vec3 environment_at(uint index, vec2 place) {
    EnvironmentLevel level = pass.environment.levels[index];
    int width = int(level.width);
    vec2 texel = place * float(width) - 0.5;
    vec2 corner = floor(texel);
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 step = ivec2(i & 1, i >> 1);
        ivec2 at = NEAREST_INT(corner) + step;
        // Past a pole lies the same row, half a turn on.
        if (at.y < 0 || at.y >= width / 2) at.x += width / 2;
        at.x = at.x < 0 ? width - 1 : at.x >= width ? at.x - width : at.x;
        uint word = pass.environment.texels.at[level.first_texel + clamp(at.y, 0, width / 2 - 1) * width + at.x];
        vec2 weight = mix(1.0 - (texel - corner), texel - corner, vec2(step));
        sum += vec3(uvec3(word, word >> 8, word >> 16) & 255) * uintBitsToFloat((word >> 24) - 9 << 23) * weight.x
            * weight.y;
    }
    return sum;
}

// What a surface that faces this way receives, over pi.
vec3 environment_around(vec3 normal) {
    return environment_at(ENVIRONMENT_LEVELS - 1, environment_place(normal));
}

vec3 environment_mirrored(vec3 direction, float roughness) {
    vec2 place = environment_place(direction);
    float level = roughness * float(ENVIRONMENT_LEVELS - 1);
    uint sharper = min(uint(level), ENVIRONMENT_LEVELS - 2);
    return mix(environment_at(sharper, place), environment_at(sharper + 1, place), level - float(sharper));
}
