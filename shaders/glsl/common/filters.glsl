// Reads images through the hardware's bilinear filter. Each `place` is in texels.

vec4 between_texels(sampler2D image, vec2 place) {
    return textureLod(image, place / vec2(textureSize(image, 0)), 0.0);
}

// A cubic B-spline in four reads (Sigg and Hadwiger 2005). It shows no texel's edges, however far it magnifies.
vec3 smoothly_between(sampler2D image, vec2 place) {
    vec2 centre = floor(place - 0.5) + 0.5;
    vec2 t = place - centre;
    vec2 s = 1.0 - t;
    vec2 second = (4.0 + t * t * (3.0 * t - 6.0)) / 6.0;
    vec2 fourth = t * t * t / 6.0;
    vec2 before = s * s * s / 6.0 + second;
    vec4 places = vec4(centre - 1.0 + second / before, centre + 1.0 + fourth / (1.0 - before));
    vec3 top = mix(between_texels(image, places.zy).rgb, between_texels(image, places.xy).rgb, before.x);
    vec3 bottom = mix(between_texels(image, places.zw).rgb, between_texels(image, places.xw).rgb, before.x);
    return mix(bottom, top, before.y);
}

// Catmull-Rom without its four corners, in five reads (Jimenez 2016). It hardly blurs.
vec3 sharply_between(sampler2D image, vec2 place) {
    vec2 centre = floor(place - 0.5) + 0.5;
    vec2 t = place - centre;
    vec2 first = t * (t * (1.0 - 0.5 * t) - 0.5);
    vec2 third = t * (0.5 + t * (2.0 - 1.5 * t));
    vec2 fourth = t * t * (0.5 * t - 0.5);
    vec2 inner = 1.0 - first - fourth;
    vec2 middle = centre + third / inner;
    vec4 sum = vec4(between_texels(image, middle).rgb, 1.0) * (inner.x * inner.y);
    sum += vec4(between_texels(image, vec2(centre.x - 1.0, middle.y)).rgb, 1.0) * (first.x * inner.y);
    sum += vec4(between_texels(image, vec2(centre.x + 2.0, middle.y)).rgb, 1.0) * (fourth.x * inner.y);
    sum += vec4(between_texels(image, vec2(middle.x, centre.y - 1.0)).rgb, 1.0) * (inner.x * first.y);
    sum += vec4(between_texels(image, vec2(middle.x, centre.y + 2.0)).rgb, 1.0) * (inner.x * fourth.y);
    return sum.rgb / sum.a;
}
