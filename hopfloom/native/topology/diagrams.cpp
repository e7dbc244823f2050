#include "topology/diagrams.hpp"

#include <map>
#include <random>

namespace hopfloom {
namespace {

constexpr size_t most_untangled = 100;  // crossings; a larger diagram is left as it is
constexpr int patience = 40;            // rounds of moves that gain nothing

// The two visits at the ends of each edge.
std::vector<std::array<int*, 2>> edge_ends(Diagram& diagram) {
    std::vector<std::array<int*, 2>> ends;
    for (auto& strand : diagram.strands)
        for (size_t i = 0; i < strand.size(); ++i) ends.push_back({&strand[i], &strand[(i + 1) % strand.size()]});
    return ends;
}

// Slides one side of a random triangular face over the opposite corner. False if no face allows it.
bool slide(Diagram& diagram, const std::vector<std::array<int*, 2>>& ends, std::minstd_rand& random) {
    const std::vector<int> onward = shore_rings(diagram);
    for (size_t k = 0, start = random(); k < onward.size(); ++k) {
        const int first = int((start + k) % onward.size()), second = onward[first], third = onward[second];
        if (onward[third] != first) continue;
        const std::array sides{ends[first / 2], ends[second / 2], ends[third / 2]};
        const auto is_level = [](const auto& side) { return *side[0] % 2 == *side[1] % 2; };
        const auto is_kink = [](const auto& side) { return *side[0] / 2 == *side[1] / 2; };
        if (std::ranges::none_of(sides, is_level) || std::ranges::any_of(sides, is_kink)) continue;
        for (const auto& side : sides) std::swap(*side[0], *side[1]);
        return true;
    }
    return false;
}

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

void untangle(Diagram& diagram) {
    std::minstd_rand random;
    for (int idle = 0; idle < patience && diagram.signs.size() <= most_untangled; ++idle) {
        const size_t before = diagram.signs.size();
        const auto ends = edge_ends(diagram);
        for (int moves = 1 + random() % 6; moves; --moves)
            if (!slide(diagram, ends, random)) return;
        simplify(diagram);
        if (diagram.signs.size() < before) idle = -1;
    }
}

std::vector<Piece> split(const Diagram& diagram) {
    std::vector<Piece> pieces;
    for (const auto& strands : connected_strands(diagram))
        pieces.push_back({strands, factors_of(part_of(diagram, strands))});
    return pieces;
}

}  // namespace hopfloom
