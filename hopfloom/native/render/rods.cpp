// Thin lit tubes, as a rod with round ends for each edge. A mesh of a foam has far more triangles than pixels.
#include "common/pool.hpp"
#include "render/tubes.hpp"

namespace hopfloom {
namespace {

constexpr int band_rows = 32;

// The light at a place on a ball, which is `u` and `v` of its radius from its middle in the picture.
Lit lit_at(const LitBall& ball, float u, float v) {
    const auto index = [&](float share) { return std::clamp(int((share + 1) / 2 * ball.side), 0, ball.side - 1); };
    return ball.light[size_t(index(v)) * ball.side + index(u)];
}

void draw_rod(Pixels picture, float* depths, const TubePoint& a, const TubePoint& b, int bottom, int top,
              float pixels_a_unit, const LitBall& ball) {
    const float reach = std::max(a.radius, b.radius), dx = b.x - a.x, dy = b.y - a.y;
    const float inverse = 1 / std::max(dx * dx + dy * dy, 1e-6f), unit = 1 / pixels_a_unit;
    const float nearest = (std::min(a.depth, b.depth) - reach) * unit;
    const int left = std::max(0, int(std::min(a.x, b.x) - reach + 0.5f)),
              right = std::min(picture.width, int(std::max(a.x, b.x) + reach + 0.5f));
    top = std::min(top, int(std::max(a.y, b.y) + reach + 0.5f));
    for (int y = std::max(bottom, int(std::min(a.y, b.y) - reach + 0.5f)); y < top; ++y)
        for (int x = left; x < right; ++x) {
            const size_t at = size_t(y) * picture.width + x;
            if (depths[at] <= nearest) continue;
            const float t = std::clamp(((x + 0.5f - a.x) * dx + (y + 0.5f - a.y) * dy) * inverse, 0.f, 1.f);
            const auto there = [t](float from, float to) { return from + t * (to - from); };
            const float u = x + 0.5f - there(a.x, b.x), v = y + 0.5f - there(a.y, b.y);
            const float radius = there(a.radius, b.radius), height_squared = radius * radius - u * u - v * v;
            if (!(height_squared > 0)) continue;
            const float depth = (there(a.depth, b.depth) - std::sqrt(height_squared)) * unit;
            if (!(depth < depths[at])) continue;
            depths[at] = depth;
            const Lit lit = lit_at(ball, u / radius, v / radius);
            const auto byte = [&](float from, float to) {
                return uint8_t(std::min(there(from, to) * lit.share + lit.white, 255.f));
            };
            uint8_t* const pixel = picture.data + 4 * at;
            pixel[0] = byte(a.red, b.red), pixel[1] = byte(a.green, b.green), pixel[2] = byte(a.blue, b.blue);
            pixel[3] = 255;
        }
}

}  // namespace

void draw_rods(Pixels picture, float* depths, std::span<const TubePoint> points, std::span<const int32_t> following,
               float pixels_a_unit, const LitBall& ball, int threads) {
    require(following.size() == points.size(), "each point needs the one that follows it");
    require(pixels_a_unit > 0 && threads >= 1 && threads <= max_threads, "the scale or the threads are out of range");
    const auto in_range = [](Lit lit) { return lit.share >= 0 && lit.share < 256 && lit.white >= 0; };
    require(ball.side > 0 && ball.light.size() == size_t(ball.side) * ball.side &&
                std::ranges::all_of(ball.light, in_range),
            "the light is out of range");
    Bands bands(picture.height, band_rows);
    for (int i = 0; i < int(points.size()); ++i) {
        require(following[i] < int(points.size()), "no such point");
        bands.add(i, points[i], points[following[i] < 0 ? i : following[i]], 1);
    }
    run_parallel(threads, [&](int k) {
        for (int band = k; band < int(bands.edges.size()); band += threads)
            for (const int i : bands.edges[band])
                draw_rod(picture, depths, points[i], points[following[i] < 0 ? i : following[i]], band * band_rows,
                         std::min(picture.height, (band + 1) * band_rows), pixels_a_unit, ball);
    });
}

}  // namespace hopfloom
