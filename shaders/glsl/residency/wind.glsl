// The wind: two sine waves that run along its direction, and bend a plant by the square of the height in it.

// sin(2 pi turns) to a thousandth. The built-in one need not give the same bits in every shader.
float wave(float turns) {
    precise float x = turns - roundEven(turns);
    precise float parabola = x * (8.0 - 16.0 * abs(x));
    precise float result = parabola * (0.775 + 0.225 * abs(parabola));
    return result;
}

// From -1 to 1. `phase` is relative to the eye's, and `at_eye` are the two waves' there.
float gust(float phase, vec2 at_eye) {
    precise float result = 0.65 * wave(phase + at_eye.x) + 0.35 * wave(0.37 * phase + at_eye.y);
    return result;
}

float along(float start, vec3 slope, vec3 point) {
    precise float result = start + slope.x * point.x + slope.y * point.y + slope.z * point.z;
    return result;
}

vec3 swayed(Motion motion, vec3 point, vec2 at_eye) {
    precise float height = clamp(along(motion.height, motion.height_slope, point), 0.0, 1.0);
    float phase = along(motion.phase, motion.phase_slope, point);
    precise vec3 result = point + motion.reach * (height * height * gust(phase, at_eye));
    return result;
}
