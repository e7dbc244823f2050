#include "topology/diagrams.hpp"

#include <map>
#include <random>

namespace hopfloom {
namespace {

constexpr size_t most_untangled = 100;  // crossings; a larger diagram is left as it is

// The two visits at the ends of each edge.
std::vector<std::array<int*, 2>> edge_ends(Diagram& diagram) {
    std::vector<std::array<int*, 2>> ends;
    for (auto& strand : diagram.strands)
        for (size_t i = 0; i < strand.size(); ++i) ends.push_back({&strand[i], &strand[(i + 1) % strand.size()]});
    return ends;
}

bool is_level(const std::array<int*, 2>& ends) { return *ends[0] % 2 == *ends[1] % 2; }

// Slides one side of a random triangular face over the opposite corner. False if no face allows it.
bool slide(Diagram& diagram, const std::vector<std::array<int*, 2>>& ends, std::minstd_rand& random) {
    const std::vector<int> onward = shore_rings(diagram);
    for (size_t k = 0, start = random(); k < onward.size(); ++k) {
        const int first = int((start + k) % onward.size()), second = onward[first], third = onward[second];
        if (onward[third] != first) continue;
        const std::array sides{ends[first / 2], ends[second / 2], ends[third / 2]};
        const auto is_kink = [](const auto& side) { return *side[0] / 2 == *side[1] / 2; };
        if (std::ranges::none_of(sides, is_level) || std::ranges::any_of(sides, is_kink)) continue;
        for (const auto& side : sides) std::swap(*side[0], *side[1]);
        return true;
    }
    return false;
}

// Pushes a random edge over another edge of one of its faces, which adds two crossings.
void push(Diagram& diagram, std::minstd_rand& random) {
    const std::vector<int> onward = shore_rings(diagram);
    const int upper = int(random() % onward.size());
    int lower = upper;
    for (int steps = 1 + random() % 4; steps; --steps) lower = onward[lower];
    if (lower / 2 == upper / 2) return;
    // Walkers on two shores of a face pass each other in opposite directions. An odd shore runs against its edge.
    const int a = 2 * int(diagram.signs.size()), b = a + 2, sign = upper % 2 == lower % 2 ? 1 : -1;
    diagram.signs.insert(diagram.signs.end(), {sign, -sign});
    int edge = 0;
    for (auto& strand : diagram.strands) {
        std::vector<int> visits;
        for (const int visit : strand) {
            visits.push_back(visit);
            if (edge == upper / 2) visits.insert(visits.end(), {(upper % 2 ? b : a) + 1, (upper % 2 ? a : b) + 1});
            if (edge == lower / 2) visits.insert(visits.end(), {lower % 2 ? a : b, lower % 2 ? b : a});
            ++edge;
        }
        strand = std::move(visits);
    }
}

// A simplified diagram that alternates has the fewest crossings that there can be.
bool alternates(Diagram& diagram) { return std::ranges::none_of(edge_ends(diagram), is_level); }

// The strands of each set that crossings hold together.
std::vector<std::vector<int>> connected_strands(const Diagram& diagram) {
    std::vector<std::array<int, 2>> strand_of(diagram.signs.size());
    for (size_t s = 0; s < diagram.strands.size(); ++s)
        for (const int visit : diagram.strands[s]) strand_of[visit / 2][visit % 2] = int(s);
    std::vector<std::vector<int>> sets;
    std::vector<bool> seen(diagram.strands.size());
    for (size_t first = 0; first < seen.size(); ++first) {
        if (seen[first]) continue;
        seen[first] = true;
        auto& set = sets.emplace_back(1, int(first));
        for (size_t k = 0; k < set.size(); ++k)
            for (const int visit : diagram.strands[set[k]])
                if (const int other = strand_of[visit / 2][1 - visit % 2]; !seen[other])
                    seen[other] = true, set.push_back(other);
        std::ranges::sort(set);
    }
    return sets;
}

// The diagram of some strands, with crossings numbered in the order in which they are met.
Diagram part_of(const Diagram& diagram, const std::vector<int>& strands) {
    Diagram part;
    std::vector<int> number(diagram.signs.size(), -1);
    for (const int s : strands)
        for (int& visit : part.strands.emplace_back(diagram.strands[s])) {
            int& renumbered = number[visit / 2];
            if (renumbered < 0) renumbered = int(part.signs.size()), part.signs.push_back(diagram.signs[visit / 2]);
            visit = 2 * renumbered + visit % 2;
        }
    return part;
}

// The face of each shore, which goes by its lowest shore.
std::vector<int> faces(const Diagram& diagram) {
    const std::vector<int> onward = shore_rings(diagram);
    std::vector<int> face(onward.size(), -1);
    for (int first = 0; first < int(face.size()); ++first)
        for (int shore = first; face[shore] < 0; shore = onward[shore]) face[shore] = first;
    return face;
}

// Two edges between the same two faces are the neck of a connected sum. Cuts one, and closes both sides.
bool cut_neck(Diagram& diagram) {
    const std::vector<int> face = faces(diagram);
    int edge = 0;
    for (auto& strand : diagram.strands) {
        std::map<std::pair<int, int>, size_t> seen;
        for (size_t i = 0; i < strand.size(); ++i, ++edge) {
            const auto [earlier, is_new] = seen.try_emplace({face[2 * edge], face[2 * edge + 1]}, i);
            if (is_new) continue;
            const auto from = strand.begin() + earlier->second + 1, to = strand.begin() + i + 1;
            std::vector<int> loop(from, to);
            strand.erase(from, to);
            diagram.strands.push_back(std::move(loop));
            return true;
        }
    }
    return false;
}

std::vector<Diagram> factors_of(Diagram piece) {
    std::vector<Diagram> factors, waiting{std::move(piece)};
    while (!waiting.empty()) {
        Diagram next = std::move(waiting.back());
        waiting.pop_back();
        if (cut_neck(next)) {
            for (const auto& side : connected_strands(next)) waiting.push_back(part_of(next, side));
        } else if (!next.signs.empty()) {
            factors.push_back(std::move(next));
        }
    }
    return factors;
}

}  // namespace

// By Euler's formula, each piece with crossings has two more faces than crossings.
bool is_planar(const Diagram& diagram) {
    const std::vector<int> face = faces(diagram);
    size_t found = 0, wanted = diagram.signs.size();
    for (int shore = 0; shore < int(face.size()); ++shore) found += face[shore] == shore;
    for (const auto& strands : connected_strands(diagram)) wanted += diagram.strands[strands[0]].empty() ? 0 : 2;
    return found == wanted;
}

void untangle(Diagram& diagram, int patience) {
    std::minstd_rand random;
    for (int idle = 0; idle < patience && diagram.signs.size() <= most_untangled && !alternates(diagram); ++idle) {
        Diagram trial = diagram;
        for (int pushes = random() % 3; pushes; --pushes) push(trial, random);
        const auto ends = edge_ends(trial);
        for (int moves = 1 + random() % 12; moves && slide(trial, ends, random);) --moves;
        simplify(trial);
        if (trial.signs.size() < diagram.signs.size()) idle = -1;
        if (trial.signs.size() <= diagram.signs.size()) diagram = std::move(trial);
    }
}

std::vector<Piece> split(const Diagram& diagram) {
    std::vector<Piece> pieces;
    for (const auto& strands : connected_strands(diagram))
        pieces.push_back({strands, factors_of(part_of(diagram, strands))});
    return pieces;
}

}  // namespace hopfloom
