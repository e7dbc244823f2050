#include <deque>

#include "topology/topology.hpp"

namespace hopfloom {

Edges::Edges(const Diagram& diagram) : at(diagram.signs.size()) {
    for (const auto& strand : diagram.strands) {
        const int first = count, length = int(strand.size());
        for (int i = 0; i < length; ++i, ++count) {
            require(strand[i] >= 0 && size_t(strand[i] / 2) < at.size(), "a visit is to no crossing");
            Crossing& crossing = at[strand[i] / 2];
            int& out = strand[i] % 2 ? crossing.over_out : crossing.under_out;
            require(out < 0, "a visit is repeated");
            out = count;
            (strand[i] % 2 ? crossing.over_in : crossing.under_in) = first + (i + length - 1) % length;
        }
    }
    require(size_t(count) == 2 * at.size(), "a crossing is not visited twice");
}

std::vector<int> shore_rings(const Diagram& diagram) {
    const Edges edges(diagram);
    std::vector<int> onward(2 * edges.count);
    for (size_t c = 0; c < edges.at.size(); ++c) {
        const auto [under_in, under_out, over_in, over_out] = edges.at[c];
        // A walker with the face on the left turns left at each crossing. At a positive one, that is where the
        // lower strand goes.
        const bool positive = diagram.signs[c] > 0;
        const int left = positive ? 2 * under_out : 2 * under_in + 1,
                  right = positive ? 2 * under_in + 1 : 2 * under_out;
        onward[2 * over_in] = left;
        onward[left ^ 1] = 2 * over_out;
        onward[2 * over_out + 1] = right;
        onward[right ^ 1] = 2 * over_in + 1;
    }
    return onward;
}

namespace {

// Consecutive visits of one strand that are all on top, or all beneath.
struct Stretch {
    int strand, first_edge, start, length;
};

class Rerouter {
  public:
    explicit Rerouter(Diagram& diagram) : diagram_(diagram) { survey(); }

    bool shorten(const Stretch& stretch) {
        const auto& visits = diagram_.strands[stretch.strand];
        const int count = int(visits.size());
        if (stretch.length == count) return relay(stretch, {}), true;  // a ring that lies on top of all the rest

        const auto edge = [&](int k) { return stretch.first_edge + (stretch.start + count - 1 + k) % count; };
        const auto is_own = [&](int e) {
            const int i = e - stretch.first_edge;
            return i >= 0 && i < count && (i - stretch.start + 1 + count) % count <= stretch.length;
        };
        // Breadth first over faces. The stretch is lifted, so crossing its own edges is free.
        struct Step {
            int shore, cost, from;
        };
        std::vector<Step> steps{{2 * edge(0), 0, -1}};
        ++search_;
        for (std::deque<int> queue{0}; !queue.empty();) {
            const int index = queue.front();
            const Step step = steps[index];
            queue.pop_front();
            for (int shore = step.shore; seen_[shore] != search_; shore = onward_[shore]) {
                seen_[shore] = search_;
                if (shore / 2 == edge(stretch.length)) {
                    std::vector<int> landings;
                    for (int s = index; steps[s].from >= 0; s = steps[s].from)
                        if (!is_own(steps[s].shore / 2)) landings.insert(landings.begin(), steps[s].shore);
                    return relay(stretch, landings), true;
                }
                const bool free = is_own(shore / 2);
                if (seen_[shore ^ 1] == search_ || step.cost + !free >= stretch.length) continue;
                steps.push_back({shore ^ 1, step.cost + !free, index});
                free ? queue.push_front(int(steps.size()) - 1) : queue.push_back(int(steps.size()) - 1);
            }
        }
        return false;
    }

  private:
    void survey() {
        onward_ = shore_rings(diagram_);
        seen_.assign(onward_.size(), search_);
    }

    // Replaces the stretch's crossings with one for each edge that it now crosses, landing on the given shore.
    void relay(const Stretch& stretch, const std::vector<int>& landings) {
        const auto& own = diagram_.strands[stretch.strand];
        const int over = own[stretch.start] % 2;
        std::vector<int> number(diagram_.signs.size()), signs, added(onward_.size() / 2, -1), laid;
        for (int k = 0; k < stretch.length; ++k) number[own[(stretch.start + k) % own.size()] / 2] = -1;
        for (size_t c = 0; c < number.size(); ++c)
            if (number[c] == 0) number[c] = int(signs.size()), signs.push_back(diagram_.signs[c]);
        for (const int shore : landings) {
            laid.push_back(2 * int(signs.size()) + over);
            added[shore / 2] = laid.back() ^ 1;
            signs.push_back(shore % 2 == over ? 1 : -1);
        }

        int edge = 0;
        for (auto& strand : diagram_.strands) {
            std::vector<int> visits;
            for (const int visit : strand) {
                if (edge == stretch.first_edge + stretch.start) visits.insert(visits.end(), laid.begin(), laid.end());
                if (number[visit / 2] >= 0) visits.push_back(2 * number[visit / 2] + visit % 2);
                if (added[edge] >= 0) visits.push_back(added[edge]);
                ++edge;
            }
            strand = std::move(visits);
        }
        diagram_.signs = std::move(signs);
        survey();
    }

    Diagram& diagram_;
    std::vector<int> onward_, seen_;
    int search_ = 0;
};

}  // namespace

// The first two Reidemeister moves are the shortest cases of this one.
void simplify(Diagram& diagram) {
    Rerouter rerouter(diagram);
    for (size_t before = 0; before != diagram.signs.size();) {
        before = diagram.signs.size();
        for (int s = 0; s < int(diagram.strands.size()); ++s)
            for (int start = 0; start < int(diagram.strands[s].size()); ++start) {
                const auto& visits = diagram.strands[s];
                const int count = int(visits.size()), over = visits[start] % 2;
                if (start > 0 && visits[start - 1] % 2 == over) continue;
                int length = 1, first_edge = 0;
                while (length < count && visits[(start + length) % count] % 2 == over) ++length;
                for (int k = 0; k < s; ++k) first_edge += int(diagram.strands[k].size());
                rerouter.shorten({s, first_edge, start, length});
            }
    }
}

}  // namespace hopfloom
