// Blurs square pictures that wrap both ways.
#pragma once

#include <array>
#include <span>
#include <string>

namespace hopfloom::pulse {

using Gaussian = std::array<double, 2>;  // its share of the result, and its deviation in cells

// Writes to `blurred` the sum of the Gaussian blurs of each of the planes. Every instruction set gives the same bits.
void blur(std::span<const float> planes, int side, std::span<const Gaussian> gaussians,
          const std::string& instruction_set, int threads, float* blurred);

}  // namespace hopfloom::pulse
