#include <algorithm>
#include <cmath>

#include "render/render.hpp"

namespace hopfloom {

void blend_section(Pixels picture, std::span<const SectionSite> sites, float reach) {
    require(reach > 0 && reach <= 100, "the reach is out of range");
    std::vector<std::array<float, 4>> sums(size_t(picture.width) * picture.height);
    for (const auto& [x, y, height, weight, colour] : sites) {
        if (!(std::abs(x) + std::abs(y) < 1e7f)) continue;
        const int right = std::min(picture.width, int(x + reach + 1)),
                  top = std::min(picture.height, int(y + reach + 1));
        for (int row = std::max(0, int(y - reach + 1)); row < top; ++row)
            for (int column = std::max(0, int(x - reach + 1)); column < right; ++column) {
                const float square = (column - x) * (column - x) + (row - y) * (row - y) + height * height;
                const float near = std::max(1 - square / (reach * reach), 0.f), share = weight * near * near * near;
                auto& sum = sums[size_t(row) * picture.width + column];
                for (int c = 0; c < 3; ++c) sum[c] += share * colour[c];
                sum[3] += share;
            }
    }
    for (size_t at = 0; at < sums.size(); ++at)
        for (int c = 0; c < 3; ++c) {
            const float mean = sums[at][c] / sums[at][3];
            picture.data[4 * at + c] = mean > 0 ? uint8_t(std::min(mean + 0.5f, 255.f)) : 0;
        }
}

}  // namespace hopfloom
