const vec3 FLAT_GROUND = vec3(7, 8, 14) / 255.0;  // so that an empty world still has a shape
const vec3 TORUS_GROUND = vec3(9, 10, 17) / 255.0;
const vec3 RIM = vec3(22, 34, 84) / 255.0;
const vec3 SHEEN = vec3(9, 10, 15) / 255.0;
const vec3 SOLID_GROUND = vec3(46, 50, 66) / 255.0;
const float ROW_HEIGHT = 0.8660254;  // of hexagons a unit apart

vec3 texel(sampler2D cells, vec2 place) {
    return texture(cells, ((periodic > 0.5 ? place : clamp(place, vec2(0), texels - 1.0)) + 0.5) / texels).rgb;
}

// `light` holds the shade, the sheen and the rim.
vec3 skin(sampler2D cells, vec2 shares, vec3 light) {
    vec2 place = shares * texels - 0.5 - shift;  // cells are centred on whole numbers, and odd rows may be set over
    float row = floor(place.y), up = place.y - row, over = 0.5 * staggered * mod(row, 2.0);
    vec2 below = vec2(place.x - over, row), above = vec2(place.x - 0.5 * staggered + over, row + 1.0);
    vec3 colour;
    if (cellPixels < 3.0) {
        colour = mix(texel(cells, below), texel(cells, above), up);
    } else {
        vec2 low = vec2(round(below.x), row), high = vec2(round(above.x), row + 1.0);
        float height = staggered > 0.5 ? ROW_HEIGHT : 1.0;
        vec2 fromLow = vec2(below.x - low.x, up * height), fromHigh = vec2(above.x - high.x, (up - 1.0) * height);
        bool lower = dot(fromLow, fromLow) < dot(fromHigh, fromHigh);
        vec2 offset = abs(lower ? fromLow : fromHigh);
        float outward = max(offset.x, staggered > 0.5 ? dot(offset, vec2(0.5, ROW_HEIGHT)) : offset.y);
        float seam = clamp(1.0 - (0.5 - outward) * cellPixels, 0.0, 1.0) * smoothstep(10.0, 30.0, cellPixels);
        colour = mix(texel(cells, lower ? low : high), 2.0 * FLAT_GROUND, 0.6 * seam);
    }
    float dark = clamp(1.0 - 3.2 * max(colour.r, max(colour.g, colour.b)), 0.0, 1.0);
    if (solid * wrapped > 0.5) {
        colour = (colour + (1.0 - colour) * (0.4 + 0.6 * ambient) * dark * SOLID_GROUND) * light.r;
        return colour + (1.0 - colour) * (0.3 * pow(light.g, 70.0) + 0.06 * pow(light.g, 6.0));
    }
    colour = max(colour, ambient * dark * (wrapped > 0.5 ? TORUS_GROUND : FLAT_GROUND)) * light.r;
    float sheen = light.g * light.g, rim = light.b * light.b;
    return colour + (1.0 - colour) * (ambient * SHEEN * sheen * sheen + RIM * rim * rim);
}
