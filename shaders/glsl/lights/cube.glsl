// The faces of a light's cube of shadow maps.

// The way that a face looks, along the world's axes.
vec3 face_axis(uint face) {
    return vec3(equal(uvec3(face / 2), uvec3(0, 1, 2))) * (face % 2 == 0 ? 1.0 : -1.0);
}

// The face that a way from the light passes through.
uint face_of(vec3 way) {
    vec3 size = abs(way);
    uvec3 faces = uvec3(0, 2, 4) + uvec3(lessThan(way, vec3(0.0)));
    return size.x >= max(size.y, size.z) ? faces.x : size.y >= size.z ? faces.y : faces.z;
}

// Into a face's own space, where it looks along +Z and spans -1 to 1 at a z of 1.
vec3 to_face(uint face, vec3 way) {
    vec3 turned = face < 2 ? way.yzx : face < 4 ? way.zxy : way;
    return vec3(turned.xy, face % 2 == 0 ? turned.z : -turned.z);
}

// A bit for each face that a box along the world's axes may touch. `center` is from the light.
uint faces_under(vec3 center, vec3 extent) {
    vec3 least = max(abs(center) - extent, 0.0);
    vec3 needed = max(least.yzx, least.zxy);
    uvec3 bits =
        uvec3(greaterThanEqual(extent + center, needed)) | uvec3(greaterThanEqual(extent - center, needed)) << 1;
    return bits.x | bits.y << 2 | bits.z << 4;
}

uint first_texel(uint side, uint cube, uint face) {
    return (cube * CUBE_FACES + face) * side * side;
}
