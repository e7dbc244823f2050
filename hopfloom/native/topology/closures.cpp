// The knots that an open chain closes into. The chain is shrunk once for all the rays, then further for each part of
// them, and so on, so that a single closure starts from only a few vertices.
#include <map>

#include "topology/topology.hpp"

namespace hopfloom {
namespace {

constexpr size_t parts = 4;            // that the rays are split into at each level
constexpr size_t always_unknotted = 4;  // points of a chain: its closure has five sticks, and a knot needs six

// The same diagram of a knot, numbered from the visit that gives the lowest code, so that equal diagrams compare equal.
Diagram renumbered(const Diagram& knot) {
    const std::vector<int>& visits = knot.strands[0];
    const size_t count = visits.size();
    if (knot.signs.size() > max_crossings) return knot;
    Diagram best = knot, trial = knot;
    std::vector<int> number;
    for (size_t start = 0; start < count; ++start) {
        number.assign(knot.signs.size(), -1);
        for (size_t k = 0, seen = 0; k < count; ++k) {
            const int visit = visits[(start + k) % count];
            if (number[visit / 2] < 0) trial.signs[seen] = knot.signs[visit / 2], number[visit / 2] = int(seen++);
            trial.strands[0][k] = 2 * number[visit / 2] + visit % 2;
        }
        if (start == 0 || trial < best) best = trial;
    }
    return best;
}

class Closer {
  public:
    void close(const Polygon& longer, std::span<const Site> rays) {
        const size_t done = found.of_ray.size();
        try {
            Polygon chain = shrink_chain(longer, rays);
            if (chain.size() <= always_unknotted) return record({{std::vector<int>()}, {}}, rays.size());
            if (rays.size() == 1) return record(diagram_of(std::move(chain), rays[0]), 1);
            const size_t part = (rays.size() + parts - 1) / parts;
            for (size_t first = 0; first < rays.size(); first += part)
                close(chain, rays.subspan(first, std::min(part, rays.size() - first)));
        } catch (const TooTangled&) {
            found.of_ray.resize(done + rays.size(), -1);
        }
    }

    Closures found;

  private:
    static Diagram diagram_of(Polygon chain, Site ray) {
        chain.insert(chain.end(), {chain.back() + ray, chain.front() + ray});
        Diagram diagram = project({chain});
        simplify(diagram);
        return renumbered(diagram);
    }

    void record(const Diagram& diagram, size_t count) {
        const auto [entry, is_new] = numbers_.try_emplace(diagram, int(numbers_.size()));
        if (is_new) found.diagrams.push_back(diagram);
        found.of_ray.insert(found.of_ray.end(), count, entry->second);
    }

    std::map<Diagram, int> numbers_;
};

}  // namespace

Closures closures(const Polygon& chain, std::span<const Site> rays) {
    require(!chain.empty() && !rays.empty(), "there is no chain, or no ray");
    const auto within = [](std::span<const Site> points, int limit) {
        for (const Site& point : points)
            for (const int c : point) require(c >= -limit && c <= limit, "a point is out of range");
    };
    within(chain, max_chain_coordinate), within(rays, max_coordinate - max_chain_coordinate);
    Closer closer;
    closer.close(chain, rays);
    return std::move(closer.found);
}

}  // namespace hopfloom
