// The last steps of a picture: shadows and gaps from its depths, and its background.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "common/pool.hpp"
#include "render/render.hpp"

namespace hopfloom {
namespace {

constexpr int shadow_taps = 40, gap_taps = 24, run = 32;
constexpr float golden_angle = 2.3999632f, darkest = 0.8f;
constexpr float towards_lamp[2] = {-0.3f, 0.42f};  // the middle of the taps, in their radius

struct Tap {
    Tap(float across, float up)
        : x(int(std::lround(across))), y(int(std::lround(up))), distance(std::hypot(across, up)) {}
    int x, y;
    float distance;
};

// Calls visit(i, depth) with the depth at a tap from each pixel `left + i` of a run. Taps off the picture are skipped.
template <class Visit>
void read_tap(Pixels picture, const float* depths, int left, int y, Tap tap, const Visit& visit) {
    if (y + tap.y < 0 || y + tap.y >= picture.height) return;
    const int64_t start = int64_t{y + tap.y} * picture.width + left + tap.x;
    const int end = std::min(run, picture.width - left - tap.x);
    for (int i = std::max(0, -left - tap.x); i < end; ++i) visit(i, depths[start + i]);
}

}  // namespace

void shade_by_depth(Pixels picture, const float* depths, Shading shading, int threads) {
    const float pixels_a_unit = shading.pixels_a_unit, reach = shading.reach, gap = shading.gap;
    require(reach >= 1 && reach <= 1e4f && gap >= 0 && gap <= 1e4f && threads >= 1 && threads <= max_threads,
            "the shading or the threads are out of range");
    std::vector<Tap> shadows, gaps;
    for (int k = 0; k < shadow_taps; ++k) {
        const float out = std::sqrt((k + 0.5f) / shadow_taps), angle = golden_angle * k;
        shadows.emplace_back(reach * (out * std::cos(angle) + towards_lamp[0]),
                             reach * (out * std::sin(angle) + towards_lamp[1]));
    }
    for (int k = 0; gap > 0 && k < gap_taps; ++k) {
        const float out = k % 3 ? gap : gap / 2, angle = 2 * std::numbers::pi_v<float> * k / gap_taps;
        gaps.emplace_back(out * std::cos(angle), out * std::sin(angle));
    }

    run_parallel(threads, [&](int thread) {
        for (int y = thread; y < picture.height; y += threads)
            for (int left = 0; left < picture.width; left += run) {
                const size_t start = size_t(y) * picture.width + left;
                const int count = std::min(run, picture.width - left);
                float own[run] = {}, shadow[run] = {}, nearest[run];
                std::copy_n(depths + start, count, own), std::copy_n(own, run, nearest);
                if (std::none_of(own, own + count, [](float depth) { return depth < INFINITY; })) continue;
                for (const Tap tap : shadows) {
                    // A tap shades by how steeply it rises above the pixel, and less when it is far in front.
                    const float steepness = pixels_a_unit / (tap.distance + 1), fading = pixels_a_unit / (16 * reach);
                    read_tap(picture, depths, left, y, tap, [&](int i, float depth) {
                        const float rise = own[i] - depth, share = rise * steepness - 0.9f, most = 1 - rise * fading;
                        const float limit = most > 0.45f ? most : 0.45f, found = share < limit ? share : limit;
                        shadow[i] += found > 0 ? found : 0;
                    });
                }
                for (const Tap tap : gaps)
                    read_tap(picture, depths, left, y, tap,
                             [&](int i, float depth) { nearest[i] = depth < nearest[i] ? depth : nearest[i]; });
                for (int i = 0; i < count; ++i) {
                    uint8_t* const pixel = picture.data + 4 * (start + i);
                    const float light = 1 - darkest * std::min(1.f, shadow[i] / shadow_taps);
                    for (int c = 0; c < 3; ++c) pixel[c] = uint8_t(pixel[c] * light);
                    if (own[i] - nearest[i] > shading.step) std::memset(pixel, 0, 4);
                }
            }
    });
}

void lay_on_background(Pixels picture, std::array<uint8_t, 3> background, uint8_t ink, int threads) {
    require(threads >= 1 && threads <= max_threads, "the threads are out of range");
    share_out(picture.height, threads, [=](int bottom, int top) {
        uint8_t* __restrict const data = picture.data;
        const int shifts[3] = {0, 8, 16}, behind[3] = {background[0], background[1], background[2]};
        const auto larger = [](int a, int b) { return a > b ? a : b; };
        for (size_t at = size_t(bottom) * picture.width, end = size_t(top) * picture.width; at < end; ++at) {
            uint32_t pixel;
            std::memcpy(&pixel, data + 4 * at, 4);
            const int red = pixel & 255, green = pixel >> 8 & 255, blue = pixel >> 16 & 255, alpha = pixel >> 24;
            const int cover = larger(larger(red, green), larger(blue, alpha));
            const int white = -larger(larger(-red, -green), -blue), inked = (white * (255 - alpha) >> 8) * ink >> 8;
            uint32_t laid = uint32_t(cover) << 24;
            for (int c = 0; c < 3; ++c)
                laid |= ((pixel >> shifts[c] & 255) - inked + (((255 - cover) * behind[c] + 255) >> 8)) << shifts[c];
            std::memcpy(data + 4 * at, &laid, 4);
        }
    });
}

}  // namespace hopfloom
