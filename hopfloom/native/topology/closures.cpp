// The knots that an open chain closes into. The chain is shrunk once for all the closures, then further for each part
// of them, and so on, so that a single closure starts from only a few vertices.
#include <map>

#include "topology/topology.hpp"

namespace hopfloom {
namespace {

constexpr size_t parts = 4;            // that the closures are split into at each level
constexpr size_t always_unknotted = 3;  // points of a chain, with which five sticks suffice; a knot needs six

// The same diagram of a knot, numbered from the visit that gives the lowest code, so that equal diagrams compare equal.
Diagram renumbered(const Diagram& knot) {
    const std::vector<int>& visits = knot.strands[0];
    const size_t count = visits.size();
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
    void close(const Polygon& longer, std::span<const Closure> closures) {
        const size_t done = found.of_closure.size(), count = closures.size();
        try {
            Polygon chain = shrink_chain(longer, closures);
            if (chain.size() <= always_unknotted) return record({{std::vector<int>()}, {}}, count);
            if (count == 1) return record(diagram_of(std::move(chain), closures[0]), 1);
            const size_t part = (count + parts - 1) / parts;
            for (size_t first = 0; first < count; first += part)
                close(chain, closures.subspan(first, std::min(part, count - first)));
        } catch (const TooTangled&) {
            found.of_closure.resize(done + count, -1);
        }
    }

    ClosedChain found;

  private:
    static Diagram diagram_of(Polygon chain, const Closure& closure) {
        chain.insert(chain.end(), {closure.after_last, closure.apex, closure.before_first});
        Diagram diagram = project({chain});
        simplify(diagram);
        if (diagram.signs.size() > max_crossings) throw TooTangled();
        return renumbered(diagram);
    }

    void record(const Diagram& diagram, size_t count) {
        const auto [entry, is_new] = numbers_.try_emplace(diagram, int(numbers_.size()));
        if (is_new) found.diagrams.push_back(diagram), found.hashes.push_back(alexander_hash(diagram));
        found.of_closure.insert(found.of_closure.end(), count, entry->second);
    }

    std::map<Diagram, int> numbers_;
};

void require_within(Site point, int limit) {
    for (const int c : point) require(c >= -limit && c <= limit, "a point is out of range");
}

}  // namespace

ClosedChain close_chain(const Polygon& chain, std::span<const Closure> closures) {
    require(!chain.empty() && !closures.empty(), "there is no chain, or no closure");
    for (const Site& point : chain) require_within(point, max_chain_coordinate);
    for (const Closure& closure : closures)
        for (const Site& tip : {closure.after_last, closure.before_first}) require_within(tip, max_coordinate);
    Closer closer;
    closer.close(chain, closures);
    return std::move(closer.found);
}

}  // namespace hopfloom
