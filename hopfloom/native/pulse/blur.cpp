#include "pulse/blur.hpp"

#include <cmath>

#include "common/grid.hpp"
#include "common/isa.hpp"
#include "common/pool.hpp"
#include "pulse/kernel.hpp"

namespace hopfloom::pulse {
namespace {

constexpr double deviations = 4;  // at which a Gaussian is cut off

// From the middle outwards. Both sides together add up to `total`.
std::vector<float> weights_of(double deviation, double total) {
    std::vector<double> bell{1};
    double sum = 1;
    for (int k = 1; k <= deviations * deviation + 0.5; ++k)
        sum += 2 * bell.emplace_back(std::exp(-0.5 * k * k / (deviation * deviation)));
    std::vector<float> weights;
    for (const double height : bell) weights.push_back(float(height * total / sum));
    return weights;
}

}  // namespace

void blur(std::span<const float> planes, int side, std::span<const Gaussian> gaussians,
          const std::string& instruction_set, int threads, float* blurred) {
    require(side > 0 && side % blur_run == 0 && planes.size() % (size_t(side) * side) == 0 && planes.size() < INT32_MAX,
            "the planes must be squares, with a side that is a multiple of 64");
    require(threads >= 1 && threads <= max_threads, "the threads are out of range");
    AddRows* const add_rows = copy_for<AddRows*>(instruction_set, HOPFLOOM_COPIES(add_rows));
    std::vector<std::array<std::vector<float>, 2>> passes;
    for (const auto& [share, deviation] : gaussians) {
        require(deviation >= 0 && deviations * deviation <= side && std::abs(share) <= 1e6, "a blur is out of range");
        if (share != 0) passes.push_back({weights_of(deviation, share), weights_of(deviation, 1)});
    }

    share_out(int(planes.size() / side), threads, [&](int begin, int end) {
        std::vector<float> padded(3 * side);
        std::vector<const float*> neighbours(2 * side + 1);
        float* const line = padded.data() + side;
        const float** const rows = neighbours.data() + side;
        for (int row = begin; row < end; ++row) {
            const int y = row % side;
            const float* const plane = planes.data() + (row - y) * side;
            float* const sums = blurred + row * side;
            std::fill_n(sums, side, 0.f);
            for (const auto& [down, across] : passes) {
                const int reach = int(down.size()) - 1;
                for (int k = -reach; k <= reach; ++k) rows[k] = plane + (y + k + side) % side * side;
                std::fill_n(line, side, 0.f);
                add_rows(line, side, rows, down.data(), reach);
                std::copy_n(line + side - reach, reach, line - reach), std::copy_n(line, reach, line + side);
                for (int k = -reach; k <= reach; ++k) rows[k] = line + k;
                add_rows(sums, side, rows, across.data(), reach);
            }
        }
    });
}

}  // namespace hopfloom::pulse
