#include <numbers>

#include "render/tubes.hpp"

namespace hopfloom {
namespace {

constexpr double half_turn = std::numbers::pi;

Point unit(Point vector, Point otherwise) { return length(vector) > 1e-30 ? (1 / length(vector)) * vector : otherwise; }

// The direction across `ahead` that is nearest to `side`. Carried along a path, it keeps the tube from twisting.
Point carried(Point side, Point ahead) {
    const Point across = side - dot(side, ahead) * ahead;
    if (length(across) > 1e-6) return unit(across, side);
    return unit(cross(ahead, std::abs(ahead[0]) < 0.9 ? Point{1, 0, 0} : Point{0, 1, 0}), side);
}

class Builder {
  public:
    Builder(const Paths& paths, std::span<const float> radii, int sides) : paths_(paths), radii_(radii), sides_(sides) {
        for (int k = 0; k < sides; ++k)
            circle_.push_back({std::cos(2 * half_turn * k / sides), std::sin(2 * half_turn * k / sides)});
    }

    void add_path(int path) {
        const int first = paths_.starts[path], count = paths_.starts[path + 1] - first, last = first + count - 1;
        Curve aheads(count), sides(count);
        for (int i = 0; i < count; ++i) {
            const Point here = paths_.at[first + i], in = here - paths_.at[paths_.previous[first + i]],
                        out = paths_.at[paths_.next[first + i]] - here;
            aheads[i] = unit(unit(in, {}) + unit(out, {}), i ? aheads[i - 1] : Point{0, 0, 1});
            sides[i] = carried(i ? sides[i - 1] : Point{1, 0, 0}, aheads[i]);
        }
        const int start = size(), cap_rings = std::max(1, sides_ / 4);
        if (paths_.closed[path]) {
            // The side comes back turned. Spreading that turn along the path leaves no seam.
            const Point back = carried(sides.back(), aheads[0]);
            const double turn = std::atan2(dot(cross(back, sides[0]), aheads[0]), dot(back, sides[0]));
            for (int i = 0; i < count; ++i) {
                const Point side =
                    std::cos(turn * i / count) * sides[i] + std::sin(turn * i / count) * cross(aheads[i], sides[i]);
                add_ring(first + i, aheads[i], side, 0);
                join(start + i * sides_, start + (i + 1) % count * sides_);
            }
            return;
        }
        for (int k = cap_rings - 1; k > 0; --k) add_ring(first, aheads[0], sides[0], -half_turn / 2 * k / cap_rings);
        for (int i = 0; i < count; ++i) add_ring(first + i, aheads[i], sides[i], 0);
        for (int k = 1; k < cap_rings; ++k) add_ring(last, aheads.back(), sides.back(), half_turn / 2 * k / cap_rings);
        const int end = size() - sides_, pole = size();
        for (int ring = start; ring < end; ring += sides_) join(ring, ring + sides_);
        add_point(first, -1 * aheads[0]), add_point(last, aheads.back());
        for (int k = 0; k < sides_; ++k) {
            mesh.triangles.push_back({pole, start + (k + 1) % sides_, start + k});
            mesh.triangles.push_back({pole + 1, end + k, end + (k + 1) % sides_});
        }
    }

    Mesh mesh;

  private:
    int size() const { return int(mesh.points.size()); }

    void add_point(int source, Point normal) {
        const Point at = paths_.at[source] + radii_[source] * normal;
        mesh.points.push_back({float(at[0]), float(at[1]), float(at[2])});
        mesh.normals.push_back({float(normal[0]), float(normal[1]), float(normal[2])});
        mesh.sources.push_back(source);
    }

    // A ring of a round end is tilted by `latitude` towards `ahead`.
    void add_ring(int source, Point ahead, Point side, double latitude) {
        const Point x = std::cos(latitude) * side, y = cross(ahead, x), z = std::sin(latitude) * ahead;
        for (const auto [cosine, sine] : circle_) add_point(source, cosine * x + sine * y + z);
    }

    void join(int ring, int onward) {
        for (int k = 0, after = 1; k < sides_; ++k, after = (k + 1) % sides_) {
            mesh.triangles.push_back({ring + k, ring + after, onward + after});
            mesh.triangles.push_back({ring + k, onward + after, onward + k});
        }
    }

    const Paths& paths_;
    std::span<const float> radii_;
    int sides_;
    std::vector<std::array<double, 2>> circle_;
};

}  // namespace

Mesh tube_mesh(const Paths& paths, std::span<const float> radii, int sides) {
    require(radii.size() == paths.at.size() && sides >= 3 && sides <= 64, "radii or sides out of range");
    require((paths.size() + int64_t{sides} * int64_t(paths.closed.size())) * sides < 1 << 28, "the mesh is too large");
    Builder builder(paths, radii, sides);
    for (size_t path = 0; path < paths.closed.size(); ++path) builder.add_path(int(path));
    return std::move(builder.mesh);
}

}  // namespace hopfloom
