void alter(PlumePoint point, inout Gas gas) {
    gas.emission *= vec3(0.1, 1.0, 0.1);
}
