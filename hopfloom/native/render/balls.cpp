#include <algorithm>
#include <cmath>

#include "common/pool.hpp"
#include "render/volume.hpp"

namespace hopfloom {
namespace {

constexpr Vector to_lamp{-0.48f, 0.62f, 0.62f}, to_highlight{-0.267f, 0.344f, 0.9f};  // as the eye sees them
constexpr float touching = 0.7f;  // the radius at which neighbours meet

struct Ball {
    float x, y, depth, pixels, radius, lit;
    int index;
};

float dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vector seen(const Lens& lens, const Vector& v) { return {dot(v, lens.right), dot(v, lens.up), dot(v, lens.back)}; }

// Nearest first, without those that are buried. A ball on a face of a solid is lit as that face is.
std::vector<Ball> in_sight(Pixels picture, const Grid& grid, const Lens& lens, const Balls& balls) {
    std::vector<float> cover(balls.nodes.empty() ? 0 : grid.nodes());
    for (size_t i = 0; i < balls.nodes.size(); ++i) cover[balls.nodes[i]] = std::min(balls.radii[i] / touching, 1.f);
    std::vector<Site> hops = grid.ports;
    for (const int far : {2, -2}) hops.insert(hops.end(), {{far, 0, 0}, {0, far, 0}, {0, 0, far}});

    const float middle = distance_to_middle(lens, grid);
    std::vector<Ball> kept;
    for (size_t i = 0; i < balls.nodes.size(); ++i) {
        const Site site = grid.site(balls.nodes[i]);
        Vector outward{};
        float open = 0;
        for (const Site& hop : hops) {
            const float covered = grid.contains(site + hop) ? cover[grid.node(site + hop)] : 0;
            const float gap = 1 - covered * covered;
            open += gap / hops.size();
            for (int k = 0; k < 3; ++k) outward[k] += gap * hop[k];
        }
        const Vector at = seen(lens, {site[0] - lens.eye[0], site[1] - lens.eye[1], site[2] - lens.eye[2]});
        const float depth = -at[2], scale = lens.focal / depth, radius = balls.radii[i];
        const Ball ball{picture.width / 2.f + scale * at[0],
                        picture.height / 2.f + scale * at[1],
                        depth,
                        scale * radius,
                        radius,
                        0,
                        int(i)};
        if (open == 0 || !(depth > radius && std::abs(ball.x) + std::abs(ball.y) + ball.pixels < 1e7f)) continue;
        const float facing = dot(seen(lens, outward), to_lamp) / (std::sqrt(dot(outward, outward)) + 1);
        const float near = std::clamp(0.9f + (middle - depth) / std::ranges::max(grid.size), 0.3f, 1.1f);
        kept.emplace_back(ball).lit = near * std::min(0.12f + 2.6f * open, 1.f) * (0.8f + 0.55f * facing);
    }
    std::ranges::sort(kept, {}, &Ball::depth);
    return kept;
}

}  // namespace

void draw_balls(Pixels picture, float* depths, const Grid& grid, const Lens& lens, const Balls& balls, int threads) {
    const size_t count = balls.nodes.size();
    require(grid.dimensions == 3 && threads >= 1 && threads <= max_threads && lens.focal > 0, "nothing to draw with");
    require(balls.radii.size() == count && balls.tints.size() == 3 * count && balls.glows.size() == 3 * count,
            "each ball needs a radius, a tint and a glow");
    for (size_t i = 0; i < count; ++i)
        require(balls.nodes[i] >= 0 && balls.nodes[i] < grid.nodes() && balls.radii[i] > 0, "no such ball");

    const std::vector<Ball> visible = in_sight(picture, grid, lens, balls);
    run_parallel(threads, [&](int k) {
        const int bottom = int(int64_t{picture.height} * k / threads),
                  top = int(int64_t{picture.height} * (k + 1) / threads);
        std::fill(depths + size_t(bottom) * picture.width, depths + size_t(top) * picture.width, INFINITY);
        for (const Ball& ball : visible) {
            const uint8_t *const tint = &balls.tints[3 * ball.index], *const glow = &balls.glows[3 * ball.index];
            const float unit = 1 / ball.pixels, nearest = ball.depth - ball.radius;
            const int last_row = std::min(top, int(ball.y + ball.pixels + 1));
            for (int y = std::max(bottom, int(ball.y - ball.pixels)); y < last_row; ++y) {
                const float v = (y + 0.5f - ball.y) * unit, half = ball.pixels * std::sqrt(std::max(1 - v * v, 0.f));
                const int end = std::min(picture.width, int(ball.x + half + 0.5f));
                for (int x = std::max(0, int(ball.x - half + 0.5f)); x < end; ++x) {
                    const size_t at = size_t(y) * picture.width + x;
                    if (depths[at] <= nearest) continue;
                    const float u = (x + 0.5f - ball.x) * unit, square = std::max(1 - u * u - v * v, 0.f);
                    const Vector normal{u, v, std::sqrt(square)};
                    if (depths[at] <= ball.depth - ball.radius * normal[2]) continue;
                    depths[at] = ball.depth - ball.radius * normal[2];

                    float shine = std::max(dot(normal, to_highlight), 0.f);
                    for (int twice = 0; twice < 5; ++twice) shine *= shine;
                    const float edge = std::min(0.3f + square * ball.pixels / 2, 1.f);  // softens the outline
                    const float diffuse = ball.lit * (0.3f + 0.7f * std::max(dot(normal, to_lamp), 0.f));
                    const float glowing = 0.4f + 0.6f * normal[2], white = 120 * ball.lit * shine;
                    for (int c = 0; c < 3; ++c) {
                        const float light = tint[c] * diffuse + glow[c] * glowing + white;
                        picture.data[4 * at + c] = uint8_t(edge * std::min(light, 255.f));
                    }
                }
            }
        }
    });
}

}  // namespace hopfloom
