// Tubes in the glow. Each pixel keeps the two nearest stretches of tube whose gaps reach it, and is then shaded once.
// The picture is drawn in bands of rows, which fit the cache.
#include <utility>

#include "common/pool.hpp"
#include "render/tubes.hpp"

namespace hopfloom {
namespace {

constexpr int band_rows = 16;

using Light = float __attribute__((vector_size(16)));  // RGB and opacity, from 0 to 255

// The place on a stretch of tube that is closest to a pixel, as the picture shows them.
struct Hit {
    int edge = -1;
    float share = 0, square = 0, depth = INFINITY;  // along the edge; its squared distance from the pixel
};

class Band {
  public:
    Band(Pixels picture, const Paths& paths, std::span<const TubePoint> points, float pixels_a_unit, float gap)
        : picture_(picture),
          paths_(paths),
          points_(points),
          scale_(pixels_a_unit),
          gap_(gap),
          hits_(size_t(picture.width) * band_rows) {}

    void draw(int band, const std::vector<int>& edges, float* depths, uint8_t* gaps) {
        bottom_ = band * band_rows, touched_.clear();
        for (const int edge : edges) scan(edge);
        for (const int at : touched_) {
            const auto [front, back] = std::exchange(hits_[at], {});
            const size_t pixel = size_t(bottom_) * picture_.width + at;
            float left = 1;  // the share of the light from behind that passes the gap
            Light light = shade(front, left);
            const float depth = light[3] > 0 ? front.depth : back.depth;
            if (back.edge >= 0) {
                float whole = 1;
                const Light behind = shade(back, whole);
                gaps[pixel] = uint8_t(std::max(0.f, behind[3] * (1 - left) - light[3]));
                light += left * behind;
            }
            if (light[3] == 0 || depths[pixel] * scale_ < depth) continue;
            uint8_t* const onto = picture_.data + 4 * pixel;
            for (int c = 0; c < 4; ++c) onto[c] = uint8_t(std::min(light[c] + onto[c] * (1 - light[3] / 255), 255.f));
            depths[pixel] = depth / scale_;
        }
    }

  private:
    void scan(int edge) {
        const TubePoint a = points_[edge], b = points_[paths_.next[edge]];
        const float reach = std::max(a.radius, b.radius) + gap_ + 0.5f, dx = b.x - a.x, dy = b.y - a.y;
        const float inverse = 1 / std::max(dx * dx + dy * dy, 1e-6f);
        const int left = std::max(0, int(std::min(a.x, b.x) - reach + 0.5f)),
                  right = std::min(picture_.width, int(std::max(a.x, b.x) + reach + 0.5f)),
                  top = std::min({bottom_ + band_rows, picture_.height, int(std::max(a.y, b.y) + reach + 0.5f)});
        const bool goes_on = paths_.next[paths_.next[edge]] != paths_.next[edge];
        const float last = goes_on ? 1 : INFINITY;  // what lies beyond its end is left to the next edge
        for (int y = std::max(bottom_, int(std::min(a.y, b.y) - reach + 0.5f)); y < top; ++y)
            for (int x = left; x < right; ++x) {
                const float u = x + 0.5f - a.x, v = y + 0.5f - a.y, along = (u * dx + v * dy) * inverse;
                const float t = along > 0 ? (along < 1 ? along : 1) : 0;
                const float square = (u - t * dx) * (u - t * dx) + (v - t * dy) * (v - t * dy);
                if ((square < reach * reach) & (along <= last))
                    keep((y - bottom_) * picture_.width + x, {edge, t, square, a.depth + t * (b.depth - a.depth)});
            }
    }

    void keep(int at, Hit hit) {
        auto& [front, back] = hits_[at];
        if (front.edge < 0) touched_.push_back(at), front = hit;
        else if (same_stretch(hit.edge, front.edge)) front = hit.square < front.square ? hit : front;
        else if (back.edge >= 0 && same_stretch(hit.edge, back.edge)) back = hit.square < back.square ? hit : back;
        else if (hit.depth < back.depth) back = hit;
        if (back.depth < front.depth) std::swap(front, back);
    }

    // Whether two edges that meet in the picture are one stretch of a strand, however steeply it leads away.
    bool same_stretch(int edge, int other) const {
        if (paths_.ring[edge] != paths_.ring[other]) return false;
        if (std::abs(edge - other) <= 2) return true;
        const TubePoint &a = points_[edge], &b = points_[other];
        const float arc = scale_ * float(paths_.arc_between(edge, paths_.along[edge], other, paths_.along[other]));
        return arc <= 1.5f * (std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.depth - b.depth)) + a.radius;
    }

    // Like a hot wire, a tube is palest along its middle and deepest at its sides.
    Light shade(Hit hit, float& left) const {
        const TubePoint &a = points_[hit.edge], &b = points_[paths_.next[hit.edge]];
        const auto there = [&](auto from, auto to) { return from + hit.share * (to - from); };
        const float radius = there(a.radius, b.radius), distance = std::sqrt(hit.square);
        const float opacity = there(a.opacity, b.opacity), inside = radius + 0.5f - distance;
        const float cover = left * opacity * std::min(inside, 1.f);
        left *= 1 - opacity * std::clamp(inside + gap_, 0.f, 1.f);
        if (!(cover > 0)) return Light{};
        const float middle = 1 - hit.square / ((radius + 1) * (radius + 1)), cubed = middle * middle * middle;
        const Light colour = there(Light{a.red, a.green, a.blue}, Light{b.red, b.green, b.blue});
        const float brightest = std::max({colour[0], colour[1], colour[2]});
        Light light = (colour + (brightest - colour) * (0.25f * cubed * cubed * radius / (radius + 2))) *
                      (cover * (0.38f + 0.62f * middle));
        light[3] = 255 * cover;
        return light;
    }

    Pixels picture_;
    const Paths& paths_;
    std::span<const TubePoint> points_;
    float scale_, gap_;
    int bottom_ = 0;
    std::vector<std::array<Hit, 2>> hits_;
    std::vector<int> touched_;
};

}  // namespace

void draw_tubes(Pixels picture, float* depths, uint8_t* gaps, const Paths& paths, std::span<const TubePoint> points,
                float pixels_a_unit, float gap, int threads) {
    require(points.size() == paths.at.size(), "each point needs a place in the picture");
    require(gap >= 0 && gap < TubePoint::far_off && pixels_a_unit > 0 && threads >= 1 && threads <= max_threads,
            "the gap, the scale or the threads are out of range");
    Bands bands(picture.height, band_rows);
    for (int i = 0; i < paths.size(); ++i) {
        const bool drawn_already = paths.next[i] == i && paths.previous[i] != i;
        if (!drawn_already) bands.add(i, points[i], points[paths.next[i]], gap + 1);
    }
    run_parallel(threads, [&](int k) {
        Band band(picture, paths, points, pixels_a_unit, gap);
        for (size_t number = k; number < bands.edges.size(); number += threads)
            band.draw(int(number), bands.edges[number], depths, gaps);
    });
}

}  // namespace hopfloom
