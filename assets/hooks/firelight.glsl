// From 0.37 to 0.88. The phase comes from the instance's origin, so that one lamp never flickers in two halves.
float firelight(Point point) {
    float t = point.time, phase = 6.28 * hash(floor(point.origin.xz + 0.5));
    return 0.6 + 0.15 * sin(10.0 * t + phase) + 0.08 * sin(7.3 * t + 1.7 * phase) + 0.05 * fract(9827.3 * sin(43.7 * t + phase));
}
