#include <algorithm>
#include <cmath>

#include "common/pool.hpp"
#include "render/volume.hpp"

namespace hopfloom {
namespace {

constexpr Vector to_lamp{-0.48f, 0.62f, 0.62f}, to_highlight{-0.267f, 0.344f, 0.9f};  // as the eye sees them
constexpr float touching = 0.7f;  // the radius at which neighbours meet
constexpr int depth_bands = 64;

float dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vector seen(const Lens& lens, const Vector& v) { return {dot(v, lens.right), dot(v, lens.up), dot(v, lens.back)}; }

struct Ball {
    float x, y, depth, pixels;  // `pixels` is its radius in the picture
    int index;
};

// In bands of depth, the nearest first. Any order gives the same picture, and this one wastes the least work.
std::vector<Ball> in_sight(Pixels picture, const Grid& grid, const Lens& lens, const Balls& balls) {
    const float reach = std::hypot(float(grid.size[0]), float(grid.size[1]), float(grid.size[2]));
    const float front = distance_to_middle(lens, grid) - reach / 2;
    std::vector<std::vector<Ball>> bands(depth_bands);
    for (size_t i = 0; i < balls.nodes.size(); ++i) {
        const Site site = grid.site(balls.nodes[i]);
        const Vector at = seen(lens, {site[0] - lens.eye[0], site[1] - lens.eye[1], site[2] - lens.eye[2]});
        const float depth = -at[2], scale = lens.focal / depth, behind = (depth - front) / reach;
        const Ball ball{picture.width / 2.f + scale * at[0], picture.height / 2.f + scale * at[1], depth,
                        scale * balls.radii[i], int(i)};
        if (depth > balls.radii[i] && std::abs(ball.x) + std::abs(ball.y) + ball.pixels < 1e7f)
            bands[behind > 0 ? int(std::min(behind, 1.f) * (depth_bands - 1)) : 0].push_back(ball);
    }
    std::vector<Ball> visible;
    for (const auto& band : bands) visible.insert(visible.end(), band.begin(), band.end());
    return visible;
}

// A ball on a face of a solid is lit as that face is, and a buried one is dark.
class Lighting {
  public:
    Lighting(const Grid& grid, const Lens& lens, const Balls& balls)
        : grid_(grid), lens_(lens), hops_(grid.ports), cover_(balls.nodes.empty() ? 0 : grid.nodes()) {
        for (const int far : {2, -2}) hops_.insert(hops_.end(), {{far, 0, 0}, {0, far, 0}, {0, 0, far}});
        for (size_t i = 0; i < balls.nodes.size(); ++i)
            cover_[balls.nodes[i]] = std::min(balls.radii[i] / touching, 1.f);
    }

    float at(NodeId node, float depth) const {
        const Site site = grid_.site(node);
        Vector outward{};
        float open = 0;
        for (const Site& hop : hops_) {
            const float covered = grid_.contains(site + hop) ? cover_[grid_.node(site + hop)] : 0;
            const float gap = 1 - covered * covered;
            open += gap / hops_.size();
            for (int k = 0; k < 3; ++k) outward[k] += gap * hop[k];
        }
        const float facing = dot(seen(lens_, outward), to_lamp) / (std::sqrt(dot(outward, outward)) + 1);
        const float ahead = (distance_to_middle(lens_, grid_) - depth) / std::ranges::max(grid_.size);
        return std::clamp(0.9f + ahead, 0.3f, 1.1f) * std::min(0.12f + 2.6f * open, 1.f) *
               (0.8f + 0.55f * std::max(facing, -1.f));
    }

  private:
    const Grid& grid_;
    const Lens& lens_;
    std::vector<Site> hops_;
    std::vector<float> cover_;
};

// Whether all pixels of a rectangle are nearer than `depth`. In a full box, that is so for most balls.
bool hidden(const float* depths, int width, int left, int right, int bottom, int top, float depth) {
    float furthest = 0;
    for (int y = bottom; y < top; ++y)
        for (int x = left; x < right; ++x) furthest = std::max(furthest, depths[size_t(y) * width + x]);
    return furthest <= depth;
}

}  // namespace

void draw_balls(Pixels picture, float* depths, const Grid& grid, const Lens& lens, const Balls& balls, int threads) {
    const size_t count = balls.nodes.size();
    require(grid.dimensions == 3 && threads >= 1 && threads <= max_threads && lens.focal > 0, "nothing to draw with");
    require(balls.radii.size() == count && balls.tints.size() == 3 * count && balls.glows.size() == 3 * count,
            "each ball needs a radius, a tint and a glow");
    for (size_t i = 0; i < count; ++i)
        require(balls.nodes[i] >= 0 && balls.nodes[i] < grid.nodes() && balls.radii[i] > 0, "no such ball");

    const auto visible = in_sight(picture, grid, lens, balls);
    const Lighting lighting(grid, lens, balls);
    run_parallel(threads, [&](int k) {
        const int bottom = int(int64_t{picture.height} * k / threads),
                  top = int(int64_t{picture.height} * (k + 1) / threads);
        for (const Ball& ball : visible) {
            const uint8_t *const tint = &balls.tints[3 * ball.index], *const glow = &balls.glows[3 * ball.index];
            const float unit = 1 / ball.pixels, radius = balls.radii[ball.index], nearest = ball.depth - radius;
            const int first_row = std::max(bottom, int(ball.y - ball.pixels + 0.5f));
            const int last_row = std::min(top, int(ball.y + ball.pixels + 0.5f));
            const int left = std::max(0, int(ball.x - ball.pixels + 0.5f));
            const int right = std::min(picture.width, int(ball.x + ball.pixels + 0.5f));
            if (hidden(depths, picture.width, left, right, first_row, last_row, nearest)) continue;
            const float lit = lighting.at(balls.nodes[ball.index], ball.depth);
            for (int y = first_row; y < last_row; ++y) {
                const float v = (y + 0.5f - ball.y) * unit, half = ball.pixels * std::sqrt(std::max(1 - v * v, 0.f));
                const int end = std::min(picture.width, int(ball.x + half + 0.5f));
                for (int x = std::max(0, int(ball.x - half + 0.5f)); x < end; ++x) {
                    const size_t at = size_t(y) * picture.width + x;
                    if (depths[at] <= nearest) continue;
                    const float u = (x + 0.5f - ball.x) * unit, square = std::max(1 - u * u - v * v, 0.f);
                    const Vector normal{u, v, std::sqrt(square)};
                    if (depths[at] <= ball.depth - radius * normal[2]) continue;
                    depths[at] = ball.depth - radius * normal[2];

                    float shine = std::max(dot(normal, to_highlight), 0.f);
                    for (int twice = 0; twice < 5; ++twice) shine *= shine;
                    const float edge = std::min(0.3f + square * ball.pixels / 2, 1.f);  // softens the outline
                    const float diffuse = lit * (0.3f + 0.7f * std::max(dot(normal, to_lamp), 0.f));
                    const float glowing = 0.4f + 0.6f * normal[2], white = 120 * lit * shine;
                    for (int c = 0; c < 3; ++c) {
                        const float light = tint[c] * diffuse + glow[c] * glowing + white;
                        picture.data[4 * at + c] = uint8_t(edge * std::min(light, 255.f));
                    }
                    picture.data[4 * at + 3] = 255;
                }
            }
        }
    });
}

}  // namespace hopfloom
