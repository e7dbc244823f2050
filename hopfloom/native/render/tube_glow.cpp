// Tubes in the glow. A first pass finds the nearest tube at each pixel, with its gap round it. A second pass draws the
// tubes wherever that is not another strand, or a far part of their own. Both go by bands of rows, which fit the cache.
#include <utility>

#include "common/pool.hpp"
#include "render/tubes.hpp"

namespace hopfloom {
namespace {

constexpr int band_rows = 16;
constexpr float far_off = 1e7;  // pixels; also stops what is not a number

struct Nearest {
    float depth = INFINITY, cover = 0;
    int edge = -1;
    float red = 0, green = 0, blue = 0, opacity = 0;
};

class Band {
  public:
    Band(Pixels picture, const Paths& paths, std::span<const TubePoint> points, float pixels_a_unit, float gap)
        : picture_(picture),
          paths_(paths),
          points_(points),
          scale_(pixels_a_unit),
          gap_(gap),
          nearest_(size_t(picture.width) * band_rows) {}

    void draw(int band, const std::vector<int>& edges, float* depths) {
        bottom_ = band * band_rows, touched_.clear();
        for (const int edge : edges) find_nearest(edge);
        for (const int edge : edges) shade(edge);
        for (const int at : touched_) {
            const Nearest found = std::exchange(nearest_[at], {});
            const size_t pixel = size_t(bottom_) * picture_.width + at;
            if (found.opacity == 0 || depths[pixel] * scale_ < found.depth) continue;
            const float light[4] = {found.red, found.green, found.blue, 255 * found.opacity};
            uint8_t* const onto = picture_.data + 4 * pixel;
            for (int c = 0; c < 4; ++c) onto[c] = uint8_t(std::min(light[c] + onto[c] * (1 - found.opacity), 255.f));
            depths[pixel] = found.depth / scale_;
        }
    }

  private:
    // Calls visit(pixel, share along the edge, distance from it, its radius there) for the pixels within `margin`.
    template <class Visit>
    void scan(int edge, float margin, const Visit& visit) const {
        const TubePoint &a = points_[edge], &b = points_[paths_.next[edge]];
        const float reach = std::max(a.radius, b.radius) + margin, dx = b.x - a.x, dy = b.y - a.y;
        const float inverse = 1 / std::max(dx * dx + dy * dy, 1e-6f);
        const int left = std::max(0, int(std::min(a.x, b.x) - reach + 0.5f)),
                  right = std::min(picture_.width, int(std::max(a.x, b.x) + reach + 0.5f)),
                  top = std::min({bottom_ + band_rows, picture_.height, int(std::max(a.y, b.y) + reach + 0.5f)});
        for (int y = std::max(bottom_, int(std::min(a.y, b.y) - reach + 0.5f)); y < top; ++y)
            for (int x = left; x < right; ++x) {
                const float u = x + 0.5f - a.x, v = y + 0.5f - a.y;
                const float t = std::min(std::max((u * dx + v * dy) * inverse, 0.f), 1.f);
                const float square = (u - t * dx) * (u - t * dx) + (v - t * dy) * (v - t * dy);
                if (square < reach * reach)
                    visit((y - bottom_) * picture_.width + x, t, std::sqrt(square),
                          a.radius + t * (b.radius - a.radius));
            }
    }

    // Whether two edges that meet in the picture are one stretch of a strand, however steeply it leads away.
    bool same_stretch(int edge, int other) const {
        if (paths_.ring[edge] != paths_.ring[other]) return false;
        const TubePoint &a = points_[edge], &b = points_[other];
        const float arc = scale_ * float(paths_.arc_between(edge, paths_.along[edge], other, paths_.along[other]));
        return arc <= 1.5f * (std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.depth - b.depth)) + a.radius;
    }

    void find_nearest(int edge) {
        const TubePoint &a = points_[edge], &b = points_[paths_.next[edge]];
        scan(edge, gap_ + 0.5f, [&](int at, float t, float distance, float radius) {
            const float cover =
                std::min(radius + gap_ + 0.5f - distance, 1.f) * (a.opacity + t * (b.opacity - a.opacity));
            const float depth = a.depth + t * (b.depth - a.depth);
            if (!(cover > 0)) return;
            Nearest& there = nearest_[at];
            if (there.edge < 0) touched_.push_back(at);
            if (there.edge >= 0 && same_stretch(edge, there.edge)) there.cover = std::max(there.cover, cover);
            else if (there.edge < 0 || depth < there.depth) there.cover = cover;
            if (there.edge < 0 || depth < there.depth) there.depth = depth, there.edge = edge;
        });
    }

    void shade(int edge) {
        const TubePoint &a = points_[edge], &b = points_[paths_.next[edge]];
        scan(edge, 0.5f, [&](int at, float t, float distance, float radius) {
            Nearest& there = nearest_[at];
            float cover = std::min(radius + 0.5f - distance, 1.f) * (a.opacity + t * (b.opacity - a.opacity));
            if (!(cover > 0) || there.edge < 0) return;
            if (there.edge != edge && !same_stretch(edge, there.edge)) cover *= 1 - there.cover;
            // Like a hot wire, a tube is palest along its middle and deepest at its sides.
            const float out = distance / (radius + 1), middle = std::max(1 - out * out, 0.f);
            const float lit = cover * (0.38f + 0.62f * middle), squared = middle * middle;
            const float pale = 0.22f * squared * squared * squared * radius / (radius + 2);
            const auto light = [&](float from, float to) {
                const float colour = from + t * (to - from);
                return lit * (colour + pale * (std::max({a.red, a.green, a.blue}) - colour));
            };
            there.red = std::max(there.red, light(a.red, b.red));
            there.green = std::max(there.green, light(a.green, b.green));
            there.blue = std::max(there.blue, light(a.blue, b.blue));
            there.opacity = std::max(there.opacity, std::min(cover, 1.f));
        });
    }

    Pixels picture_;
    const Paths& paths_;
    std::span<const TubePoint> points_;
    float scale_, gap_;
    int bottom_ = 0;
    std::vector<Nearest> nearest_;
    std::vector<int> touched_;
};

}  // namespace

void draw_tubes(Pixels picture, float* depths, const Paths& paths, std::span<const TubePoint> points,
                float pixels_a_unit, float gap, int threads) {
    require(points.size() == paths.at.size(), "each point needs a place in the picture");
    require(gap >= 0 && gap < far_off && pixels_a_unit > 0 && threads >= 1 && threads <= max_threads,
            "the gap, the scale or the threads are out of range");
    const auto drawable = [](const TubePoint& p) {
        return std::abs(p.x) + std::abs(p.y) + p.radius < far_off && p.radius >= 0 && p.opacity >= 0 &&
               p.opacity <= 1 && std::min({p.red, p.green, p.blue}) >= 0 && p.red + p.green + p.blue < 1000;
    };
    std::vector<std::vector<int>> bands((picture.height + band_rows - 1) / band_rows);
    for (int i = 0; i < paths.size(); ++i) {
        const TubePoint &a = points[i], &b = points[paths.next[i]];
        const bool drawn_already = paths.next[i] == i && paths.previous[i] != i;
        if (drawn_already || !drawable(a) || !drawable(b)) continue;
        const float reach = std::max(a.radius, b.radius) + gap + 1;
        const int last = std::min(int(bands.size()) - 1, int(std::floor((std::max(a.y, b.y) + reach) / band_rows)));
        for (int band = std::max(0, int((std::min(a.y, b.y) - reach) / band_rows)); band <= last; ++band)
            bands[band].push_back(i);
    }
    run_parallel(threads, [&](int k) {
        Band band(picture, paths, points, pixels_a_unit, gap);
        for (size_t number = k; number < bands.size(); number += threads) band.draw(int(number), bands[number], depths);
    });
}

}  // namespace hopfloom
