// How much of what lies at a depth along the view axis the fog hides.

bool has_fog() {
    return frame.fog.far + frame.fog.density > 0.0;
}

float fog_share(float z) {
    float thickness = frame.fog.density * z;
    return frame.fog.far > 0.0 ? smoothstep(frame.fog.near, frame.fog.far, z) : 1.0 - exp(-thickness * thickness);
}
