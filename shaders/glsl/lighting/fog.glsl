// How much of what lies at a depth along the view axis the fog hides. Needs `pass.daylight`.
#include "common/pass.glsl"

bool has_fog() {
    return pass.daylight.fog.far + pass.daylight.fog.density > 0.0;
}

float fog_share(float z) {
    FogRecord fog = pass.daylight.fog;
    float thickness = fog.density * z;
    return fog.far > 0.0 ? smoothstep(fog.near, fog.far, z) : 1.0 - exp(-thickness * thickness);
}
